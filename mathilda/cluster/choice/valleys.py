"""The evidence that a valley lies between two neighbouring groups of elements.

A valley can show in four ways. Each is scored in units of what chance seldom reaches, so 1 or more is a valley.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mathilda.cluster.arrays import Floats, Ints
from mathilda.cluster.choice.terrain import Terrain

LEAST_WIDTH = 0.1  # of a border: narrower ones are no surer
_FAR = 4.0  # in radii of the wider group
_LEAST_GAP, _GAP_SURPRISE = 1.5, 10.0  # in longest steps within the groups; minus the logarithm of a chance
_NECK_SURPRISE = 17.0
_FEWEST_FOR_DENSITY = 12
_CORE_SHARE = 0.1
_DEPTH, _DEPTH_NOISE = 1.1, 3.0  # the logarithm of a ratio of densities, and what n elements add to it, times root n
_DIP_SCORE, _NECK_SUPPORT = 3.0, 0.3
_ROUND, _CLOUD_BONUS = 0.8, 2.0
_BANDWIDTHS = np.array([0.072, 0.144])  # in lengths between the two means
_BINS = 24  # between the two means, and as many again on each side
_SQUARED_OFFSETS = np.square(np.subtract.outer(np.arange(3 * _BINS), np.arange(3 * _BINS)) / _BINS)


class Border(NamedTuple):
    """The links between two groups, summed up."""

    width: float  # their total strength
    gap: float  # the shortest
    level: float  # of the densest crossing
    link: int  # that crossing


@dataclass
class Group:
    """Elements that have been merged."""

    terrain: Terrain
    members: Ints
    growth: float  # summed over the members
    longest_step: float  # of those that hold it together
    width: float = 0.0  # of the widest border that was merged away inside it

    def __len__(self) -> int:
        return len(self.members)

    def merged(self, other: "Group", border: Border) -> "Group":
        """The union of two groups."""
        members, growth = np.concatenate([self.members, other.members]), self.growth + other.growth
        longest_step = max(self.longest_step, other.longest_step, border.gap)
        return Group(self.terrain, members, growth, longest_step, max(self.width, other.width, border.width))

    @cached_property
    def masses(self) -> Floats:
        return self.terrain.masses[self.members]

    @cached_property
    def mean(self) -> Floats:
        mean: Floats = self.masses @ self.terrain.points.take(self.members, axis=0) / self.masses.sum()
        return mean

    @cached_property
    def offsets(self) -> Floats:
        return self.terrain.points.take(self.members, axis=0) - self.mean

    @cached_property
    def radius(self) -> float:
        """The root mean square offset, but no less than half the longest step, which a chart may have shrunk."""
        return max(math.sqrt(np.vdot(self.offsets, self.offsets) / len(self)), self.longest_step / 2)

    @cached_property
    def core_level(self) -> float:
        rank = int(_CORE_SHARE * len(self))
        return float(np.partition(self.terrain.levels[self.members], rank)[rank])

    @cached_property
    def roundness(self) -> float:
        """The correlation of sparseness with length from the mean: near 1 for a cloud, near 0 for a band or a curve."""
        lengths, levels = np.sqrt(np.einsum("ij,ij->i", self.offsets, self.offsets)), self.terrain.levels[self.members]
        lengths, levels = lengths - lengths.sum() / len(self), levels - levels.sum() / len(self)
        return float(lengths @ levels / (math.sqrt((lengths @ lengths) * (levels @ levels)) or 1.0))


def are_round(terrain: Terrain, labels: Ints) -> bool:
    """Whether most of the clusters thin out from their middle, as normal clouds do."""
    groups = [Group(terrain, members, 0.0, 0.0) for members in members_of(labels)]
    return bool(np.median([group.roundness for group in groups]) >= _ROUND)


def members_of(labels: Ints) -> list[Ints]:
    """The elements of each cluster."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def evidence(a: Group, b: Group, border: Border) -> float:
    """The strongest sign of a valley between two groups, in time linear in their size."""
    dimension = a.terrain.dimension((a.growth + b.growth) / (len(a) + len(b)))
    neck = _neck(a, b, border, dimension)
    sign = max(_gap(a, b, border, dimension), neck)
    fewest = min(a.masses.sum(), b.masses.sum())
    if sign >= 1 or fewest < _FEWEST_FOR_DENSITY:
        return sign if sign >= 1 else sign * fewest / _FEWEST_FOR_DENSITY
    depth = dimension * (border.level - max(a.core_level, b.core_level))
    sign = max(sign, depth / (_DEPTH + _DEPTH_NOISE / math.sqrt(fewest)))
    roundness = min(a.roundness, b.roundness)
    support = depth + roundness + _NECK_SUPPORT * neck  # the halves of a bent shape also dip, but are no clouds
    if sign >= 1 or support <= max(sign, 0.5):
        return sign
    return max(sign, min(support, (_dip(a, b) + _CLOUD_BONUS * (roundness - _ROUND)) / _DIP_SCORE))


