"""Clusters as dense regions (Ester, Kriegel, Sander and Xu 1996)."""

import math

import numpy as np

from mathilda.cluster.density.bandwidth import (
    FEW,
    HAIR,
    RADIUS,
    given_radius,
    median_edge,
    radius_setting,
    total_weight,
)
from mathilda.cluster.density.grid import grid_labels
from mathilda.cluster.density.ranks import ranked_lengths
from mathilda.cluster.density.reach import connected_labels, cut_above
from mathilda.cluster.gaps import GAP_FACTOR
from mathilda.cluster.method import NOISE, Clustering, Method, Mode, Request
from mathilda.cluster.options import Option, whole_number
from mathilda.cluster.spaces.base import Space

MIN_POINTS = Option(
    "MinPoints",
    whole_number(1),
    "how many elements, itself included, lie within the radius of a core point",
    aliases=("NeighborsNumber",),
)
_CORE_SHARE = 0.9
_RUNG = 2 ** (1 / 4)
_RUNGS = 24
_FRAGMENT = 1 / 10


def dbscan(space: Space, request: Request) -> Clustering:
    """Link core points within the radius of each other, and give each border point to its nearest core point."""
    least, radius = _min_points(space, request), given_radius(space, request)
    if radius is None:
        radius = GAP_FACTOR * median_edge(space) if total_weight(space) <= FEW else _steady_radius(space, least)
    settings = radius_setting(space, request, radius) | {MIN_POINTS.name: least}
    return Clustering(connected_labels(space, radius, least), options=settings)


def dbscan_on_grid(space: Space, request: Request) -> Clustering | None:
    """The same answer for a given radius in few dimensions, where only the noise needs searching for equal elements."""
    least, radius = _min_points(space, request), given_radius(space, request)
    if radius is None or (labels := grid_labels(space, radius, least)) is None:
        return None
    noise = labels == NOISE
    if noise.any():
        labels[noise] = labels.max() + 1 + space.subset(np.flatnonzero(noise)).distinct.classes
    return Clustering(labels, options={MIN_POINTS.name: least}, noise=noise if noise.any() else None)


def _min_points(space: Space, request: Request) -> int:
    total = total_weight(space)
    least: int = request.options[MIN_POINTS.name] or (2 if total <= FEW else round(math.log(total)))
    return min(least, total + 1)


def _steady_radius(space: Space, least: int) -> float:
    """The first of a ladder of radii that leaves no fragment and the same count as the next, or comes nearest to it.

    The ladder starts where nine tenths of the elements are core points. A fragment is a small cluster that joins
    another within a doubling of the radius. One reachability tree holds the clusters of every rung.
    """
    core = ranked_lengths(space, max(least, 2))
    tree = space.reachability_tree(core)
    start = np.quantile(core, _CORE_SHARE, weights=space.weights, method="inverted_cdf")
    radii = HAIR * float(max(start, tree.lengths[(len(tree.lengths) - 1) // 2]) or 1) * _RUNG ** np.arange(_RUNGS + 4)
    faults = []
    for rung, radius in enumerate(radii[:_RUNGS]):
        members = core <= radius
        groups, firsts = np.unique(cut_above(tree, radius)[members], return_index=True)
        masses = np.bincount(cut_above(tree, radius), space.weights)[groups]
        soon, later = (cut_above(tree, radii[rung + ahead])[members][firsts] for ahead in (1, 4))
        fragments = masses < _FRAGMENT * np.bincount(later, masses)[later]
        faults.append(np.count_nonzero(fragments) + len(groups) - len(np.unique(soon)))
        if faults[-1] == 0:
            break
    return float(radii[np.argmin(faults)])


METHOD = Method(
    "DBSCAN",
    "links the elements that have enough neighbours within a radius, and leaves the rest as noise",
    dbscan,
    Mode.AUTOMATIC,
    (RADIUS, MIN_POINTS),
    shortcut=dbscan_on_grid,
)
