"""The most stable clusters of a reachability tree (Campello, Moulavi and Sander 2013), in linear time.

Edges of equal length are removed together, so there is no tie to break. Nodes 0 to n - 1 of the hierarchy are the
elements, and node n + e is the merge at edge e.
"""

from typing import NamedTuple

import numpy as np

from mathilda.cluster.arrays import Floats, Ints
from mathilda.cluster.density.ranks import ranked_lengths
from mathilda.cluster.forest import find_root
from mathilda.cluster.gaps import GAP_FACTOR
from mathilda.cluster.kernels import inline, run
from mathilda.cluster.method import NOISE
from mathilda.cluster.spaces.base import Space

_WHOLE = 0  # the cluster of all the elements
_WHOLE_HANDICAP = 0.2
_COPIES_PART_AT = 2 / 3  # of the shortest edge


class _Hierarchy(NamedTuple):
    parents: Ints
    masses: Ints
    levels: Floats  # the density, as a reciprocal length, above which a node falls apart


class _Clusters(NamedTuple):
    """Each comes after its parent."""

    parents: Ints
    births: Floats
    stabilities: Floats


def stable_labels(space: Space, least_size: int, least_points: int) -> Ints:
    """HDBSCAN's labels.

    The whole is the one cluster if it is five times as stable as its parts; its noise is then what leaves it at three
    times the length by which nine tenths are left. Copies, whose density has no bound, part just below the shortest
    edge.
    """
    size = len(space)
    if least_size > space.weights.sum():
        return np.full(size, NOISE)
    core = ranked_lengths(space, least_points)
    tree = space.reachability_tree(core)
    shortest = _COPIES_PART_AT * tree.lengths.min(where=tree.lengths > 0, initial=tree.lengths[-1] or 1.0)
    levels = shortest / np.maximum(np.concatenate([core, tree.lengths]), shortest)
    nodes = _Hierarchy(np.arange(2 * size - 1), np.append(space.weights, np.zeros(size - 1, np.int64)), levels)
    ends = np.ascontiguousarray(tree.first), np.ascontiguousarray(tree.second)
    run(_merge, 8 * size, *ends, np.arange(2 * size - 1), nodes)
    splits = np.zeros(2 * size - 1, np.int64)
    run(_count_splits, 4 * size, nodes, least_size, splits)
    clusters = _Clusters(np.zeros(2 * size, np.int64), np.zeros(2 * size), np.zeros(2 * size))
    owners, exits = np.full(2 * size - 1, _WHOLE), np.full(2 * size - 1, np.inf)
    count = run(_condense, 8 * size, nodes, least_size, splits, clusters, owners, exits)
    chosen = np.full(count, NOISE)
    run(_choose, 4 * count, clusters, np.zeros(count), chosen)
    if chosen[_WHOLE] == NOISE:
        return chosen[owners[:size]]
    exits = np.minimum(exits[:size], levels[:size])
    usual = np.quantile(exits, 0.1, weights=space.weights, method="inverted_cdf")
    return np.where(GAP_FACTOR * exits < usual, NOISE, _WHOLE)


@inline
def _merge(first: Ints, second: Ints, sets: Ints, nodes: _Hierarchy) -> None:
    for edge in range(len(first)):
        node, a, b = len(first) + 1 + edge, find_root(sets, first[edge]), find_root(sets, second[edge])
        sets[a] = sets[b] = nodes.parents[a] = nodes.parents[b] = node
        nodes.masses[node] = nodes.masses[a] + nodes.masses[b]


@inline
def _count_splits(nodes: _Hierarchy, least_size: int, splits: Ints) -> None:
    """Hang each node from the top of the merges at its parent's level, and count the large parts of each top."""
    parents, masses, levels = nodes
    for node in range(len(parents) - 2, -1, -1):
        parent = parents[node]
        if levels[parents[parent]] == levels[parent]:
            parent = parents[node] = parents[parent]
        splits[parent] += levels[node] > levels[parent] and masses[node] >= least_size


@inline
def _condense(
    nodes: _Hierarchy, least_size: int, splits: Ints, clusters: _Clusters, owners: Ints, exits: Floats
) -> int:
    """Find the last cluster that holds each node and the level at which it drops out, and count the clusters."""
    parents, masses, levels = nodes
    count, size = 1, (len(parents) + 1) // 2
    for node in range(len(parents) - 2, -1, -1):
        parent = parents[node]
        owner, level = owners[parent], levels[parent]
        owners[node], exits[node] = owner, exits[parent]
        if exits[node] < np.inf or (node >= size and levels[node] == level):
            continue
        is_large = levels[node] > level and masses[node] >= least_size
        if not is_large or splits[parent] > 1:
            clusters.stabilities[owner] += masses[node] * (level - clusters.births[owner])
        if not is_large:
            exits[node] = level
            continue
        if splits[parent] > 1:
            clusters.parents[count], clusters.births[count] = owner, level
            owner = owners[node] = count
            count += 1
        if node < size:
            clusters.stabilities[owner] += masses[node] * (levels[node] - clusters.births[owner])
    return count


@inline
def _choose(clusters: _Clusters, below: Floats, chosen: Ints) -> None:
    """Give each cluster the highest one, at or above it, that is at least as stable as the best choice below."""
    for cluster in range(len(chosen) - 1, _WHOLE, -1):
        if clusters.stabilities[cluster] >= below[cluster]:
            chosen[cluster] = cluster
        below[clusters.parents[cluster]] += max(clusters.stabilities[cluster], below[cluster])
    if _WHOLE_HANDICAP * clusters.stabilities[_WHOLE] >= below[_WHOLE]:
        chosen[_WHOLE] = _WHOLE
    for cluster in range(len(chosen)):
        if chosen[clusters.parents[cluster]] != NOISE:
            chosen[cluster] = chosen[clusters.parents[cluster]]
