"""The arithmetic of each distance between two rows, for doubles and exact numbers alike.

A formula is an integer tag. Its value is a key: it orders pairs as the distance does, and takes no roots.
"""

from typing import Any

import numpy as np

from mathilda.cluster.arrays import Floats, Numbers
from mathilda.cluster.kernels import inline, kernel

SQUARED, MANHATTAN, CHESSBOARD = range(3)
UNSIGNED_SQUARED, CANBERRA, BRAY_CURTIS, NORMALIZED_SQUARED, WARPING, HAMMING, BINARY = range(3, 10)
JACCARD, DICE, MATCHING, ROGERS_TANIMOTO, RUSSELL_RAO, SOKAL_SNEATH, YULE = range(10, 17)

SPATIAL = (SQUARED, MANHATTAN, CHESSBOARD)  # these grow with the difference on each axis, so boxes bound them
_STRIPE = 512


@inline
def accumulate(formula: int, total: Any, difference: Any) -> Any:
    """A spatial key, with the difference on one more axis taken in."""
    if formula == SQUARED:
        return total + difference * difference
    if formula == MANHATTAN:
        return total + abs(difference)
    return max(total, abs(difference))


@inline
def spatial_key(formula: int, left: Numbers, i: int, right: Numbers, j: int) -> Any:
    """The key between left[i] and right[j] under a spatial formula."""
    total = 0
    for axis in range(left.shape[1]):
        total = accumulate(formula, total, left[i, axis] - right[j, axis])
    return total


@kernel
def any_key(formula: int, left: Numbers, i: int, right: Numbers, j: int) -> Any:
    """The key between left[i] and right[j] under any formula; infinite where the distance is undefined."""
    if formula <= CHESSBOARD:
        return spatial_key(formula, left, i, right, j)
    if formula == WARPING:
        return _warping(left[i], right[j])
    if formula >= JACCARD:
        return _dissimilarity(formula, left[i], right[j])
    return _from_sums(formula, left[i], right[j])


@inline
def _terms(formula: int, a: Any, b: Any) -> tuple[Any, Any]:
    """What one axis adds to the two sums that a formula is made of."""
    if formula == UNSIGNED_SQUARED:
        return (a - b) * (a - b), (a + b) * (a + b)
    if formula == NORMALIZED_SQUARED:
        return (a - b) * (a - b), 2 * (a * a + b * b)
    if formula == BRAY_CURTIS:
        return abs(a - b), abs(a + b)
    if a == b:
        return a - b, a - b
    return abs(a - b) / (abs(a) + abs(b) if formula == CANBERRA else abs(a - b)), a - a


@inline
def _from_sums(formula: int, u: Numbers, v: Numbers) -> Any:
    first, second = 0, 0
    for axis in range(len(u)):
        terms = _terms(formula, u[axis], v[axis])
        first, second = first + terms[0], second + terms[1]
    if formula == UNSIGNED_SQUARED:
        return min(first, second)
    if formula == BINARY:
        return min(first, 1)
    if formula in (CANBERRA, HAMMING) or first == 0:
        return first
    return first / second if second else np.inf


@inline
def _dissimilarity(formula: int, u: Numbers, v: Numbers) -> Any:
    """A Boolean formula, from the table of agreements between two rows of zeros and ones."""
    both, only_u, only_v = 0, 0, 0
    for axis in range(len(u)):
        shared = u[axis] * v[axis]
        both, only_u, only_v = both + shared, only_u + u[axis] - shared, only_v + v[axis] - shared
    differing, size = only_u + only_v, len(u)
    if differing == 0 or (formula == YULE and only_u * only_v == 0):
        return 0
    if formula == JACCARD:
        return differing / (both + differing)
    if formula == DICE:
        return differing / (2 * both + differing)
    if formula == MATCHING:
        return differing / size
    if formula == ROGERS_TANIMOTO:
        return 2 * differing / (size + differing)
    if formula == RUSSELL_RAO:
        return (size - both) / size
    if formula == SOKAL_SNEATH:
        return 2 * differing / (both + 2 * differing)
    return 2 * only_u * only_v / (both * (size - both - differing) + only_u * only_v)


@kernel
def _warping(u: Numbers, v: Numbers) -> Any:
    """Dynamic time warping (Sakoe and Chiba 1978) with no window, in len(u) * len(v) steps."""
    costs = np.empty_like(v)
    for j in range(len(v)):
        costs[j] = abs(u[0] - v[j]) + (costs[j - 1] if j else 0)
    for i in range(1, len(u)):
        diagonal = costs[0]
        costs[0] += abs(u[i] - v[0])
        for j in range(1, len(v)):
            diagonal, costs[j] = costs[j], abs(u[i] - v[j]) + min(diagonal, costs[j], costs[j - 1])
    return costs[-1]


@kernel
def fill_paired(start: int, stop: int, formula: int, left: Numbers, right: Numbers, keys: Numbers) -> None:
    """keys[i] is the key between left[i] and right[i]."""
    for i in range(start, stop):
        keys[i] = any_key(formula, left, i, right, i)


@kernel
def fill_block(start: int, stop: int, formula: int, left: Floats, right: Floats, keys: Floats) -> None:
    """keys[i, j] is the key between left[i] and right[j]."""
    for i in range(start, stop):
        for j in range(len(right)):
            keys[i, j] = any_key(formula, left, i, right, j)


@kernel
def fill_spatial_block(start: int, stop: int, formula: int, left: Floats, columns: Floats, keys: Floats) -> None:
    """As `fill_block`, into zeros, with the right rows transposed so that many sums advance in one instruction."""
    for first in range(0, columns.shape[1], _STRIPE):
        for i in range(start, stop):
            totals = keys[i, first : first + _STRIPE]
            for axis in range(left.shape[1]):
                here, others = left[i, axis], columns[axis, first : first + _STRIPE]
                for j in range(len(totals)):
                    totals[j] = accumulate(formula, totals[j], here - others[j])
