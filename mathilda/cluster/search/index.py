"""What an index over points offers. Indexes measure in keys (see `formulas`)."""

from typing import NamedTuple, Protocol

import numpy as np

from mathilda.cluster.arrays import Bools, Floats, Ints
from mathilda.cluster.kernels import inline
from mathilda.memory import require_memory


class Shortlists(NamedTuple):
    """For each query, the nearest points found, nearest first. An empty place holds -1 and the bound of the search."""

    members: Ints
    keys: Floats


class Index(Protocol):
    """Points under a spatial formula, held in an order of the index's own: points[p] is element order[p]."""

    formula: int
    points: Floats
    order: Ints
    shortlist_width: int  # how many neighbours cost about as much to find as one

    def neighbours(self, count: int, queries: Floats | None) -> Shortlists:
        """The elements nearest to each query, or to each element but for itself. Ties go to the earlier element."""

    def search_outside(self, groups: Ints, core: Floats, bounds: Floats, wanted: Bools, lists: Shortlists) -> None:
        """Refill the list of each wanted point with the nearest points of other groups, all in the index's order.

        Keys are raised to the core keys of both ends. A search may stop at its group's bound, or at the last key
        of a full list of its group; a point whose list already ends at or beyond these is left alone.
        """

    def likely_isolated(self, count: int) -> Ints:
        """About `count` elements, among them those that seem farthest from their neighbours."""


def empty_shortlists(size: int, width: int, bound: float = np.inf) -> Shortlists:
    """Lists with nothing found yet."""
    require_memory(16 * size * width, f"Listing {width} neighbours of {size} elements")
    return Shortlists(np.full((size, width), -1), np.full((size, width), bound))


@inline
def clear(lists: Shortlists, row: int, bound: float) -> None:
    """Empty one list."""
    for place in range(lists.keys.shape[1]):
        lists.members[row, place], lists.keys[row, place] = -1, bound


@inline
def offer(lists: Shortlists, row: int, member: int, key: float) -> float:
    """Put a point on a list if it beats the last one there, by key and then by number; return the last key."""
    members, keys = lists
    last = place = keys.shape[1] - 1
    while place >= 0 and (key < keys[row, place] or (key == keys[row, place] and member < members[row, place])):
        if place < last:
            members[row, place + 1], keys[row, place + 1] = members[row, place], keys[row, place]
        place -= 1
    if place < last:
        members[row, place + 1], keys[row, place + 1] = member, key
    return keys[row, last]
