"""Packed and unpacked lists give the same answers, and so do the shortcuts for short ones and the general formulas."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mathilda.evaluator.registry import BUILTINS
from mathilda.expr import Packed, listed, same, symbol
from mathilda.syntax import input_form
from tests.language import Run, agrees

SUMS = [
    "Total[v]", "Total[m]", "Total[m, {2}]", "Total[m, 2]", "Accumulate[v]", "Accumulate[m]", "Differences[v, 2]",
    "Differences[m, {1, 1}]", "MovingAverage[v, 5]", "Mean[v]", "Mean[m]", "Median[v]", "Quartiles[m]",
    "Quantile[v, {1/3, 0.9}]", "RankedMax[v, 3]", "BinCounts[v, {-50, 50, 12.5}]", "Tr[m]", "Diagonal[m, -2]",
    "UpperTriangularize[m, -30]", "ManhattanDistance[v, Reverse[v]]", "ChessboardDistance[v, Reverse[v]]",
    "Variance[m]", "SquaredEuclideanDistance[v, Reverse[v]]", "MeanDeviation[v]", "MedianDeviation[v]", "Rescale[v]",
]  # fmt: skip
PRODUCTS = ["v . v", "Transpose[m] . m", "m . First[m]", "Covariance[m]", "Kurtosis[v]", "Norm[v, 1]", "Norm[v]^2"]

DRAWS = {
    "small integers": lambda rng, size: rng.integers(-99, 99, size),
    "integers whose products overflow": lambda rng, size: rng.integers(-(2**33), 2**33, size),
    "integers whose sums overflow": lambda rng, size: rng.choice([-(2**63), 2**63 - 1, 2**62, -1], size),
    "reals": lambda rng, size: rng.normal(size=size) * 10.0 ** rng.integers(-3, 4, size),
}


def unpacked(rows):
    return listed(map(unpacked, rows)) if isinstance(rows, list) else rows


@pytest.mark.parametrize("kind", DRAWS)
@settings(max_examples=8)
@given(seed=st.integers(0, 2**32), rows=st.integers(32, 70))
def test_packed_and_unpacked_lists_agree(kind, seed, rows):
    matrix = DRAWS[kind](np.random.default_rng(seed), (rows, 2))
    source = f"{{{', '.join(SUMS + PRODUCTS)}}}"
    fast = Run(source, v=Packed(matrix.ravel()), m=Packed(matrix))
    with patch("mathilda.expr.arrays._LEAST_PACKED", 10**9):
        plain = Run(source, v=unpacked(matrix.ravel().tolist()), m=unpacked(matrix.tolist()))
    assert not fast.messages
    for call, ours, theirs in zip(SUMS + PRODUCTS, fast.value.args, plain.value.args, strict=True):
        rounds_alike = call in SUMS or kind != "reals"
        assert same(ours, theirs) if rounds_alike else agrees(input_form(ours), input_form(theirs)), call


NUMBERS = st.integers(-(2**70), 2**70) | st.integers(-9, 9) | st.integers(-999, 999).map(lambda n: n / 8)


@pytest.mark.parametrize(
    "name", ["Total", "Mean", "Norm", "Dot", "EuclideanDistance", "SquaredEuclideanDistance", "ManhattanDistance"]
)
@given(pairs=st.lists(st.tuples(NUMBERS, NUMBERS), min_size=1, max_size=4))
def test_shortcuts_agree_with_the_general_formulas(name, pairs):
    builtin, ev = BUILTINS[symbol(name)], Run("Null").ev
    args = [listed(column) for column in zip(*pairs)][: builtin.scalar_arity]
    quick = builtin.scalar(*args)
    assert quick is None or agrees(input_form(quick), input_form(builtin.function(ev, *args)))
