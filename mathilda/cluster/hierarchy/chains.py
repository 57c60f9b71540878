"""Reducible linkages by nearest-neighbour chains (Benzecri 1982; Murtagh 1983), in O(n^2) steps."""

import numpy as np

from mathilda.cluster.arrays import Ints
from mathilda.cluster.hierarchy.linkages import Log
from mathilda.cluster.hierarchy.products import Filter, new_filter, settled_nearest, settled_value, unite_members
from mathilda.cluster.hierarchy.rows import HELD, MERGED, Rows, merge, nearest, with_room
from mathilda.cluster.kernels import inline, run

_WORK_PER_CALL = 2**28


def merge_by_chains(rows: Rows, rough: Filter | None = None) -> Log | None:
    """The merges, lowest first; or None if the rows hold estimates, under a filter, that prove too rough.

    A chain of nearest neighbours grows from the earliest cluster until two are each other's. Of equally near
    clusters it takes the one it came from, and otherwise the earliest.
    """
    size, rough = len(rows.live), rough or new_filter()
    chain, depth, step_work = np.empty(size, np.int64), 0, size * (3 + len(rows.source.columns))
    steps = min(4 * size, 1 + _WORK_PER_CALL // step_work)
    while rows.counts[MERGED] < size - 1:
        rows = with_room(rows, rows.counts[HELD] + 1)
        depth = run(_follow, steps * step_work / 4, rows, rough, chain, depth, steps)
        if rough.budget[0] < 0:
            return None
    first, second, values = rows.log
    order = np.argsort(values, kind="stable")
    values = values[order]
    return None if (np.diff(values) < rough.tolerance * values[1:]).any() else Log(first[order], second[order], values)


@inline
def _follow(rows: Rows, rough: Filter, chain: Ints, depth: int, steps: int) -> int:
    """Take some steps, each of which lengthens the chain or merges its last two clusters. Return its length."""
    size = len(chain)
    for _ in range(steps):
        if rows.counts[MERGED] == size - 1 or rows.counts[HELD] == len(rows.pool) < size or rough.budget[0] < 0:
            break
        if depth == 0:
            chain[0], depth = rows.live[0], 1
        top, previous = chain[depth - 1], chain[depth - 2] if depth > 1 else -1
        found, least, runner_up = nearest(rows, top)
        if runner_up - least < rough.tolerance * least:
            rough.budget[0] = -1
        if rough.slack > 0 and runner_up <= least + rough.slack:
            found = settled_nearest(rough, rows, top, previous, least)
        elif previous >= 0 and rows.pool[rows.slots[top], previous] == least:
            found = previous
        if found != previous:
            chain[depth] = found
            depth += 1
            continue
        a, b = min(top, found), max(top, found)
        if rough.slack > 0:
            least = settled_value(rough, rows, top, found)
            unite_members(rough, a, b)
        merge(rows, a, b, least)
        depth -= 2
    return depth
