"""Every symbol by name. This module is imported as `S`, so that `S.Plus` is the symbol `Plus`."""

from mathilda.expr.values import Symbol, symbol


def __getattr__(name: str) -> Symbol:
    if name.startswith("__"):
        raise AttributeError(name)
    globals()[name] = found = symbol(name)
    return found
