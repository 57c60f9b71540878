"""Clusters as the points to which the data contract: blurring mean shift with a flat kernel (Cheng 1995)."""

import numpy as np

from mathilda.cluster.density import drift
from mathilda.cluster.density.bandwidth import (
    FEW,
    HAIR,
    RADIUS,
    cloud_width,
    given_radius,
    median_edge,
    radius_setting,
    total_weight,
)
from mathilda.cluster.density.reach import connected_labels
from mathilda.cluster.forest import renumber
from mathilda.cluster.gaps import GAP_FACTOR
from mathilda.cluster.method import Clustering, Method, Mode, Needs, Request
from mathilda.cluster.spaces.vectors import VectorSpace

_CLOUD_SHARE = 1.5  # the default radius, in widths of a cloud
_STILL = 1e-6  # radii
_MERGING = 0.5  # radii
_MOST_STEPS = 300


def contract(space: VectorSpace, request: Request) -> Clustering:
    """Move all the points at once to the means of their balls until they are still, and merge the close ones.

    Points that meet go on as one, so each step costs less than the last: one sum over a ball for each point left.
    """
    given = given_radius(space, request)
    radius = given or _default_radius(space)
    points, members, meeting = space, np.arange(len(space)), 0.0
    if len(space) > drift.MANY:
        members, meeting = drift.summary_labels(space, radius, coarse=given is None), drift.MEETING * radius
        points = drift.pooled(space, members)
    places = np.arange(len(points))
    for _ in range(_MOST_STEPS):
        moved = drift.placed(space, drift.local_means(points, points, radius, is_flat=True)[0], points.weights)
        if drift.strides(points, moved).max() <= _STILL * radius:
            break
        points, parties = drift.merged(moved, meeting)
        places = parties[places]
    groups = renumber(connected_labels(points, _MERGING * radius, 1))[0]
    centres = space.frame.elements(drift.pooled(points, groups).coordinates)
    return Clustering(groups[places[members]], options=radius_setting(space, request, radius), centres=centres)


def _default_radius(space: VectorSpace) -> float:
    return GAP_FACTOR * median_edge(space) if total_weight(space) <= FEW else HAIR * _CLOUD_SHARE * cloud_width(space)


METHOD = Method(
    "NeighborhoodContraction",
    "moves every element to the mean of its neighbours until all are still",
    contract,
    Mode.AUTOMATIC,
    (RADIUS,),
    Needs.COORDINATES,
)
