"""Reducible linkages by nearest-neighbour chains (Benzecri 1982; Murtagh 1983), in O(n^2) steps."""

import numpy as np

from mathilda.cluster.arrays import Ints
from mathilda.cluster.hierarchy.linkages import Log
from mathilda.cluster.hierarchy.products import (
    Filter,
    new_filter,
    settled_nearest,
    settled_value,
    unite_members,
    widest_slack,
)
from mathilda.cluster.hierarchy.rows import ABSORBED, HELD, MERGED, Rows, catch_up, merge, nearest, require_rows
from mathilda.cluster.kernels import inline, run

_WORK_PER_CALL = 2**28
_DOUBT = 1e-9  # above any tolerance


def merge_by_chains(rows: Rows, rough: Filter | None = None) -> Log | None:
    """The merges, lowest first; or None if the rows hold estimates, under a filter, that prove too rough.

    A chain of nearest neighbours grows from the earliest cluster until two are each other's. Of equally near
    clusters it takes the one it came from, and otherwise the earliest.
    """
    size, rough = len(rows.slots), rough or new_filter()
    chain, depth, step_work = np.empty(size, np.int64), 0, size * (3 + len(rows.source.columns))
    steps = min(4 * size, 1 + _WORK_PER_CALL // step_work)
    while rows.counts[MERGED] < size - 1:
        require_rows(rows.source, size, min(size, rows.counts[HELD] + 1))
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
    size, earliest = len(chain), 0
    for _ in range(steps):
        if rows.counts[MERGED] == size - 1 or rows.counts[HELD] == len(rows.pool) < size or rough.budget[0] < 0:
            break
        if depth == 0:
            while rows.slots[earliest] == ABSORBED:
                earliest += 1
            chain[0], depth = earliest, 1
        top, previous = chain[depth - 1], chain[depth - 2] if depth > 1 else -1
        found, least = _next_link(rows, rough, top, previous)
        if found != previous:
            if rough.slack > 0 and found in chain[:depth]:  # settled values round apart, so ties may form a loop
                rough.budget[0] = -1
                break
            chain[depth] = found
            depth += 1
            continue
        a, b = min(top, found), max(top, found)
        if rough.slack > 0:
            least = settled_value(rough, rows, top, found)
            unite_members(rough, rows, a, b)
        merge(rows, a, b, least)
        depth -= 2
    return depth


@inline
def _next_link(rows: Rows, rough: Filter, top: int, previous: int) -> tuple[int, float]:
    """The cluster nearest to the top of the chain, and the least entry of its row. None lies beyond the previous."""
    catch_up(rows, top)
    back, slack = rows.pool[rows.slots[top], previous] if previous >= 0 else np.inf, widest_slack(rough, rows, top)
    found, least, runner_up = nearest(rows, top, np.nextafter(back + abs(back) * _DOUBT + slack, np.inf))
    if runner_up - least < rough.tolerance * least:
        rough.budget[0] = -1
    if slack > 0 and runner_up <= least + slack:
        return settled_nearest(rough, rows, top, previous, found), least
    return previous if back == least else found, least
