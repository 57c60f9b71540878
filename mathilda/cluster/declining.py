"""How a request is refused."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_ALWAYS_FITS = 2**26


class Decline(Exception):
    """A refusal, shown as `FindClusters::tag: text`.

    The text names the cause, the position (from 1) of the offending element, and any call that would work.
    """

    def __init__(self, tag: str, text: str) -> None:
        super().__init__(tag, text)
        self.tag, self.text = tag, text

    def __str__(self) -> str:
        return self.text


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to a mistyped one, or all of them when none is near."""
    from difflib import get_close_matches

    spellings = {candidate.lower(): f'"{candidate}"' for candidate in known}
    if nearest := get_close_matches(name.lower(), spellings, n=1):
        return f"Did you mean {spellings[nearest[0]]}?"
    return f"Use one of {', '.join(spellings.values())}." if spellings else "There are none."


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
