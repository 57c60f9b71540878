"""An exact distance matrix, which evaluates one pair for each key, is the distance of every pair."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mathilda.cluster import METRICS
from mathilda.expr import from_array
from tests.language import Run

OF_NUMBERS = [name for name, metric in METRICS.items() if metric.formula is not None and "Dissimilarity" not in name]
OF_TRUTH_VALUES = [name for name in METRICS if "Dissimilarity" in name]
FORMS = ["m", "m/6", "m + 2^60", "m 10^9 + Reverse[m]", "Prepend[m, N[Last[m], 30]]", "m + Sqrt[2]/10^80 Reverse[m]"]


def assert_is_every_pair(data, name, matrix):
    found = Run(f"x = {data}; DistanceMatrix[x, DistanceFunction -> {name}]", m=from_array(matrix))
    if not found.messages:
        assert found.text == Run(f"x = {data}; Outer[{name}, x, x, 1]", m=from_array(matrix)).text
    assert all("::undef" in str(message) for message in found.messages)


@pytest.mark.parametrize("name", [name for name in OF_NUMBERS if METRICS[name].has_rational_keys])
@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=3)
@given(seed=st.integers(0, 2**32), width=st.integers(1, 3))
def test_numbers(name, form, seed, width):
    assert_is_every_pair(form, name, np.random.default_rng(seed).integers(1, 5, (6, width)))


def test_a_distance_just_past_a_machine_word():
    run = Run("DistanceMatrix[{0, 3037000501}, DistanceFunction -> SquaredEuclideanDistance][[1, 2]]")
    assert run.text == str(3037000501**2)


@pytest.mark.parametrize("name", OF_TRUTH_VALUES)
@settings(max_examples=20)
@given(seed=st.integers(0, 2**32), width=st.integers(1, 6))
def test_truth_values(name, seed, width):
    assert_is_every_pair("m", name, np.random.default_rng(seed).random((6, width)) < 0.5)
