"""Any linkage, by always merging the closest pair (after Anderberg 1973 and Mullner 2011).

Each cluster bids the dissimilarity of the nearest one that it found. The newer cluster of any pair has seen the older,
so the lowest bid is the closest pair, unless its partner has merged since; only then does the bidder search again.
That takes a few searches for each merge. Of equal bids, the earliest cluster's wins.
"""

from typing import NamedTuple

import numpy as np

from mathilda.cluster.arrays import Floats, Ints
from mathilda.cluster.hierarchy.centres import Centres, merge_centres, nearest_centre, new_search
from mathilda.cluster.hierarchy.linkages import Log, empty_log
from mathilda.cluster.hierarchy.rows import MERGED, Rows, merge, nearest, require_rows
from mathilda.cluster.kernels import inline, kernel, run, run_chunks
from mathilda.cluster.search.kdtree import LEAF_SIZE
from mathilda.cluster.threads import spans

_WORK_PER_CALL = 2**28


class Bids(NamedTuple):
    """Every cluster's bid, in a tournament whose node v has the children 2v and 2v + 1."""

    values: Floats
    partners: Ints
    placed: Ints  # how many merges had been made when each bid was placed
    changed: Ints  # how many had been made once each cluster last took part in one
    winners: Ints


def closest_by_rows(rows: Rows) -> Log:
    """The merges in order, in O(n^2) memory and usually O(n^2) steps."""
    size = len(rows.slots)
    require_rows(rows.source, size, size)
    bids, step_work = _new_bids(size), size * (3 + len(rows.source.columns))
    for some in spans(size, _WORK_PER_CALL // step_work):
        run(_open_by_rows, (some.stop - some.start) * step_work, some.start, some.stop, rows, bids)
    _hold_tournament(bids)
    for some in spans(size - 1, _WORK_PER_CALL // step_work):
        run(_merge_by_rows, (some.stop - some.start) * step_work, some.stop, rows, bids)
    return rows.log


def closest_by_centres(centres: Centres) -> Log:
    """The merges in order, in linear memory, and in O(n log n) steps in low dimension."""
    dimension, size = centres.columns.shape
    bids, log = _new_bids(size), empty_log(size)
    search_work = int(dimension * min(size, 2 * LEAF_SIZE * 1.6 ** min(dimension, 64)))
    run_chunks(_open_by_centres, size, size * search_work, centres, bids)
    _hold_tournament(bids)
    for some in spans(size - 1, _WORK_PER_CALL // (4 * search_work)):
        run(_merge_by_centres, 4 * (some.stop - some.start) * search_work, some.start, some.stop, centres, bids, log)
    return log


def _new_bids(size: int) -> Bids:
    width = 1 << (size - 1).bit_length()
    partners, placed, changed = np.zeros((3, size), np.int64)
    return Bids(np.full(width, np.inf), partners, placed, changed, np.arange(-width, width))


def _hold_tournament(bids: Bids) -> None:
    width = len(bids.values)
    while width := width // 2:
        left, right = bids.winners[2 * width : 4 * width].reshape(width, 2).T
        bids.winners[width : 2 * width] = np.where(bids.values[right] < bids.values[left], right, left)


@inline
def _bid(bids: Bids, cluster: int, partner: int, value: float, merged: int) -> None:
    bids.partners[cluster], bids.values[cluster], bids.placed[cluster] = partner, value, merged
    node = len(bids.values) + cluster
    while node > 1:
        node >>= 1
        left, right = bids.winners[2 * node], bids.winners[2 * node + 1]
        bids.winners[node] = right if bids.values[right] < bids.values[left] else left


@inline
def _is_current(bids: Bids, cluster: int) -> bool:
    return bool(bids.changed[bids.partners[cluster]] <= bids.placed[cluster])


@inline
def _accept(bids: Bids, cluster: int, step: int) -> tuple[int, int, float]:
    """The earlier and the later cluster of a bid, and its value. The earlier one leaves the tournament."""
    a, b, value = min(cluster, bids.partners[cluster]), max(cluster, bids.partners[cluster]), bids.values[cluster]
    bids.changed[a] = bids.changed[b] = step + 1
    _bid(bids, a, b, np.inf, step)
    return a, b, value


@kernel
def _open_by_rows(start: int, stop: int, rows: Rows, bids: Bids) -> None:
    for cluster in range(start, stop):
        bids.partners[cluster], bids.values[cluster], _ = nearest(rows, cluster, np.inf)


@kernel
def _merge_by_rows(stop: int, rows: Rows, bids: Bids) -> None:
    while rows.counts[MERGED] < stop:
        cluster = bids.winners[1]
        if _is_current(bids, cluster):
            absorbed, cluster, value = _accept(bids, cluster, rows.counts[MERGED])
            merge(rows, absorbed, cluster, value)
        partner, value, _ = nearest(rows, cluster, np.inf)
        _bid(bids, cluster, partner, value, rows.counts[MERGED])


@kernel
def _open_by_centres(start: int, stop: int, centres: Centres, bids: Bids) -> None:
    search = new_search()
    for place in range(start, stop):
        cluster = centres.tree.order[place]
        bids.partners[cluster], bids.values[cluster] = nearest_centre(centres, cluster, search)


@kernel
def _merge_by_centres(step: int, stop: int, centres: Centres, bids: Bids, log: Log) -> None:
    search = new_search()
    while step < stop:
        cluster = bids.winners[1]
        if _is_current(bids, cluster):
            log.first[step], cluster, log.values[step] = _accept(bids, cluster, step)
            log.second[step] = cluster
            merge_centres(centres, log.first[step], cluster)
            step += 1
        partner, value = nearest_centre(centres, cluster, search)
        _bid(bids, cluster, partner, value, step)
