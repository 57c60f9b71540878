"""The evidence that a valley lies between two neighbouring groups of elements.

A valley can show as a gap, as a thinning at the border or as a dip between the means. Each is scored in units of what
chance seldom reaches, so 1 or more is a valley.
"""

import math

import numpy as np

from mathilda.cluster.arrays import Floats, Ints
from mathilda.cluster.choice.groups import Border, Group, groups_of
from mathilda.cluster.choice.terrain import LEAST_JUMP, SURPRISE, Terrain

LEAST_WIDTH = 0.1  # of a border: narrower ones are no surer
_FAR = 4.0  # in radii of the wider group
_FEWEST_FOR_DENSITY = 12
_NECK_SURPRISE = 14.0
_CHANCE_THINNING, _PER_ALIGNMENT, _PER_NOISE = 0.3, 3.0, 3.0
_MOST_ALIGNMENT = 0.7
_DIP_SCORE, _ROUND, _PER_ROUNDNESS, _PER_NECK = 3.0, 0.8, 2.0, 0.25
_NEARLY_ROUND = 0.7
_FAINT = 0.6  # evidence that cannot reach this is not worth the work of measuring exactly
_BANDWIDTHS = np.array([0.072, 0.144])  # in lengths between the two means
_BINS = 24  # between the two means, and as many again on each side
_SQUARED_OFFSETS = np.square(np.subtract.outer(np.arange(3 * _BINS), np.arange(3 * _BINS)) / _BINS)


def are_round(terrain: Terrain, labels: Ints) -> bool:
    """Whether most of the clusters thin out from their middle, as normal clouds do."""
    return bool(np.median([group.roundness for group in groups_of(terrain, labels)]) >= _ROUND)


def evidence(a: Group, b: Group, border: Border) -> float:
    """The strongest sign of a valley between two groups, in time linear in their size, and mostly in the smaller's."""
    gap, fewest = _gap(a, b, border), min(a.mass, b.mass)
    if gap >= 1 or fewest < _FEWEST_FOR_DENSITY:
        return gap
    dimension = a.terrain.dimension((a.growth + b.growth) / (len(a) + len(b)))
    neck, chance = _neck(a, b, border, dimension), _CHANCE_THINNING + _PER_NOISE / math.sqrt(fewest)
    thinning = neck + dimension * max(_crossing_level(a.terrain, border) - max(a.near_level, b.near_level), 0)

    def support(*groups: Group) -> float:
        depth = dimension * max(border.level - max(group.core_level for group in groups), 0)
        return min(group.roundness for group in groups) + depth + _PER_NECK * neck

    if thinning < chance and (support(min(a, b, key=len)) < _FAINT or support(a, b) < _FAINT):
        return max(gap, thinning / (chance + _PER_ALIGNMENT * _MOST_ALIGNMENT / 2))
    alignment, roundness = _alignment(a, b, border), min(a.roundness, b.roundness)
    sign = max(gap, thinning / (chance + _PER_ALIGNMENT * alignment))
    trust = support(a, b) / (_NEARLY_ROUND if roundness >= _NEARLY_ROUND else _ROUND + alignment)  # bends dip too
    if sign >= 1 or trust <= max(sign, _FAINT):
        return sign
    return max(sign, min(trust, (_dip(a, b) + _PER_ROUNDNESS * (roundness - _ROUND)) / _DIP_SCORE))


def _gap(a: Group, b: Group, border: Border) -> float:
    """Empty space, far wider than the groups or too wide to be one of their steps.

    In a Poisson process the volumes that steps span are exponential, so m of them are all under 1 / c of another with
    chance m! c! / (m + c)!.
    """
    if border.gap > a.terrain.chasm:
        return 1.0
    longest_step = max(a.longest_step, b.longest_step)
    if border.gap <= LEAST_JUMP * longest_step:
        return 0.0
    if border.gap > _FAR * max(a.radius, b.radius, a.terrain.spacing):
        return 1.0
    dimension = a.terrain.dimension(min(a.growth + b.growth, a.first_growth + b.first_growth) / (len(a) + len(b)))
    steps = 2 * min(len(a), len(b)) - 2
    volume = math.exp(min(dimension * math.log(border.gap / (longest_step or border.gap)), 25))
    return (math.lgamma(steps + volume + 1) - math.lgamma(steps + 1) - math.lgamma(volume + 1)) / SURPRISE


def _neck(a: Group, b: Group, border: Border, dimension: float) -> float:
    """A border much narrower than either group, by the likelihood ratio of a gamma law. A line has no width."""
    expected, found = min(a.width, b.width), border.width + LEAST_WIDTH
    if found >= expected:
        return 0.0
    return (expected * math.log(expected / found) - expected + found) * min(max(dimension - 1, 0), 1) / _NECK_SURPRISE


def _crossing_level(terrain: Terrain, border: Border) -> float:
    """The near level at the border's densest crossing, raised if the gap is wider than the spacing there."""
    ends = terrain.ends(border.link)
    stretch = max(border.gap / max(terrain.near_radii.item(end) for end in ends), 1)
    return float(max(terrain.near_levels.item(end) for end in ends) + math.log(stretch))


def _alignment(a: Group, b: Group, border: Border) -> float:
    """The share of each side's local spread that points at the other, whichever is less.

    It is high where two curves meet end to end. Chance often breaks a curve, but seldom opens a seam beside one.
    """
    crossing = a.terrain.points[list(a.terrain.ends(border.link))].sum(axis=0) / 2
    sides = a.around(crossing), b.around(crossing)
    means = [side.sum(axis=0) / len(side) for side in sides]
    between, shares = means[0] - means[1], [_MOST_ALIGNMENT]
    for side, mean in zip(sides, means):
        offsets = side - mean
        if total := np.vdot(offsets, offsets) * (between @ between):
            shares.append(float(np.square(offsets @ between).sum() / total))
    return min(shares)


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
    positions[: len(a)] += pulls[: len(a)] / a.mass
    positions[len(a) :] += 1 - pulls[len(a) :] / b.mass
    return positions
