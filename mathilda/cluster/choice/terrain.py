"""The density around each element and the links between neighbours: all that the search for valleys looks at."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mathilda.cluster.arrays import Floats, Ints
from mathilda.cluster.choice.chart import chart, has_coordinates, remainders
from mathilda.cluster.forest import components
from mathilda.cluster.spaces.base import Space

DENSITY_NEIGHBOURS, LINKED_NEIGHBOURS, UPHILL_NEIGHBOURS = 32, 10, 3
LEAST_JUMP, SURPRISE = 1.5, 10.0  # that make a gap: a ratio of lengths, and minus the logarithm of its chance
_LONGEST_STEP = 3.01  # in lengths from the step's end to its own nearest neighbour
_SHORTEST = 1e-12  # of the median length to the last neighbour: distinct elements may be at distance 0
_FAINT = 50  # beyond this exponent a strength falls slowly, so that it stays a positive double


class Links(NamedTuple):
    """The edges of a connected graph. A strength is near 1 for a link as short as those around it, and falls to 0."""

    first: Ints
    second: Ints
    lengths: Floats
    strengths: Floats


class Terrain:
    """Two or more distinct elements, surveyed at the cost of finding their nearest neighbours."""

    def __init__(self, space: Space) -> None:
        self.space, root = space, math.sqrt(len(space))
        self.masses: Floats = space.weights / space.weights.min()
        self.neighbours, lengths = space.neighbours(min(DENSITY_NEIGHBOURS, int(2 * root)))
        self.unit = 1.0 if has_coordinates(space) else float(space.tree.lengths[-1]) or 1.0  # squares stay doubles
        lengths = lengths / self.unit
        self._shortest = float(_SHORTEST * np.median(lengths[:, -1])) or float(_SHORTEST * lengths.max()) or 1e-100
        self.lengths: Floats = np.maximum(lengths, self._shortest)
        self.degree = min(LINKED_NEIGHBOURS, int(root) + 1, lengths.shape[1])
        self.radii: Floats = self.lengths.mean(axis=1)
        self.near_radii: Floats = self.lengths[:, : self.degree].mean(axis=1)
        self.spacing = float(np.median(self.lengths[:, 0]))

    def __len__(self) -> int:
        return len(self.space)

    @cached_property
    def points(self) -> Floats:
        """Coordinates, in a unit that makes the lengths between neighbours right on the whole."""
        points = chart(self.space, np.argsort(self.radii, kind="stable")) / self.unit
        charted = np.linalg.norm(points - points[self.neighbours[:, -1]], axis=1).sum()
        is_whole = points.shape[1] == getattr(self.space, "dimension", 0)
        return points * (self.lengths[:, -1].sum() / charted) if is_whole and charted else points

    @cached_property
    def remainders(self) -> Floats:
        """The squared length of what `points` leave out."""
        return remainders(self.space, self.points)

    @cached_property
    def growths(self) -> Floats:
        """For each element, an estimate of 1 / dimension from how its neighbours recede (Levina and Bickel 2004)."""
        return _growths(self.lengths[:, : self.degree])

    @cached_property
    def first_growths(self) -> Floats:
        """The same from the very nearest neighbours, which even a tiny cluster holds."""
        return _growths(self.lengths[:, :UPHILL_NEIGHBOURS])

    def dimension(self, growth: float) -> float:
        """The dimension of elements with this mean growth."""
        return 1 / max(growth, 1 / self.points.shape[1])

    @cached_property
    def levels(self) -> Floats:
        """The logarithm of the spacing about each element: low where the data are dense, or have many copies."""
        masses = np.column_stack([self.masses, self.masses[self.neighbours]])
        counted = np.cumsum(masses, axis=1) - masses < DENSITY_NEIGHBOURS
        copies = masses.sum(axis=1, where=counted) / counted.sum(axis=1)
        return np.log(self.radii) - np.log(copies) / self.dimension(self.growths.mean())

    @cached_property
    def near_levels(self) -> Floats:
        """The same from the linked neighbours alone: noisier, but able to show a narrow valley."""
        return self.levels + np.log(self.near_radii / self.radii)

    @cached_property
    def links(self) -> Links:
        """Links to the nearest neighbours alone, which show narrow valleys."""
        return self._links(self.degree, self.near_radii)

    @cached_property
    def wide_links(self) -> Links:
        """Links to all the neighbours, too many for chance to leave a seam among them."""
        return self._links(self.neighbours.shape[1], self.radii)

    def _links(self, degree: int, scales: Floats) -> Links:
        """Links to so many neighbours, and the spanning tree's edges between the parts that those leave."""
        first = np.repeat(np.arange(len(self)), degree)
        second, lengths = self.neighbours[:, :degree].ravel(), self.lengths[:, :degree].ravel()
        if (parts := components(len(self), first, second)).any():
            tree = self.space.tree
            bridges = parts[tree.first] != parts[tree.second]
            first, second = np.append(first, tree.first[bridges]), np.append(second, tree.second[bridges])
            lengths = np.append(lengths, np.maximum(tree.lengths[bridges] / self.unit, self._shortest))
        exponents = np.minimum(lengths / scales[first], 1e100) * np.minimum(lengths / scales[second], 1e100)
        return Links(first, second, lengths, np.exp(-np.minimum(exponents, _FAINT + np.log1p(exponents))))

    @cached_property
    def chasm(self) -> float:
        """A length that parts the spanning tree's edges into a short majority and far longer ones, or else infinity.

        The log ratio of the j-th longest volume to the next, times j, is at worst exponential (Renyi 1953). The
        shortest edge is taken off first, so that the steps between whole numbers are no jumps. Most of the parts must
        hold several elements, or else the long edges are those of one sparse cluster.
        """
        edges = np.maximum(self.space.tree.lengths / self.unit, self._shortest)
        middle = (len(edges) - 1) // 2
        shorter, longer = edges[middle:-1], edges[middle + 1 :]
        jumps = np.maximum((longer - edges[0]) / shorter, 1)
        cuts, limits = np.arange(len(jumps), 0, -1), longer * (1 - 1e-9)
        surprises = cuts * np.log(jumps) * min(self.dimension(self.first_growths.mean()), 2)
        loners = len(self) - np.searchsorted(np.sort(self.lengths[:, 0]), limits)
        return float(limits[(jumps > LEAST_JUMP) & (surprises > SURPRISE) & (2 * loners < cuts)].min(initial=np.inf))

    def ends(self, link: int) -> tuple[int, int]:
        """The two elements that a link joins."""
        return self.links.first.item(link), self.links.second.item(link)

    def uphill(self) -> tuple[Ints, Ints, Floats]:
        """Steps, shortest first, from elements to a denser one close by. Of equal densities, the earlier is denser."""
        ranks = np.argsort(np.argsort(self.levels, kind="stable"))
        near, lengths = self.neighbours[:, :UPHILL_NEIGHBOURS], self.lengths[:, :UPHILL_NEIGHBOURS]
        allowed = (ranks[near] < ranks[:, None]) & (
            lengths < np.minimum(_LONGEST_STEP * self.lengths[near, 0], self.chasm)
        )
        starts = np.flatnonzero(allowed.any(axis=1))
        places = allowed[starts].argmax(axis=1)
        order = np.argsort(lengths[starts, places], kind="stable")
        return starts[order], near[starts, places][order], lengths[starts, places][order]


def _growths(lengths: Floats) -> Floats:
    return np.log(lengths[:, -1:] / lengths).sum(axis=1) / max(lengths.shape[1] - 1, 1)
