"""The minimum spanning tree of anything that has distances."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from mathilda.cluster.arrays import Floats, Ints, Numbers
from mathilda.cluster.forest import Edges, lightest_forest
from mathilda.cluster.kernels import kernel, run
from mathilda.cluster.threads import spans


def prim_by_tiles(size: int, measure: Callable[[slice, slice], Numbers], tile: int, core: Floats | None) -> Edges:
    """The tree's edges, lightest first, from distance matrices of at most `tile` elements.

    Prim's algorithm (1957) spans each matrix; ties go to the earlier element. Beyond one tile the elements are split
    into half tiles, and the trees of all pairs of these hold the whole tree: n^2 / 2 distances, and linear memory.
    """

    def block(rows: slice, columns: slice) -> Numbers:
        lengths = measure(rows, columns)
        return lengths if core is None else np.maximum(np.maximum(lengths, core[columns]), core[rows, None])

    if size <= tile:
        return lightest_forest(size, _spanned(np.arange(size), block(slice(size), slice(size))))
    forest: list[Edges] = []
    halves = [(half, block(half, half)) for half in spans(size, tile // 2)]
    for (rows, upper), (columns, lower) in combinations(halves, 2):
        across = block(rows, columns)
        edges = _spanned(np.r_[rows, columns], np.block([[upper, across], [across.T, lower]]))
        forest = [lightest_forest(size, *forest, edges)]
    return forest[0]


def _spanned(members: Ints, matrix: Numbers) -> Edges:
    outside, partners, weights = np.arange(1, len(members)), np.zeros(len(members) - 1, np.int64), matrix[0, 1:].copy()
    run(_prim, matrix.size / 2, np.ascontiguousarray(matrix), outside, partners, weights)
    return members[partners[::-1]], members[outside[::-1]], weights[::-1]


@kernel
def _prim(matrix: Numbers, outside: Ints, partners: Ints, weights: Numbers) -> None:
    """Grow the tree from element 0. Each element that joins moves, with its edge, behind those still outside."""
    newest = 0
    for last in range(len(outside) - 1, -1, -1):
        row, nearest, least = matrix[newest], 0, weights[0]
        for place in range(last + 1):
            weight = row[np.uint64(outside[place])]
            if weight < weights[place]:
                weights[place], partners[place] = weight, newest
            if weights[place] <= least and (weights[place] < least or outside[place] < outside[nearest]):
                nearest, least = place, weights[place]
        newest = outside[nearest]
        outside[nearest], outside[last] = outside[last], newest
        partners[nearest], partners[last] = partners[last], partners[nearest]
        weights[nearest], weights[last] = weights[last], least
