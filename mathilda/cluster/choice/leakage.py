"""The judge of partitions with the same count: the fewer of its clusters' links that leave them, the better."""

import numpy as np

from mathilda.cluster.arrays import Ints
from mathilda.cluster.choice.terrain import Links

_MOST_ROUNDS = 10
_MOST_VOTES = 2**22  # elements by clusters


def leakage(links: Links, labels: Ints) -> float:
    """The sum over clusters of the share of their links' strength that leaves them (Shi and Malik 2000).

    Each cluster is charged one more link, so that cutting off a few strays is not free.
    """
    first, second, _, strengths = links
    ends, leaving = labels[np.append(first, second)], strengths * (labels[first] != labels[second])
    return float(((np.bincount(ends, np.tile(leaving, 2)) + 1) / (np.bincount(ends, np.tile(strengths, 2)) + 1)).sum())


def settle(links: Links, labels: Ints) -> Ints:
    """Move each element to the cluster that it is most strongly linked to, for a few rounds or until one would vanish.

    This is label propagation (Raghavan, Albert and Kumara 2007), linear in the links. Ties go to the lower label.
    """
    size, count = len(labels), int(labels.max()) + 1
    if size * count > _MOST_VOTES:
        return labels
    first, second, _, strengths = links
    ballots, voters, weights = np.append(first, second) * count, np.append(second, first), np.tile(strengths, 2)
    for _ in range(_MOST_ROUNDS):
        moved = np.bincount(ballots + labels[voters], weights, size * count).reshape(size, count).argmax(axis=1)
        if np.array_equal(moved, labels) or not np.bincount(moved, minlength=count).all():
            break
        labels = moved
    return labels
