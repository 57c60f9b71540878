"""Sums of Gaussians in up to three dimensions, in time linear in the number of points.

A Gaussian of x - y is the integral over z of two narrower ones, of x - z and y - z, and the trapezoid rule on a
lattice of z gives that integral to rounding error (Goodwin 1949). Each factor splits by axis, so spreading the points
over the lattice and gathering from it are matrix products. Coordinates here are in widths.
"""

import math
from functools import reduce

import numpy as np

from mathilda.cluster.arrays import Floats
from mathilda.cluster.density.balls import NEGLIGIBLE
from mathilda.cluster.spaces.equality import classes_of_rows
from mathilda.cluster.threads import in_parallel, serial_blas, spans

_STEP = 0.27  # the rule's relative error is 2 exp(-(pi / 2 step)^2)
_PADDING = 4.1  # the lattice misses a share exp(-2 padding^2)
_TILE = 16
_FEWEST_IN_TILE = 256, 256, 4096  # by dimension
_FARTHEST = 1e4  # beyond this many widths, coordinates round too coarsely
_ROWS = 256


def lattice_sums(points: Floats, weights: Floats, width: float) -> Floats:
    """For each point, the sum of weight * exp(-(length / width)^2) over all; NaN in tiles too sparse to pay."""
    sums, points = np.full(len(points), np.nan), points - np.median(points, axis=0)
    fewest = _FEWEST_IN_TILE[points.shape[1] - 1]
    near = np.flatnonzero(np.abs(points).max(axis=1) < (_FARTHEST + 2 * _TILE) * width)
    if len(near) < fewest:
        return sums
    near = near[np.argsort(points[near, 0])]
    points, weights = points[near] / width, weights[near]
    leading, tiles = points[:, 0].copy(), classes_of_rows(np.round(points / _TILE))

    def fill(tile: int) -> None:
        members = np.flatnonzero(tiles == tile)
        lows, highs = points[members].min(axis=0), points[members].max(axis=0)
        if np.abs(lows).max() < _FARTHEST:
            strip = slice(*np.searchsorted(leading, [lows[0] - NEGLIGIBLE, highs[0] + NEGLIGIBLE]))
            inside = ((points[strip] > lows - NEGLIGIBLE) & (points[strip] < highs + NEGLIGIBLE)).all(axis=1)
            sums[near[members]] = _transform(
                points[strip][inside] - lows, weights[strip][inside], points[members] - lows
            )

    with serial_blas():
        in_parallel(fill, np.flatnonzero(np.bincount(tiles) >= fewest).tolist())
    return sums


def _transform(sources: Floats, weights: Floats, targets: Floats) -> Floats:
    axes = [np.arange(-_PADDING, high + _PADDING + _STEP, _STEP) for high in targets.max(axis=0)]

    def factors(points: Floats) -> tuple[Floats, Floats]:
        """For each point, its terms along the last axis, and the products of those along the others."""
        *others, last = (np.exp(-2 * np.minimum(np.square(x[:, None] - axis), 70)) for x, axis in zip(points.T, axes))
        return last, reduce(_row_products, others) if others else np.ones((len(points), 1))

    field, sums = np.zeros(()), np.empty(len(targets))
    for rows in spans(len(sources), _ROWS):
        left, right = factors(sources[rows])
        field = field + (weights[rows, None] * left).T @ right
    for rows in spans(len(targets), _ROWS):
        left, right = factors(targets[rows])
        sums[rows] = np.vecdot(right @ field.T, left)
    scale: float = (2 * _STEP / math.sqrt(math.pi)) ** len(axes)
    return scale * sums


def _row_products(left: Floats, right: Floats) -> Floats:
    return np.einsum("ij,ik->ijk", left, right).reshape(len(left), -1)
