"""Groups of merged elements, and the borders between them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mathilda.cluster.arrays import Floats, Ints, Numbers
from mathilda.cluster.choice.terrain import DENSITY_NEIGHBOURS, Terrain

_CORE_SHARE = 0.1


class Border(NamedTuple):
    """The links between two groups, summed up."""

    width: float  # their total strength
    gap: float  # the shortest
    level: float  # of the densest crossing
    link: int  # that crossing


@dataclass
class Group:
    """Elements that have been merged. The fields cost nothing to keep up; the rest is worked out on need."""

    terrain: Terrain
    members: Ints
    mass: float
    near_levels: float  # summed by mass
    growth: float  # summed over the members
    first_growth: float  # likewise
    longest_step: float  # of those that hold it together
    width: float = 0.0  # of the widest border that was merged away inside it

    def __len__(self) -> int:
        return len(self.members)

    def merged(self, other: "Group", border: Border) -> "Group":
        """The union of two groups."""
        return Group(
            self.terrain,
            np.concatenate([self.members, other.members]),
            self.mass + other.mass,
            self.near_levels + other.near_levels,
            self.growth + other.growth,
            self.first_growth + other.first_growth,
            max(self.longest_step, other.longest_step, border.gap),
            max(self.width, other.width, border.width),
        )

    def around(self, point: Floats) -> Floats:
        """The offsets from a point of the members nearest to it."""
        offsets: Floats = self.offsets + (self.mean - point)
        if len(self) <= DENSITY_NEIGHBOURS:
            return offsets
        return offsets[
            np.argpartition(np.einsum("ij,ij->i", offsets, offsets), DENSITY_NEIGHBOURS)[:DENSITY_NEIGHBOURS]
        ]

    @cached_property
    def masses(self) -> Floats:
        return self.terrain.masses[self.members]

    @cached_property
    def mean(self) -> Floats:
        return self.masses @ self.terrain.points.take(self.members, axis=0) / self.mass

    @cached_property
    def offsets(self) -> Floats:
        return self.terrain.points.take(self.members, axis=0) - self.mean

    @cached_property
    def radius(self) -> float:
        """The root mean square offset, but no less than half the longest step, which a chart may have shrunk."""
        return max(math.sqrt(np.vdot(self.offsets, self.offsets) / len(self)), self.longest_step / 2)

    @property
    def near_level(self) -> float:
        return self.near_levels / self.mass

    @cached_property
    def core_level(self) -> float:
        rank = int(_CORE_SHARE * len(self))
        return float(np.partition(self.terrain.levels[self.members], rank)[rank])

    @cached_property
    def roundness(self) -> float:
        """The correlation of sparseness with length from the mean: near 1 for a cloud, near 0 for a band or a curve."""
        squares = np.einsum("ij,ij->i", self.offsets, self.offsets) + self.terrain.remainders[self.members]
        lengths, levels = np.sqrt(squares), self.terrain.levels[self.members]
        lengths, levels = lengths - lengths.sum() / len(self), levels - levels.sum() / len(self)
        return float(lengths @ levels / (math.sqrt((lengths @ lengths) * (levels @ levels)) or 1.0))


def groups_of(terrain: Terrain, labels: Ints, steps: Numbers | None = None) -> list[Group]:
    """A group for each label, given the length of the step that holds each element in it."""
    sizes = np.bincount(labels)
    members, longest = np.split(np.argsort(labels, kind="stable"), np.cumsum(sizes)[:-1]), np.zeros(len(sizes))
    np.maximum.at(longest, labels, 0 if steps is None else steps)
    summed = terrain.masses, terrain.masses * terrain.near_levels, terrain.growths, terrain.first_growths
    sums = [np.bincount(labels, values).tolist() for values in summed]
    return [Group(terrain, *fields) for fields in zip(members, *sums, longest.tolist())]
