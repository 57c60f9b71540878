"""Every symbol by name. This module is imported as `S`, so that `S.Plus` is the symbol `Plus`."""

from mathilda.expr import values as _values


def __getattr__(name: str) -> _values.Symbol:
    if name.startswith("__"):
        raise AttributeError(name)
    globals()[name] = found = _values.symbol(name)
    return found
