"""Clusters as dense regions (Ester, Kriegel, Sander and Xu 1996)."""

import math

import numpy as np

from mathilda.cluster.density.bandwidth import (
    RADIUS,
    given_radius,
    median_edge,
    radius_setting,
)
from mathilda.cluster.density.grid import grid_labels
from mathilda.cluster.density.ladder import steady_labels
from mathilda.cluster.density.reach import connected_labels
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


def dbscan(space: Space, request: Request) -> Clustering:
    """Link core points within the radius of each other, and give each border point to its nearest core point."""
    least, radius = _min_points(space, request), given_radius(space, request)
    if radius is None and not space.is_few:
        labels, radius = steady_labels(space, least)
    else:
        radius = radius or GAP_FACTOR * median_edge(space)
        labels = connected_labels(space, radius, least)
    return Clustering(labels, options=radius_setting(space, request, radius) | {MIN_POINTS.name: least})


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
    least: int = request.options[MIN_POINTS.name] or (2 if space.is_few else round(math.log(space.mass)))
    return min(least, space.mass + 1)


METHOD = Method(
    "DBSCAN",
    "links the elements that have enough neighbours within a radius, and leaves the rest as noise",
    dbscan,
    Mode.AUTOMATIC,
    (RADIUS, MIN_POINTS),
    shortcut=dbscan_on_grid,
)
