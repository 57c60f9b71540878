"""The minimum spanning tree of indexed points."""

import numpy as np

from mathilda.cluster.arrays import Bools, Floats, Ints
from mathilda.cluster.forest import Edges, join, number_sets
from mathilda.cluster.formulas import spatial_key
from mathilda.cluster.kernels import kernel, run, run_chunks
from mathilda.cluster.search.index import Index, Shortlists, empty_shortlists

_LOOK_BACK = 16
_LARGE_GROUP, _POINTS_PER_SCOUT = 1000, 200


def boruvka(index: Index, core: Floats) -> Edges:
    """The tree's edges in no order, with keys raised to the core keys of both ends.

    In each of at most log n rounds, every component but the largest takes its lightest way out (Boruvka 1926). A
    point searches again only when its shortlist is used up and it might yet beat its component's best edge; in large
    components a few scouts go first, to bound that edge. Equal keys are settled by the index's order.
    """
    size, core = len(core), core[index.order]
    groups, found = _first_links(index, core)
    sizes, edges = np.bincount(groups), [found]
    lists, spent = empty_shortlists(size, index.shortlist_width), np.empty(size, np.bool_)
    lists.keys[:] = core[:, None]
    scouts = np.zeros(size, np.bool_)
    scouts[::_POINTS_PER_SCOUT] = True
    while len(sizes) > 1:
        largest = sizes.argmax()
        first, second, keys = best = np.empty_like(sizes), np.empty_like(sizes), np.full(len(sizes), np.inf)
        keys[largest] = -np.inf
        run(_take_best, size, groups, lists, best, spent)
        for wanted in (scouts, spent) if size > _LARGE_GROUP * len(sizes) else (spent,):
            index.search_outside(groups, core, keys, spent & wanted, lists)
            run(_take_best, size, groups, lists, best, spent)
        first[largest] = second[largest] = 0
        merged, useful = join(len(sizes), groups[first], groups[second])
        edges.append((first[useful], second[useful], keys[useful]))
        groups, sizes = merged[groups], np.bincount(merged, sizes).astype(np.int64)
    first, second, keys = map(np.concatenate, zip(*edges))
    return index.order[first], index.order[second], keys


def _first_links(index: Index, core: Floats) -> tuple[Ints, Edges]:
    """Components that need no search: no edge at a point is lighter than its core key, so one as light will do."""
    size, dimension = index.points.shape
    parents = np.arange(size)
    if core.any():
        run_chunks(_link_back, size, size * dimension * 4, index.formula, index.points, core, parents)
    linked = np.flatnonzero(parents != np.arange(size))
    edges = linked, parents[linked], core[linked]
    run(number_sets, size, parents)
    return parents, edges


@kernel
def _link_back(start: int, stop: int, formula: int, points: Floats, core: Floats, parents: Ints) -> None:
    for point in range(start, stop):
        for other in range(point - 1, max(point - _LOOK_BACK, -1), -1):
            if core[other] <= core[point] and spatial_key(formula, points, point, points, other) <= core[point]:
                parents[point] = other
                break


@kernel
def _take_best(groups: Ints, lists: Shortlists, best: Edges, spent: Bools) -> None:
    """Improve each group's best edge from the shortlists, and mark those that hold no point of another group."""
    first, second, keys = best
    for point in range(len(groups)):
        group, spent[point] = groups[point], True
        for place in range(lists.keys.shape[1]):
            other = lists.members[point, place]
            if other >= 0 and groups[other] != group:
                spent[point] = False
                if lists.keys[point, place] < keys[group]:
                    first[group], second[group], keys[group] = point, other, lists.keys[point, place]
                break
