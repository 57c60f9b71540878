"""Complete linkage in high dimension, filtered by one symmetric matrix product.

The product estimates every squared distance to within a proven error, and so every maximum of them. Wherever that
could sway a choice, and for every height, the plain formula measures the pairs that may be the farthest.
"""

from typing import Any, NamedTuple

import numpy as np

from mathilda.cluster.arrays import Floats, Ints, Numbers
from mathilda.cluster.formulas import SQUARED, spatial_key
from mathilda.cluster.hierarchy.rows import MERGED, Rows, symmetric_matrix
from mathilda.cluster.kernels import inline, kernel
from mathilda.cluster.threads import serial_blas

_SHARE_WORTH_MEASURING = 1 / 32


class Filter(NamedTuple):
    """What it takes to settle estimates. A slack of 0 says that the rows are no estimates."""

    slack: float  # the most by which the difference of two estimates can be wrong
    points: Floats
    following: Ints  # each cluster's members as a list that starts at its last element and ends in -1
    tails: Ints
    budget: Floats  # one number: the steps that settling may still take


def no_filter() -> Filter:
    """The filter for rows that are as good as the plain formula."""
    return Filter(0.0, np.empty((0, 0)), np.empty(0, np.int64), np.empty(0, np.int64), np.zeros(1))


def estimates(points: Floats, precision: type[np.floating[Any]]) -> tuple[Numbers, Filter]:
    """The matrix of squared distances, roughly and in a unit of its own, with the filter that settles it."""
    size, dimension = points.shape
    centred = points - points.mean(axis=0)
    centred /= max(centred.max(), -centred.min()) or 1.0
    scaled, norms = centred.astype(precision), np.einsum("ij,ij->i", centred, centred).astype(precision)

    def tile(rows: slice, columns: slice) -> Numbers:
        block: Numbers = scaled[rows] @ scaled[columns].T
        block *= -2
        block += norms[rows, None]
        block += norms[columns]
        return block

    with serial_blas():
        matrix = symmetric_matrix(size, precision, tile)
    roundoff = float(np.finfo(precision).eps) + 2 * float(np.finfo(np.float64).eps)  # the product's and the formula's
    slack = 2 * (1.01 * dimension + 16) * roundoff * max(float(norms.max()), 1.0)
    budget = np.array([size**2 * (2 + _SHARE_WORTH_MEASURING * dimension)])
    return matrix, Filter(slack, points, np.full(size, -1), np.arange(size), budget)


@inline
def unite_members(rough: Filter, a: int, b: int) -> None:
    """Append the members of cluster a to those of b."""
    rough.following[rough.tails[b]], rough.tails[b] = a, rough.tails[a]


@kernel
def settled_value(rough: Filter, rows: Rows, a: int, b: int) -> float:
    """The greatest key between the members of two clusters, of which a's row is current."""
    floor, following = rows.pool[rows.slots[a], b] - rough.slack, rough.following
    greatest, work, i = 0.0, 0, a
    while i >= 0 and work <= rough.budget[0]:
        estimated, j = rows.source.matrix[i], b
        while j >= 0:
            work += 1
            if estimated[np.uint64(j)] >= floor:
                greatest = max(greatest, spatial_key(SQUARED, rough.points, i, rough.points, j))
                work += rough.points.shape[1]
            j = following[np.uint64(j)]
        i = following[i]
    rough.budget[0] -= work
    return greatest


@kernel
def settled_nearest(rough: Filter, rows: Rows, cluster: int, preferred: int, least_estimate: float) -> int:
    """The cluster truly nearest to one whose row is current: of equals the preferred one, or else the earliest."""
    row, found, least = rows.pool[rows.slots[cluster]], -1, np.inf
    for place in range(len(rows.live) - rows.counts[MERGED]):
        other = rows.live[place]
        if row[other] <= least_estimate + rough.slack and other != cluster:
            value = settled_value(rough, rows, cluster, other)
            if value < least or (value == least and other == preferred):
                found, least = other, value
    return found
