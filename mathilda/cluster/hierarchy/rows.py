"""The dissimilarities between clusters, as one row for each cluster that has been asked about.

A merge rewrites one row and no column. Any other row catches up with the merges when it is next read, so memory is
only ever walked along rows, and a row's room is reused once its cluster is absorbed.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from mathilda.cluster.arrays import Floats, Ints, Numbers
from mathilda.cluster.formulas import fill_spatial_block
from mathilda.cluster.hierarchy.linkages import WARD, Log, empty_log, updated, ward_factor
from mathilda.cluster.kernels import inline, run
from mathilda.cluster.threads import in_parallel, spans
from mathilda.memory import require_memory

FROM_MATRIX = -1
MERGED, HELD = range(2)
_FIRST_POOL_ENTRIES = 2**24
_REMEDY = 'On Euclidean vectors, "Single" and "Ward" need far less.'
_TILE = 500  # not a power of two, whose columns would share cache sets


class Source(NamedTuple):
    """Where an element's row comes from: keys, from a spatial formula or a matrix, raised to the power 1/2, 1 or 2."""

    formula: int
    points: Floats
    columns: Floats  # the points, transposed
    matrix: Numbers
    exponent: float


def from_points(formula: int, points: Floats, exponent: float) -> Source:
    """A source that measures each row when it is needed."""
    return Source(formula, points, points.T.copy(), np.empty((0, 0)), exponent)


def from_matrix(matrix: Numbers, exponent: float) -> Source:
    """A source that holds every key, and is left unchanged."""
    return Source(FROM_MATRIX, np.empty((0, 0)), np.empty((0, 0)), matrix, exponent)


def from_all_points(formula: int, points: Floats, exponent: float) -> Source:
    """A source that measures every pair beforehand, once, on all cores."""

    def tile(rows: slice, columns: slice) -> Floats:
        left, right = points[rows], points[columns].T.copy()
        keys = np.zeros((len(left), right.shape[1]))
        run(fill_spatial_block, len(left) * right.size, 0, len(left), formula, left, right, keys)
        return keys

    return from_matrix(symmetric_matrix(len(points), np.float64, tile), exponent)


def symmetric_matrix(size: int, precision: DTypeLike, tile: Callable[[slice, slice], Numbers]) -> Numbers:
    """A matrix from its tiles on and above the diagonal, which are made on all cores."""
    require_memory(np.dtype(precision).itemsize * size**2, f"A matrix of {size} by {size} distances")
    matrix = np.empty((size, size), precision)

    def fill(place: tuple[slice, ...]) -> None:
        rows, columns = place
        block = tile(rows, columns)
        if rows == columns:
            block = np.minimum(block, block.T)  # rounding may differ between the halves
        matrix[rows, columns], matrix[columns, rows] = block, block.T

    in_parallel(fill, list(combinations_with_replacement(spans(size, _TILE), 2)))
    return matrix


class Rows(NamedTuple):
    """The state of an agglomeration."""

    rule: int
    source: Source
    pool: Floats
    slots: Ints  # each cluster's row of the pool, or -1
    spare: Ints  # from counts[HELD] on, the rows of the pool that are free
    seen: Ints  # how many merges each cluster's row has taken in
    live: Ints  # the clusters in order, in the first n - counts[MERGED] places
    weights: Floats  # of the elements
    sizes: Floats  # of the clusters
    log: Log
    logged_sizes: Floats  # of the two sides of each merge
    counts: Ints


