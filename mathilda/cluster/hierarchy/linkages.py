"""The linkages: how far a merged cluster is from every other."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mathilda.cluster.arrays import Floats, Ints
from mathilda.cluster.kernels import inline

SINGLE, COMPLETE, AVERAGE, WEIGHTED_AVERAGE, WARD, CENTROID, MEDIAN = range(7)


@dataclass(frozen=True)
class Linkage:
    """A linkage, known to kernels by its `rule`."""

    rule: int
    is_geometric: bool = False  # on squared Euclidean distances it is a function of the clusters' centres
    is_reducible: bool = True  # a merged cluster is no nearer to a third than its nearer part was


LINKAGES = {
    "Single": Linkage(SINGLE),
    "Complete": Linkage(COMPLETE),
    "Average": Linkage(AVERAGE),
    "WeightedAverage": Linkage(WEIGHTED_AVERAGE),
    "Centroid": Linkage(CENTROID, is_geometric=True, is_reducible=False),
    "Median": Linkage(MEDIAN, is_geometric=True, is_reducible=False),
    "Ward": Linkage(WARD, is_geometric=True),
}


class Log(NamedTuple):
    """Merges in the order made. A cluster goes by its last element, so each `first` is absorbed into its `second`."""

    first: Ints
    second: Ints
    values: Floats


def empty_log(size: int) -> Log:
    """Room for the merges of `size` elements."""
    return Log(np.empty(size - 1, np.int64), np.empty(size - 1, np.int64), np.empty(size - 1))


@inline
def updated(rule: int, to_a: Any, to_b: Any, between: Any, size_a: Any, size_b: Any, size: Any) -> Any:
    """The dissimilarity from a cluster of `size` to the union of a and b (Lance and Williams 1967).

    Rounding is not allowed to make a reducible linkage otherwise.
    """
    if rule == COMPLETE:
        return max(to_a, to_b)
    if rule == SINGLE:
        return min(to_a, to_b)
    if rule == WEIGHTED_AVERAGE:
        return (to_a + to_b) / 2
    if rule == MEDIAN:
        return (to_a + to_b) / 2 - between / 4
    joint = size_a + size_b
    if rule == WARD:
        return max(((size_a + size) * to_a + (size_b + size) * to_b - size * between) / (joint + size), min(to_a, to_b))
    mean = (size_a * to_a + size_b * to_b) / joint
    return max(mean, min(to_a, to_b)) if rule == AVERAGE else mean - size_a * size_b * between / (joint * joint)


@inline
def ward_factor(size_a: float, size_b: float) -> float:
    """What Ward's linkage multiplies the squared distance between two centres by."""
    return 2 * size_a * size_b / (size_a + size_b)
