"""The elements that are clustered on behalf of all, and the valleys among them."""

from dataclasses import dataclass

import numpy as np

from mathilda.cluster.arrays import Bools, Ints
from mathilda.cluster.choice.merging import Valleys, merge_peaks
from mathilda.cluster.choice.terrain import LINKED_NEIGHBOURS, Terrain
from mathilda.cluster.method import Mode, Request
from mathilda.cluster.spaces.base import Space
from mathilda.cluster.spaces.vectors import VectorSpace

_SAMPLED, _SAMPLED_UNDER_A_FUNCTION = 5000, 500
_EFFORTS = {"Speed": 0.4, None: 1, "Quality": 4}
_GROWTH, _MOST_GROWTH = 3, 9
_ENOUGH_PER_CLUSTER = 150
_UNCOVERED = 4  # in radii of the nearest sampled neighbourhoods


@dataclass(frozen=True)
class Survey:
    """The terrain of a sample, the merges in it, and for each element the sampled one that it follows."""

    terrain: Terrain
    merges: Valleys
    leaders: Ints


def survey(space: Space, request: Request) -> Survey:
    """Find the valleys in a random sample, and in a larger one if its clusters are too thinly sampled to trust.

    The sample is drawn in canonical order. All the data are used if they are no more than twice its size.
    """
    size = int((_SAMPLED if space.metric else _SAMPLED_UNDER_A_FUNCTION) * _EFFORTS[request.goal])
    may_grow = isinstance(space, VectorSpace) and space.on_tree and request.goal != "Speed"
    most = size * (_MOST_GROWTH if may_grow else 1)
    size = first_size = max(size, 4 * request.count.n if request.count.mode is Mode.EXACTLY else 0)
    order, rng = space.canonical_order(), request.random()
    while len(space) > 2 * size:
        members = order[np.sort(rng.choice(len(space), size, replace=False))]
        terrain = Terrain(space.subset(members))
        merges = merge_peaks(terrain)
        is_crowded = _ENOUGH_PER_CLUSTER * (merges.count + merges.near_misses) > size
        if size >= most or not (is_crowded or (merges.count == 1 and size == first_size)):
            return _extend(space, order, members, terrain, merges)
        size *= _GROWTH
    terrain = Terrain(space.subset(order))
    return Survey(terrain, merge_peaks(terrain), np.argsort(order))


def _extend(space: Space, order: Ints, members: Ints, terrain: Terrain, merges: Valleys) -> Survey:
    """Give each element its nearest sampled one, after adding to the sample any distant groups that it missed."""
    nearest, lengths = terrain.space.neighbours(1, space)
    leaders, lengths = nearest[:, 0], lengths[:, 0]
    usual = np.median(terrain.radii[terrain.neighbours], axis=1)
    exposure = np.maximum(lengths / terrain.unit, terrain.radii[leaders]) / usual[leaders]
    exposed = order[(exposure > _UNCOVERED)[order]]
    exposed = exposed[np.argsort(-exposure[exposed], kind="stable")[: len(members)]]
    if len(exposed):
        extent = terrain.space.subset(slice(1)).lengths(terrain.space).max()
        missed = np.setdiff1d(exposed[_is_cut_off(space, exposed) | (lengths[exposed] > extent)], members, True)
        if len(missed):
            members = np.append(members, missed)
            terrain = Terrain(space.subset(members))
            merges, moved = merge_peaks(terrain), np.flatnonzero(exposure > _UNCOVERED)
            leaders[moved] = terrain.space.neighbours(1, space.subset(moved))[0][:, 0]
    leaders[members] = np.arange(len(members))
    return Survey(terrain, merges, leaders)


def _is_cut_off(space: Space, members: Ints) -> Bools:
    """Which of the members have no chain of near neighbours, in all the data, that leads out of them."""
    if len(members) <= LINKED_NEIGHBOURS:
        return np.zeros(len(members), np.bool_)
    neighbours = space.neighbours(LINKED_NEIGHBOURS + 1, space.subset(members))[0]
    leads_out = np.ones(len(space), np.bool_)
    leads_out[members] = False
    while (reached := ~leads_out[members] & leads_out[neighbours].any(axis=1)).any():
        leads_out[members[reached]] = True
    return ~leads_out[members]