def new_rows(rule: int, source: Source, weights: Ints) -> Rows:
    """Every element as a cluster, and no row yet. Even sorted points in the plane come to need over 2 sqrt(n) rows."""
    size = len(weights)
    require_memory(8 * size * 2 * size**0.5, f"This linkage on {size} elements", _REMEDY)
    return Rows(
        rule,
        source,
        pool=np.empty((min(size, 2 + _FIRST_POOL_ENTRIES // size), size)),
        slots=np.full(size, -1),
        spare=np.arange(size),
        seen=np.zeros(size, np.int64),
        live=np.arange(size),
        weights=weights.astype(np.float64),
        sizes=weights.astype(np.float64),
        log=empty_log(size),
        logged_sizes=np.empty((size - 1, 2)),
        counts=np.zeros(2, np.int64),
    )


def with_room(rows: Rows, wanted: int) -> Rows:
    """The same state, with a pool of `wanted` rows at least, or of one for each element."""
    size = len(rows.live)
    if len(rows.pool) >= min(wanted, size):
        return rows
    capacity = min(max(wanted, 2 * len(rows.pool)), size)
    require_memory(8 * size * capacity + rows.source.matrix.nbytes, f"This linkage on {size} elements", _REMEDY)
    pool = np.empty((capacity, size))
    if rows.counts[HELD]:
        pool[: len(rows.pool)] = rows.pool
    return rows._replace(pool=pool)


@inline
def _catch_up(rows: Rows, cluster: int) -> None:
    """Make a cluster's row valid at every other live cluster. The pool must have room for it."""
    if rows.slots[cluster] < 0:
        rows.slots[cluster] = rows.spare[rows.counts[HELD]]
        rows.counts[HELD] += 1
        _fill(rows.source, cluster, rows.pool[rows.slots[cluster] : rows.slots[cluster] + 1])
        if rows.rule == WARD:
            _weigh(rows.pool[rows.slots[cluster]], rows.weights, rows.weights[cluster])
    row = rows.pool[rows.slots[cluster]]
    (first, second, values), sizes, size = rows.log, rows.logged_sizes, rows.sizes[cluster]
    for step in range(rows.seen[cluster], rows.counts[MERGED]):
        a, b = np.uint64(first[step]), np.uint64(second[step])
        row[b] = updated(rows.rule, row[a], row[b], values[step], sizes[step, 0], sizes[step, 1], size)
    rows.seen[cluster] = rows.counts[MERGED]


@inline
def _fill(source: Source, element: int, keys: Floats) -> None:
    row = keys[0]
    if source.formula == FROM_MATRIX:
        given = source.matrix[element]
        for other in range(len(row)):
            row[other] = given[other]
    else:
        for other in range(len(row)):
            row[other] = 0
        fill_spatial_block(0, 1, source.formula, source.points[element : element + 1], source.columns, keys)
    if source.exponent != 1:
        for other in range(len(row)):
            row[other] = row[other] * row[other] if source.exponent == 2 else np.sqrt(row[other])


@inline
def _weigh(row: Floats, weights: Floats, weight: float) -> None:
    for other in range(len(row)):
        row[other] *= ward_factor(weight, weights[other])


@inline
def nearest(rows: Rows, cluster: int) -> tuple[int, float, float]:
    """The earliest of the clusters nearest to one, its dissimilarity, and the least dissimilarity of the rest."""
    _catch_up(rows, cluster)
    row, live = rows.pool[rows.slots[cluster]], rows.live
    found, least, runner_up = -1, np.inf, np.inf
    for place in range(len(live) - rows.counts[MERGED]):
        value = row[np.uint64(live[place])]
        if value < runner_up and live[place] != cluster:
            if value < least:
                found, least, runner_up = live[place], value, least
            else:
                runner_up = value
    return found, least, runner_up


@inline
def merge(rows: Rows, a: int, b: int, value: float) -> None:
    """Absorb cluster a into the later cluster b."""
    for cluster in (a, b):
        _catch_up(rows, cluster)
    row_a, row_b = rows.pool[rows.slots[a]], rows.pool[rows.slots[b]]
    step, live, sizes = rows.counts[MERGED], rows.live, rows.sizes
    size_a, size_b, kept = sizes[a], sizes[b], np.uint64(0)
    for place in range(len(live) - step):
        other = np.uint64(live[place])
        row_b[other] = updated(rows.rule, row_a[other], row_b[other], value, size_a, size_b, sizes[other])
        live[kept] = other
        kept += np.uint64(other != np.uint64(a))
    rows.log.first[step], rows.log.second[step], rows.log.values[step] = a, b, value
    rows.logged_sizes[step, 0], rows.logged_sizes[step, 1], sizes[b] = size_a, size_b, size_a + size_b
    rows.counts[MERGED] = rows.seen[b] = step + 1
    rows.counts[HELD] -= 1
    rows.spare[rows.counts[HELD]] = rows.slots[a]
