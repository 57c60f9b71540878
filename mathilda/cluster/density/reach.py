"""Density-connected groups (Ester, Kriegel, Sander and Xu 1996), from the space's own searches and spanning tree."""

import numpy as np

from mathilda.cluster.arrays import Bools, Ints
from mathilda.cluster.density.balls import LONGEST, ball_sums, on_tree
from mathilda.cluster.density.grid import grid_labels
from mathilda.cluster.density.ranks import ranked_lengths
from mathilda.cluster.forest import Tree
from mathilda.cluster.method import NOISE
from mathilda.cluster.spaces.base import Space
from mathilda.cluster.spaces.vectors import VectorSpace


def connected_labels(space: Space, radius: float, least: int) -> Ints:
    """DBSCAN's labels, in linear memory. A border point joins its nearest core point, the earliest of equals."""
    if (labels := grid_labels(space, radius, least)) is not None:
        return labels
    labels, is_core = np.full(len(space), NOISE), core_points(space, radius, least)
    if not is_core.any():
        return labels
    if is_core.all():
        return linked_groups(space, radius)
    core = space.subset(np.flatnonzero(is_core))
    labels[is_core] = groups = linked_groups(core, radius)
    nearest, lengths = core.neighbours(1, space.subset(np.flatnonzero(~is_core)))
    labels[~is_core] = np.where(lengths[:, 0] <= radius, groups[nearest[:, 0]], NOISE)
    return labels


def core_points(space: Space, radius: float, least: int) -> Bools:
    """Which elements have a weight of at least `least` within the radius, their own included."""
    if on_tree(space):
        return ball_sums(space, space.weights[:, None].astype(np.float64), radius, enough=least)[:, 0] >= least
    return (ranked_lengths(space, least) <= radius) & (least <= int(space.weights.sum()))


def linked_groups(space: Space, radius: float) -> Ints:
    """The groups that steps no longer than the radius connect. Raising all lengths to it spares most of the search."""
    if len(space) == 1:
        return np.zeros(1, np.int64)
    floor = min(radius, LONGEST) if isinstance(space, VectorSpace) else radius
    return cut_above(space.reachability_tree(np.full(len(space), floor)), radius)


def cut_above(tree: Tree, radius: float) -> Ints:
    """The labels left by removing the edges longer than the radius."""
    return tree.cut(1 + int(np.count_nonzero(tree.lengths > radius)))
