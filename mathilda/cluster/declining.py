"""How a request is refused."""

import os
from collections.abc import Collection
from functools import cache
from pathlib import Path

from mathilda.declining import Decline as Decline
from mathilda.declining import nearest_name

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_ALWAYS_FITS = 2**26


def suggestion(name: str, known: Collection[str]) -> str:
    """A sentence that offers the known name nearest to a mistyped one, or all of them when none is near."""
    if nearest := nearest_name(name, known):
        return f'Did you mean "{nearest}"?'
    return "Use one of {}.".format(", ".join(f'"{each}"' for each in known)) if known else "There are none."


def require_memory(size: float, purpose: str, remedy: str = "Use fewer elements.") -> None:
    """Decline work that needs `size` bytes at once, if that is over three quarters of the machine's memory."""
    if size > _ALWAYS_FITS and size > (limit := 0.75 * _installed_memory()):
        raise Decline(
            "nomem", f"{purpose} needs {size / 1e9:,.1f} GB of memory, and the limit is {limit / 1e9:,.1f} GB. {remedy}"
        )


@cache
def _installed_memory() -> float:
    if not hasattr(os, "sysconf"):
        return float("inf")
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    allowed = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else ""
    return min(physical, int(allowed)) if allowed.isdigit() else physical
