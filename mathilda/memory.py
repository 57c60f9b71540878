"""Refusing, before it starts, work that could not fit in memory."""

import os
import sys
from functools import cache
from pathlib import Path

from mathilda.declining import Decline

_ALWAYS_FITS = 2**26
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def require_memory(size: float, purpose: str = "The result", remedy: str = "") -> None:
    """Decline unless that many bytes fit."""
    if size > _ALWAYS_FITS and size > memory_limit():
        amount = f"{size / 1e9:,.1f} GB" if size < 1e18 else "over a billion GB"
        text = f"{purpose} needs {amount} of memory, and the limit is {memory_limit() / 1e9:,.1f} GB. {remedy}"
        raise Decline("nomem", text.rstrip())


@cache
def memory_limit() -> float:
    """Half of what the process can have, which leaves room for the data and for a working copy."""
    if sys.platform == "win32":
        return 8e9
    import resource

    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), resource.getrlimit(resource.RLIMIT_AS)[0]]
    if _CONTAINER_LIMIT.exists() and (allowed := _CONTAINER_LIMIT.read_text().strip()).isdigit():
        limits.append(int(allowed))
    return min(limit for limit in limits if limit > 0) / 2
