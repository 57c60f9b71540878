"""Growing clusters from the peaks of density down, and never across a valley."""

import heapq
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mathilda.cluster.arrays import Ints
from mathilda.cluster.choice.groups import Border, groups_of
from mathilda.cluster.choice.terrain import Links, Terrain
from mathilda.cluster.choice.valleys import LEAST_WIDTH, evidence
from mathilda.cluster.forest import Merges, Tree, components

_DENSITY_WEIGHT, _SIZE_WEIGHT = 3.0, 0.7
_REGROWTH = 1.25  # a valley is tested again once a side has grown by this factor, and at the end
_NEAR_MISS = 0.75


@dataclass(frozen=True)
class Valleys(Merges):
    """Merges along a spanning tree of the elements, with those that cross the clearest valleys last."""

    count: int  # of the clusters that valleys part
    near_misses: int  # merges across what more data might show to be a valley


def merge_peaks(terrain: Terrain) -> Valleys:
    """Merge the slopes of neighbouring peaks, densest and widest border first, unless a valley parts them.

    This is the scheme of Chazal, Guibas, Oudot and Skraba (2013), with a test in place of their threshold. Ties go to
    the earlier peaks. There are about n / 5 merges, each linear in the size of its groups.
    """
    merger = _Merger(terrain, terrain.links)
    accepted = sorted(merger.merge_within_valleys())
    count, near_misses = len(merger.groups), sum(sign > _NEAR_MISS for sign, _, _ in accepted)
    return Valleys(*merger.tree([link for _, _, link in accepted] + merger.merge_the_rest()), count, near_misses)


def merge_evenly(terrain: Terrain) -> Merges:
    """Merge the same slopes over the wide links with no test, small groups first, for data with too few valleys."""
    merger = _Merger(terrain, terrain.wide_links)
    return Merges(*merger.tree(merger.merge_the_rest()))


def merge_smallest(tree: Tree) -> Merges:
    """Merge the smallest group along its shortest edge of the spanning tree, again and again, in time n log^2 n.

    This is Genie (Gagolewski, Bartoszuk and Cena 2016) with no tolerance of inequality. Ties go to the earlier group.
    """
    ends = list(zip(tree.first.tolist(), tree.second.tolist()))
    owners = list(range(len(ends) + 1))
    members = [[element] for element in owners]
    exits: list[list[int]] = [[] for _ in owners]
    for edge, pair in enumerate(ends):
        for end in pair:
            exits[end].append(edge)
    queue, order = [(1, group) for group in owners], list[int]()
    while len(order) < len(ends):
        size, lost = heapq.heappop(queue)
        if size == len(members[lost]):
            edge, *others = sorted(edge for edge in exits[lost] if owners[ends[edge][0]] != owners[ends[edge][1]])
            (kept,) = {owners[end] for end in ends[edge]} - {lost}
            for element in members[lost]:
                owners[element] = kept
            members[kept] += members[lost]
            exits[kept] += others
            heapq.heappush(queue, (len(members[kept]), kept))
            order.append(edge)
    return Merges(tree.first[order], tree.second[order])


class _Order(NamedTuple):
    """How much a sparse crossing and a large group put off a merge, beside a narrow border."""

    level: float
    size: float
    least_width: float


