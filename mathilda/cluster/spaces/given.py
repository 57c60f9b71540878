"""Elements known only by number, whose distances the user supplies as a function or a matrix."""

import math
import sys
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Self

import numpy as np

from mathilda.cluster.arrays import Ints, Numbers, Real
from mathilda.cluster.forest import renumber
from mathilda.cluster.spaces.base import Space
from mathilda.declining import Decline

Lookup = Callable[[Ints, Ints], Numbers]  # the matrix of distances between two lists of numbered elements
Ordering = Callable[[list[int]], Sequence[int]]  # the indices that sort some numbered elements by their content

_REMEMBERED_PAIRS = 2**21
_LARGEST_DOUBLE = int(sys.float_info.max)


class GivenSpace(Space):
    """Numbered elements, of which those that share a number are equal."""

    def __init__(self, numbers: Ints, lookup: Lookup, ordering: Ordering | None = None) -> None:
        super().__init__(len(numbers))
        self.numbers, self._lookup, self._ordering = numbers, lookup, ordering

    def alike(self, elements: Sequence[int]) -> Self:
        """Further elements, by numbers that the function or matrix knows."""
        return type(self)(np.asarray(elements, np.int64), self._lookup, self._ordering)

    def canonical_order(self) -> Ints:
        return np.array(self._ordering(self.numbers.tolist())) if self._ordering else super().canonical_order()

    def _take(self, members: Ints) -> Self:
        return type(self)(self.numbers[members], self._lookup, self._ordering)

    def _classes(self) -> Ints:
        return renumber(self.numbers)[0]

    def _measure(self, other: Self) -> Numbers:
        return self._lookup(self.numbers, other.numbers)

    def edge_weight(self, edge: int) -> Real:
        ends = self.numbers[self.tree.first[[edge]]], self.numbers[self.tree.second[[edge]]]
        return self._lookup(*ends).item()

    def weight_of(self, distance: Real) -> Real:
        return distance


def function_lookup(function: Callable[[int, int], object]) -> Lookup:
    """Ask a function for distances, with the earlier element first, and remember the first two million answers."""
    known: dict[tuple[int, int], Real] = {}

    def between(i: int, j: int) -> Real:
        pair = (i, j) if i < j else (j, i)
        if (distance := 0 if i == j else known.get(pair)) is None:
            distance = checked_distance(function(*pair), *pair)
            if len(known) < _REMEMBERED_PAIRS:
                known[pair] = distance
        return distance

    def lookup(rows: Ints, columns: Ints) -> Numbers:
        others = columns.tolist()
        distances = [between(i, j) for i in rows.tolist() for j in others]
        fit_doubles = all(type(d) is float or (type(d) is int and d < 2**53) for d in distances)
        return np.array(distances, np.float64 if fit_doubles else object).reshape(len(rows), len(columns))

    return lookup


def checked_distance(distance: object, i: int, j: int) -> Real:
    """The distance between elements i and j, unless it is no real number, negative, or beyond the range of doubles."""
    if isinstance(distance, bool) or not isinstance(distance, int | float | Fraction) or distance != distance:
        fault = "is not a real number"
    elif not 0 <= distance <= _LARGEST_DOUBLE:
        fault = "is negative" if distance < 0 else "is infinite" if distance == math.inf else "is too large"
    else:
        return distance
    pair = f"the elements at positions {i + 1} and {j + 1}"
    raise Decline("baddist", f"The distance between {pair} {fault}. Distances must be finite and at least 0.")
