"""Linkages in high dimension, filtered by one symmetric matrix product.

The product estimates every squared distance to within a proven error, and so every maximum or mean of them. The plain
formula settles every height and every close call: a maximum by the pairs that may be the farthest, and Ward's linkage
by the centres. A mean cannot be settled so cheaply: it gets finer estimates, and one close call discards them.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from mathilda.cluster.arrays import Floats, Ints, Numbers
from mathilda.cluster.formulas import SQUARED, spatial_key
from mathilda.cluster.hierarchy.linkages import WARD, ward_factor
from mathilda.cluster.hierarchy.rows import Rows, symmetric_matrix
from mathilda.cluster.kernels import inline, kernel, run
from mathilda.cluster.threads import serial_blas

_SHARE_WORTH_MEASURING = 1 / 32
_FINE_ERROR = 2.0**-36  # relative


class Filter(NamedTuple):
    """What it takes to trust estimates. With no slack and no tolerance, the rows are no estimates."""

    tolerance: float  # fine estimates are in doubt if they differ by less than this share
    slack: float  # rough ones are if they differ by no more than this
    points: Floats  # under Ward's linkage, they become the clusters' centres
    following: Ints  # each cluster's members as a list that starts at its last element and ends in -1
    tails: Ints
    budget: Floats  # one number: the steps that settling may still take


def new_filter(tolerance: float = 0.0, slack: float = 0.0, points: Floats | None = None) -> Filter:
    """A filter in which every point is a cluster."""
    points = np.empty((0, 0)) if points is None else points
    budget = np.array([len(points) ** 2 * (2 + _SHARE_WORTH_MEASURING * points.shape[1])])
    return Filter(tolerance, slack, points, np.full(len(points), -1), np.arange(len(points)), budget)


class _Products:
    """Tiles of squared distances as x.x - 2 x.y + y.y, each within `error` times x.x + y.y of the plain formula."""

    def __init__(self, points: Floats, precision: DTypeLike) -> None:
        self.points = np.subtract(points, points.mean(axis=0), out=np.empty(points.shape, precision))
        self.norms = np.einsum("ij,ij->i", self.points, self.points, dtype=np.float64).astype(precision)
        roundoff = float(np.finfo(self.points.dtype).eps + 2 * np.finfo(np.float64).eps) / 2
        self.error = (1.01 * points.shape[1] + 16) * roundoff

    def tile(self, rows: slice, columns: slice) -> Numbers:
        block: Numbers = self.points[rows] @ self.points[columns].T
        block *= -2
        block += self.norms[rows, None]
        block += self.norms[columns]
        return block


def rough_estimates(points: Floats, precision: DTypeLike) -> tuple[Numbers, Filter] | None:
    """The matrix of squared distances, with the filter that settles it; or None if they are beyond the precision."""
    with np.errstate(over="ignore"):
        products = _Products(points, precision)
    greatest, limits = float(products.norms.max()), np.finfo(products.norms.dtype)
    if not math.sqrt(limits.tiny) < greatest < math.sqrt(limits.max):
        return None
    with serial_blas():
        matrix = symmetric_matrix(len(points), precision, products.tile)
    return matrix, new_filter(slack=4 * products.error * greatest, points=points)


def fine_estimates(points: Floats) -> tuple[Floats, Filter]:
    """The matrix of squared distances to eleven digits: the plain formula measures those that cancel too much."""
    products = _Products(points, np.float64)
    floors = products.norms * (products.error / _FINE_ERROR) + np.finfo(np.float64).tiny / _FINE_ERROR

    def tile(rows: slice, columns: slice) -> Floats:
        block = products.tile(rows, columns)
        run(_mend, block.size, block, points[rows], points[columns], floors[rows], floors[columns])
        return block

    with serial_blas():
        return symmetric_matrix(len(points), np.float64, tile), new_filter(tolerance=4 * _FINE_ERROR)


@kernel
def _mend(block: Floats, left: Floats, right: Floats, left_floors: Floats, right_floors: Floats) -> None:
    for i in range(len(left)):
        for j in range(len(right)):
            if block[i, j] <= left_floors[i] + right_floors[j]:
                block[i, j] = spatial_key(SQUARED, left, i, right, j)


@inline
def unite_members(rough: Filter, rows: Rows, a: int, b: int) -> None:
    """Append the members of cluster a to those of b, or move b's centre to that of both."""
    rough.following[rough.tails[b]], rough.tails[b] = a, rough.tails[a]
    if rows.rule == WARD:
        share, absorbed, kept = rows.sizes[a] / (rows.sizes[a] + rows.sizes[b]), rough.points[a], rough.points[b]
        for axis in range(len(kept)):
            kept[axis] += share * (absorbed[axis] - kept[axis])


@inline
def widest_slack(rough: Filter, rows: Rows, cluster: int) -> float:
    """How far apart two estimates in a cluster's row may be, and yet be out of order."""
    return rough.slack * (2 * rows.sizes[cluster] if rows.rule == WARD else 1)


@inline
def _error(rough: Filter, rows: Rows, a: int, b: int) -> float:
    return rough.slack / 2 * (ward_factor(rows.sizes[a], rows.sizes[b]) if rows.rule == WARD else 1)


@inline
def settled_value(rough: Filter, rows: Rows, a: int, b: int) -> float:
    """The true dissimilarity of two clusters, of which a's row is current."""
    if rows.rule != WARD:
        smaller, larger = (a, b) if rows.sizes[a] < rows.sizes[b] else (b, a)
        return _greatest_key(rough, rows.source.matrix, smaller, larger, rows.pool[rows.slots[a], b] - rough.slack)
    rough.budget[0] -= rough.points.shape[1]
    return ward_factor(rows.sizes[a], rows.sizes[b]) * spatial_key(SQUARED, rough.points, a, rough.points, b)


@inline
def _greatest_key(rough: Filter, estimates: Numbers, a: int, b: int, floor: float) -> float:
    """Between the members of two clusters, of the pairs whose estimate reaches the floor."""
    greatest, work, i, following = 0.0, 0, a, rough.following
    while i >= 0 and work <= rough.budget[0]:
        estimated, j = estimates[i], b
        while j >= 0:
            work += 1
            if estimated[np.uint64(j)] >= floor:
                greatest = max(greatest, spatial_key(SQUARED, rough.points, i, rough.points, j))
                work += rough.points.shape[1]
            j = following[np.uint64(j)]
        i = following[i]
    rough.budget[0] -= work
    return greatest


@inline
def settled_nearest(rough: Filter, rows: Rows, cluster: int, preferred: int, likeliest: int) -> int:
    """The cluster truly nearest to one whose row is current: of equals the preferred one, or else the earliest."""
    row, found, least = rows.pool[rows.slots[cluster]], -1, np.inf
    ceiling = row[likeliest] + _error(rough, rows, cluster, likeliest)
    bound = ceiling + widest_slack(rough, rows, cluster)
    for other in range(len(row)):
        if row[other] <= bound and row[other] <= ceiling + _error(rough, rows, cluster, other):
            value = settled_value(rough, rows, cluster, other)
            if value < least or (value == least and other == preferred):
                found, least = other, value
    return found
