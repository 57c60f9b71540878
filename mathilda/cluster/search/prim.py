"""The minimum spanning tree of anything that has distances."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from mathilda.cluster.arrays import Floats, Ints, Numbers
from mathilda.cluster.forest import Edges, lightest_forest
from mathilda.cluster.kernels import kernel, run


def prim_by_tiles(size: int, matrix_of: Callable[[Ints], Numbers], tile: int, core: Floats | None) -> Edges:
    """The tree's edges, lightest first, from distance matrices of at most `tile` elements.

    Prim's algorithm (1957) spans each matrix; ties go to the earlier element. Beyond one tile the elements are split
    into half tiles, and the trees of all pairs of these hold the whole tree: n^2 steps, and linear memory.
    """
    everything = np.arange(size)
    halves = np.array_split(everything, -(-2 * size // tile))
    forest: Edges | None = None
    for members in [everything] if size <= tile else map(np.concatenate, combinations(halves, 2)):
        matrix = matrix_of(members)
        if core is not None:
            matrix = np.maximum(np.maximum(matrix, core[members]), core[members, None])
        outside, partners, weights = (
            np.arange(1, len(members)),
            np.zeros(len(members) - 1, np.int64),
            matrix[0, 1:].copy(),
        )
        run(_prim, matrix.size / 2, matrix, outside, partners, weights)
        edges = members[partners[::-1]], members[outside[::-1]], weights[::-1]
        forest = lightest_forest(size, *([forest, edges] if forest else [edges]))
    assert forest is not None
    return forest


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
