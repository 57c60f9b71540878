import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mathilda.numeric import big, long, tower
from tests.language import Run


@given(st.integers(0, 999), st.integers(-3, 3), st.integers(1, 300))
def test_long_products_and_powers_are_pythons(seed, sign, exponent):
    source = random.Random(seed)
    a, b = sign * source.getrandbits(source.randrange(1, 9000)), source.getrandbits(source.randrange(1, 9000))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(long, "LONG_BITS", 64)
        assert long.long_product(a, b) == a * b
        assert long.long_power(a % 1000 * sign, exponent) == (a % 1000 * sign) ** exponent


def test_the_greatest_terms_of_a_long_product_round_rightly():
    bits = 8_000_000
    assert long.long_product(2**bits - 1, 2**bits - 1) == (1 << 2 * bits) - (1 << bits + 1) + 1


@pytest.mark.parametrize(
    "source",
    [
        "Nest[# # &, 3, 60]",
        "Nest[#^2 &, 2/3, 60]",
        "Nest[37/10 # (1 - #) &, 3/10, 60]",
        "Nest[# + 1/# &, 1, 60]",
        "Nest[# . # &, {{1, 1}, {1, 0}}, 60]",
        "Nest[SquaredEuclideanDistance[#, 0] &, 3, 60]",
    ],
)
def test_exact_iterations_that_outgrow_the_limits_are_refused(source, monkeypatch):
    monkeypatch.setattr(big, "MOST_DIGITS", 700_000)
    monkeypatch.setattr(tower, "_MOST_REDUCED_BITS", 50_000)
    monkeypatch.setattr(tower, "_MOST_FRACTION_DIGITS", 50_000)
    assert Run(f"{source};").messages[0].name.endswith("::nomem")
