"""The best of several partitions under a criterion that the user names."""

import math
from collections.abc import Sequence

import numpy as np

from mathilda.cluster.arrays import Ints
from mathilda.cluster.measurements import CRITERIA, r_squared
from mathilda.cluster.method import Clustering
from mathilda.cluster.spaces.base import Space

_MOST_JUDGED = 2000
_EVER_IMPROVING = ("RSquared", "StandardDeviation")


def best_under(name: str, space: Space, rivals: Sequence[Sequence[Clustering]]) -> Clustering:
    """The best of some lists of partitions, one list for each of a run of counts. Ties go to the earlier.

    A criterion that improves with every further cluster picks the count after which the gains fall off most.
    """
    criterion = CRITERIA[name]
    judged = slice(None, None, math.ceil(len(space) / _MOST_JUDGED) if criterion.is_pairwise else 1)
    jury = space.subset(judged)

    def merit(labels: Ints) -> float:
        value = criterion(jury, labels[judged])
        return -math.inf if math.isnan(value) else value if criterion.higher_is_better else -value

    scored = [max(((merit(each.labels), each) for each in some), key=lambda pair: pair[0]) for some in rivals]
    merits, winners = zip(*scored)
    is_elbow = name in _EVER_IMPROVING and len(winners) > 1
    return winners[_elbow(space, winners) if is_elbow else np.argmax(merits)]


def _elbow(space: Space, winners: Sequence[Clustering]) -> int:
    """Where the logarithm of the sum of squares bends most, for counts from 2."""
    unexplained = [1.0] + [1 - np.nan_to_num(r_squared(space, each.labels)) for each in winners]
    return int(np.diff(np.log(np.maximum(unexplained, 1e-12)), 2).argmax())
