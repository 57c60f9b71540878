"""Refusing, before it starts, work that could not fit in memory."""

import os
import sys
from functools import cache

_ALWAYS_FITS = 2**26


def require_memory(size: float, what: str = "The result") -> None:
    """Raise MemoryError, with a message for the user, unless that many bytes fit."""
    if size > _ALWAYS_FITS and size > (budget := _budget()):
        amount = f"{size / 2**30:.3g} GB" if size < 2**60 else "over a billion GB"
        raise MemoryError(f"{what} would take {amount} of memory, and {budget / 2**30:.3g} GB is the limit here.")


@cache
def _budget() -> float:
    """Half of what the process can have, which leaves room for the data and for a working copy."""
    if sys.platform == "win32":
        return 8 * 2**30
    import resource

    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    allowed = resource.getrlimit(resource.RLIMIT_AS)[0]
    return (physical if allowed == resource.RLIM_INFINITY else min(physical, allowed)) / 2