def _gap(a: Group, b: Group, border: Border, dimension: float) -> float:
    """Empty space, far wider than the groups or too wide to be one of their steps.

    In a Poisson process the volumes that steps span are exponential, so m of them are all under 1 / c of another with
    chance m! c! / (m + c)!.
    """
    longest_step = max(a.longest_step, b.longest_step)
    if border.gap <= _LEAST_GAP * longest_step:
        return 0.0
    if border.gap > _FAR * max(a.radius, b.radius):
        return 1.0
    steps = 2 * min(len(a), len(b)) - 2
    volume = math.exp(min(dimension * math.log(border.gap / (longest_step or border.gap)), 25))
    return (math.lgamma(steps + volume + 1) - math.lgamma(steps + 1) - math.lgamma(volume + 1)) / _GAP_SURPRISE


def _neck(a: Group, b: Group, border: Border, dimension: float) -> float:
    """A border much narrower than either group, by the likelihood ratio of a gamma law. A line has no width."""
    expected, found = min(a.width, b.width), border.width + LEAST_WIDTH
    if found >= expected:
        return 0.0
    return (expected * math.log(expected / found) - expected + found) * min(max(dimension - 1, 0), 1) / _NECK_SURPRISE


def _dip(a: Group, b: Group) -> float:
    """By how many standard errors the count falls between the means, along the line that best parts the groups."""
    members, masses = np.concatenate([a.members, b.members]), np.concatenate([a.masses, b.masses])
    if not (separation := math.dist(a.mean, b.mean)):
        return 0.0
    bins = np.clip((_positions(a, b) + 1) * _BINS + 1, 0, 3 * _BINS + 1).astype(np.int64)
    counts = np.bincount(bins, masses, 3 * _BINS + 2)[1:-1]
    rounding = (masses - 1) @ a.terrain.lengths[members, 0] / masses.sum() / separation  # copies betray a grid
    bandwidths = np.maximum(_BANDWIDTHS, 0.6 * rounding)[:, None, None]
    roots = np.sqrt(math.sqrt(2) * np.exp(_SQUARED_OFFSETS / (-2 * bandwidths**2)) @ counts + 3 / 8)  # Anscombe 1948
    left, right = np.maximum.accumulate(roots, axis=1), np.maximum.accumulate(roots[:, ::-1], axis=1)[:, ::-1]
    return math.sqrt(2) * float((np.minimum(left, right) - roots)[:, _BINS : 2 * _BINS].max())


def _positions(a: Group, b: Group) -> Floats:
    """The members on Fisher's discriminant, with the means at 0 and 1, each less its own pull on its mean."""
    offsets, between = np.concatenate([a.offsets, b.offsets]), b.mean - a.mean
    size, axes = offsets.shape
    scatter = offsets.T @ offsets / size
    ridge = 4 * scatter.trace() / size + 1e-9 * (between @ between)
    metric = np.linalg.inv(scatter + ridge * np.eye(axes))
    metric /= between @ metric @ between
    positions: Floats = offsets @ (metric @ between)
    pulls = np.einsum("ij,ij->i", offsets @ metric, offsets)
    positions[: len(a)] += pulls[: len(a)] / a.masses.sum()
    positions[len(a) :] += 1 - pulls[len(a) :] / b.masses.sum()
    return positions
