"""Normal forms and approximations, against Python's and mpmath's own arithmetic."""

import math
import subprocess
import sys
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mathilda.expr import S, same
from mathilda.numeric import algebra, primes, tower
from mathilda.numeric.approximation import estimate, machine_real, rational_approximation
from tests.language import Run

MP = mpmath.mp.clone()
MP.dps = 120

rationals = st.fractions(Fraction(1, 12), 40, max_denominator=12).map(tower.exact)
exponents = st.sampled_from([Fraction(p, q) for p, q in [(1, 2), (-1, 2), (3, 2), (1, 3), (-2, 3)]] + [1, -1, 2])


def precisely(rational):
    return MP.mpf(rational.numerator) / rational.denominator


def combined(parts):
    return st.one_of(
        st.builds(lambda a, b: (algebra.plus(a[0], b[0]), a[1] + b[1]), parts, parts),
        st.builds(lambda a, b: (algebra.times(a[0], b[0]), a[1] * b[1]), parts, parts),
        st.builds(lambda a, e: (algebra.power(a[0], e), a[1] ** precisely(e)), parts, exponents),
    )


roots = st.builds(lambda x, e: (algebra.power(x, e), precisely(x) ** precisely(e)), rationals, exponents)
quantities = st.recursive(roots | st.sampled_from([(S.Pi, +MP.pi), (S.E, +MP.e)]), combined, max_leaves=6)
factors = quantities.map(lambda pair: pair[0]) | st.sampled_from([S.x, S.y, -1, -2])


@given(quantities)
def test_a_normal_form_keeps_the_value(quantity):
    value, expected = quantity
    assert abs(precisely(rational_approximation(value, 50)) / expected - 1) < 1e-49
    assert math.isclose(machine_real(value), expected, rel_tol=1e-14)


@given(quantities)
def test_an_estimate_is_within_its_bound(quantity):
    middle, error = estimate(quantity[0])
    assert abs(middle - quantity[1]) <= error


@given(st.lists(factors, min_size=2, max_size=4))
def test_a_normal_form_is_final_and_ignores_order(operands):
    for operation, head in [(algebra.plus, S.Plus), (algebra.times, S.Times)]:
        result = operation(*operands)
        assert same(result, operation(*reversed(operands)))
        if getattr(result, "head", None) is head:
            assert same(result, operation(*result.args))


@given(rationals, rationals)
def test_square_roots_have_one_form(a, b):
    assert same(algebra.times(algebra.sqrt(a), algebra.sqrt(b)), algebra.sqrt(tower.multiply(a, b)))
    assert same(algebra.times(a, algebra.sqrt(b)), algebra.sqrt(algebra.times(a, a, b)))


@pytest.mark.parametrize("source", ["x", "I", "Sqrt[-2]", "Infinity", '"1"', "{1}", "Pi + x"])
def test_only_real_quantities_are_approximated(source):
    value = Run(source).value
    assert rational_approximation(value, 20) is None
    assert machine_real(value) is None


def test_cancellation_does_not_spoil_a_machine_real():
    assert machine_real(Run("Sqrt[10^40 + 1] - 10^20").value) == 5e-21
    assert machine_real(10**400) is None


@given(st.integers(0, 10**7))
def test_primality_agrees_with_trial_division(n):
    assert primes.is_prime(n) == (n > 1 and all(n % d for d in range(2, math.isqrt(n) + 1)))


@given(st.integers(1, 10**60), st.integers(2, 9))
def test_an_integer_root_is_the_floor(n, degree):
    root = primes.integer_root(n, degree)
    assert root**degree <= n < (root + 1) ** degree


def test_everyday_exact_work_loads_no_library():
    program = (
        "import sys; from tests.language import Run;"
        "Run('{Sqrt[72], x + x, Sin[Pi], Pi > 3, Floor[10 Sqrt[2]], N[E^2], Max[Pi, 3], Log[2, 8], Abs[3 - Pi]}');"
        "print(*sorted({'numpy', 'sympy', 'mpmath'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "\n"
