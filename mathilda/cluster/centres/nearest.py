"""The nearest two centres of each point, by the plain formula, many points to an instruction."""

from typing import NamedTuple

import numpy as np

from mathilda.cluster.arrays import Floats, Ints, Numbers
from mathilda.cluster.formulas import fill_keys, norm_of
from mathilda.cluster.kernels import inline, kernel

_TILE = 160  # not a power of two, which would make the rows of a tile contend for the same cache sets


class Bounds(NamedTuple):
    """For each point: its centre, a length that this is within, and a length that no other centre is within."""

    labels: Ints
    upper: Floats
    lower: Floats


@inline
def rank_centre(centre: int, keys: Numbers, labels: Numbers, least: Numbers, runner_up: Numbers) -> None:
    """Take one more centre's keys into the two least of each point, starting afresh at centre 0."""
    if centre == 0:
        for j in range(len(keys)):
            labels[j], least[j], runner_up[j] = 0, keys[j], np.inf
        return
    for j in range(len(keys)):
        key, best = keys[j], least[j]
        labels[j] = max(labels[j], centre * (key < best))
        least[j], runner_up[j] = min(key, best), min(runner_up[j], max(key, best))


@kernel
def measure_rows(
    start: int, stop: int, rows: Ints, formula: int, points: Floats, centres: Floats, bounds: Bounds
) -> None:
    """Set exact bounds for some rows under a spatial formula, in k d steps each. Ties go to the earlier centre."""
    columns, keys = np.empty((points.shape[1], _TILE)), np.empty(_TILE)
    ranks = np.empty(_TILE, np.int64), np.empty(_TILE), np.empty(_TILE)
    for first in range(start, stop, _TILE):
        _measure_tile(rows[first : min(first + _TILE, stop)], formula, points, centres, bounds, columns, keys, ranks)


@inline
def _measure_tile(
    rows: Ints,
    formula: int,
    points: Floats,
    centres: Floats,
    bounds: Bounds,
    columns: Floats,
    keys: Floats,
    ranks: tuple[Ints, Floats, Floats],
) -> None:
    keys, (labels, least, runner_up) = keys[: len(rows)], ranks
    for j in range(len(rows)):
        point = points[rows[j]]
        for axis in range(len(point)):
            columns[axis, j] = point[axis]
    for centre in range(len(centres)):
        fill_keys(formula, centres[centre], columns, 0, keys)
        rank_centre(centre, keys, labels, least, runner_up)
    for j in range(len(rows)):
        bounds.labels[rows[j]] = labels[j]
        bounds.upper[rows[j]], bounds.lower[rows[j]] = norm_of(formula, least[j]), norm_of(formula, runner_up[j])
