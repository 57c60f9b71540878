"""Sums over the elements within a radius of each query. No neighbourhood is ever stored.

To visit the nodes of a k-d tree that come within the key `outer` of queries[row]:

    start_descent(stack)    # stack = new_walk(), once for each chunk
    while descend(tree, stack, queries, row, inner, outer):
        ...    # stack[NODE] is a leaf, or else minus a node that lies wholly within the key `inner`
"""

import math

import numpy as np

from mathilda.cluster.arrays import Floats, Ints
from mathilda.cluster.formulas import SQUARED, accumulate, spatial_key
from mathilda.cluster.kernels import inline, kernel, run_chunks
from mathilda.cluster.search.kdtree import ROOT, KDTree, new_walk
from mathilda.cluster.search.tree_index import TreeIndex
from mathilda.cluster.spaces.base import Space
from mathilda.cluster.spaces.vectors import VectorSpace

NEGLIGIBLE = 6.5  # widths beyond which a Gaussian weight is under 1e-18
VANISHING = 27.5  # widths beyond which it is zero as a double
LONGEST = 1e150  # beyond any length between indexed points, yet safe to square
NODE, _HEIGHT = range(2)  # a descent holds the node reached, the place of its stack's top, and then its stack

_Ball = tuple[
    float, float, float
]  # its greatest key, the key of one Gaussian width or else 0, and the sum that is enough
_Terms = tuple[Floats, Floats, Ints]  # the points' values, the nodes' sums of them, and the element each query omits


def on_tree(space: Space) -> bool:
    """Whether the space is one of vectors that a k-d tree suits."""
    return isinstance(space, VectorSpace) and isinstance(space.index, TreeIndex)


def greatest_key(space: VectorSpace, radius: float) -> float:
    """The greatest key whose length, as the plain formula rounds it, is at most the radius."""
    key = float(space.lengths_to_keys(min(radius, LONGEST)))
    keys = np.maximum(key + math.ulp(key) * np.arange(-2, 5), 0)
    return float(keys[space.keys_to_lengths(keys.copy()) <= radius].max())


def ball_sums(
    space: Space, values: Floats, radius: float, queries: Space | None = None, enough: float = math.inf
) -> Floats:
    """For each query, by default each element, the sum of the elements' rows of `values` within a radius, inclusive.

    A sum may stop once its first column reaches `enough`. On a k-d tree whole nodes are added at once, so only the
    surface of a ball costs anything; elsewhere each query takes n lengths.
    """
    if isinstance(space, VectorSpace) and on_tree(space):
        return _sums_on_tree(space, values, queries, None, (greatest_key(space, radius), 0.0, float(enough)))
    blocks = (space if queries is None else queries).blocks(space)
    return np.concatenate([(block <= radius) @ values for _, block in blocks])


def gaussian_sums(
    space: Space, values: Floats, width: float, queries: Space, omitted: Ints | None = None, reach: float = NEGLIGIBLE
) -> Floats:
    """For each query, the sum of the rows of `values` times exp(-(length / width)^2), but for its `omitted` element.

    Elements more than `reach` widths away may be left out.
    """
    if isinstance(space, VectorSpace) and on_tree(space):
        unit = max(greatest_key(space, width), math.ulp(0.0))
        return _sums_on_tree(space, values, queries, omitted, (greatest_key(space, reach * width), unit, math.inf))
    sums = np.empty((len(queries), values.shape[1]))
    for rows, block in queries.blocks(space):
        with np.errstate(over="ignore"):
            weights = np.exp(-np.square(block / width))
        if omitted is not None:
            weights[np.arange(len(block)), omitted[rows]] = 0
        sums[rows] = weights @ values
    return sums


def node_sums(tree: KDTree, values: Floats) -> Floats:
    """The sum over each node of values that are in the tree's order."""
    levels = [np.add.reduceat(values, tree.starts[tree.first_leaf :])]
    while len(levels[-1]) > 1:
        levels.append(levels[-1][::2] + levels[-1][1::2])
    return np.concatenate([levels[-1], *reversed(levels)])


def _sums_on_tree(
    space: VectorSpace, values: Floats, queries: Space | None, omitted: Ints | None, ball: _Ball
) -> Floats:
    tree = space.tree_index.tree
    points = queries.points if isinstance(queries, VectorSpace) else tree.points
    values = np.ascontiguousarray(values[tree.order], np.float64)
    omitted = np.full(len(points), -1) if omitted is None else omitted
    sums, work = np.zeros((len(points), values.shape[1])), len(points) * space.tree_index.search_work(len(space) // 64)
    run_chunks(_sum_chunk, len(points), work, tree, (values, node_sums(tree, values), omitted), points, ball, sums)
    if queries is None:
        sums[tree.order] = sums.copy()
    return sums


@kernel
def _sum_chunk(start: int, stop: int, tree: KDTree, terms: _Terms, queries: Floats, ball: _Ball, sums: Floats) -> None:
    _sum_balls(start, stop, tree, terms, queries, ball, sums, new_walk())


@inline
def _sum_balls(
    start: int, stop: int, tree: KDTree, terms: _Terms, queries: Floats, ball: _Ball, sums: Floats, stack: Ints
) -> None:
    values, totals, omitted = terms
    limit, unit, enough = ball
    for row in range(start, stop):
        start_descent(stack)
        while sums[row, 0] < enough and descend(tree, stack, queries, row, -1.0 if unit else limit, limit):
            node = stack[NODE]
            if node < 0:
                _add_row(sums, row, 1.0, totals, -node)
                continue
            for point in range(tree.starts[node], tree.stops[node]):
                key = spatial_key(tree.formula, queries, row, tree.points, point)
                if key <= limit and tree.order[point] != omitted[row]:
                    _add_row(sums, row, _weight(tree.formula, key, unit), values, point)


@inline
def _weight(formula: int, key: float, unit: float) -> float:
    if unit == 0:
        return 1.0
    ratio = key / unit
    return math.exp(-ratio if formula == SQUARED else -ratio * ratio)


@inline
def _add_row(sums: Floats, row: int, factor: float, values: Floats, source: int) -> None:
    for column in range(sums.shape[1]):
        sums[row, column] += factor * values[source, column]


@inline
def start_descent(stack: Ints) -> None:
    """Begin at the root."""
    stack[_HEIGHT], stack[_HEIGHT + 1] = _HEIGHT + 1, ROOT


@inline
def descend(tree: KDTree, stack: Ints, queries: Floats, row: int, inner: float, outer: float) -> bool:
    """Move on to a node wholly within `inner` or a leaf partly within `outer`, near ones first, if there is one."""
    height = stack[_HEIGHT]
    while height > _HEIGHT:
        node = stack[height]
        height -= 1
        nearest, farthest = 0.0, 0.0
        for axis in range(queries.shape[1]):
            below, above = tree.lows[node, axis] - queries[row, axis], queries[row, axis] - tree.highs[node, axis]
            nearest = accumulate(tree.formula, nearest, max(below, above, 0.0))
            farthest = accumulate(tree.formula, farthest, min(below, above))
        if nearest > outer:
            continue
        if farthest <= inner or node >= tree.first_leaf:
            stack[NODE], stack[_HEIGHT] = -node if farthest <= inner else node, height
            return True
        axis = tree.axes[node]
        nearer = 2 * node + (queries[row, axis] > tree.highs[2 * node, axis])
        stack[height + 1], stack[height + 2] = nearer ^ 1, nearer
        height += 2
    return False