class _Merger:
    """Groups, the borders between them, and a queue of those borders. A union keeps the number of its larger part."""

    def __init__(self, terrain: Terrain, links: Links) -> None:
        starts, ends, steps = terrain.uphill()
        slopes = components(len(terrain), starts, ends)
        self.uphill, self.links = (starts, ends), links
        self.groups = dict(enumerate(groups_of(terrain, slopes, np.bincount(starts, steps, len(terrain)))))
        self.borders = _borders(terrain, links, slopes)
        self.order = _Order(_DENSITY_WEIGHT * terrain.dimension(terrain.growths.mean()), _SIZE_WEIGHT, 0.0)
        self.queue: list[tuple[float, int, int]] = []

    def merge_within_valleys(self) -> list[tuple[float, int, int]]:
        """Merge until valleys part all neighbours. Gives each merge's evidence, smaller size and link."""
        accepted: list[tuple[float, int, int]] = []
        tested: dict[tuple[int, int], tuple[int, int]] = {}
        while pairs := [pair for pair in self._pairs() if tested.get(pair) != self._sizes(*pair)]:
            for pair in pairs:
                tested.pop(pair, None)
                self._enqueue(*pair)
            while waiting := self._next_pair():
                (a, b), sizes, former = waiting, self._sizes(*waiting), tested.get(waiting, (0, 0))
                if sizes[0] < _REGROWTH * former[0] and sizes[1] < _REGROWTH * former[1]:
                    continue
                if (sign := evidence(self.groups[a], self.groups[b], self.borders[a][b])) < 1:
                    accepted.append((sign, min(sizes), self._merge(a, b)))
                else:
                    tested[waiting] = sizes
        return accepted

    def merge_the_rest(self) -> list[int]:
        """Merge across the valleys too, small groups and slight valleys first. Gives each merge's link."""
        self.order = _Order(2.0, 3.0, LEAST_WIDTH)
        for pair in self._pairs():
            self._enqueue(*pair)
        return [self._merge(*pair) for pair in iter(self._next_pair, None)]

    def tree(self, links: list[int]) -> tuple[Ints, Ints]:
        """The ends of the steps uphill, and then of these links."""
        return np.append(self.uphill[0], self.links.first[links]), np.append(self.uphill[1], self.links.second[links])

    def _pairs(self) -> list[tuple[int, int]]:
        return [(a, b) for a in self.groups for b in self.borders[a] if a < b]

    def _sizes(self, a: int, b: int) -> tuple[int, int]:
        return len(self.groups[a].members), len(self.groups[b].members)

    def _delay(self, a: int, b: int) -> float:
        border, fewest, order = self.borders[a][b], min(self._sizes(a, b)), self.order
        return order.level * border.level + order.size * math.log(fewest) - math.log(border.width + order.least_width)

    def _enqueue(self, a: int, b: int) -> None:
        heapq.heappush(self.queue, (self._delay(a, b), min(a, b), max(a, b)))

    def _next_pair(self) -> tuple[int, int] | None:
        """Growth only delays a border, so one that is out of date is put back when it comes up."""
        while self.queue:
            delay, a, b = heapq.heappop(self.queue)
            if a in self.groups and b in self.groups:
                if self._delay(a, b) <= delay:
                    return a, b
                self._enqueue(a, b)
        return None

    def _merge(self, a: int, b: int) -> int:
        kept, lost = (a, b) if len(self.groups[a]) >= len(self.groups[b]) else (b, a)
        border = self.borders[kept].pop(lost)
        del self.borders[lost][kept]
        self.groups[kept] = self.groups[kept].merged(self.groups.pop(lost), border)
        for other, joined in self.borders[lost].items():
            del self.borders[other][lost]
            if former := self.borders[kept].get(other):
                densest = former if former.level <= joined.level else joined
                joined = Border(former.width + joined.width, min(former.gap, joined.gap), densest.level, densest.link)
            self.borders[kept][other] = self.borders[other][kept] = joined
            self._enqueue(kept, other)
        return border.link


def _borders(terrain: Terrain, graph: Links, slopes: Ints) -> list[dict[int, Border]]:
    """For each slope, its border with each neighbour. A crossing is as sparse as its ends, or as its length says."""
    first, second, lengths, strengths = graph
    count = int(slopes.max()) + 1
    borders: list[dict[int, Border]] = [{} for _ in range(count)]
    pairs = np.minimum(slopes[first], slopes[second]) * count + np.maximum(slopes[first], slopes[second])
    stretches = np.log(np.maximum(lengths / np.maximum(terrain.radii[first], terrain.radii[second]), 1))
    levels = np.maximum(terrain.levels[first], terrain.levels[second]) + stretches
    links = np.flatnonzero(slopes[first] != slopes[second])
    links = links[np.lexsort((lengths[links], levels[links], pairs[links]))]
    starts = np.flatnonzero(np.diff(pairs[links], prepend=-1))
    widths, gaps = np.add.reduceat(strengths[links], starts), np.minimum.reduceat(lengths[links], starts)
    densest = links[starts]
    columns = widths.tolist(), gaps.tolist(), levels[densest].tolist(), densest.tolist()
    for pair, border in zip(pairs[densest].tolist(), map(Border, *columns)):
        a, b = divmod(pair, count)
        borders[a][b] = borders[b][a] = border
    return borders
