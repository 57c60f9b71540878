"""Factorials"""

import math
import sys
from fractions import Fraction
from typing import Any

from mathilda.evaluator import A, builtin
from mathilda.expr import COMPLEX_INFINITY, INFINITY, S, Symbol, Value, same
from mathilda.numeric import algebra, big
from mathilda.numeric.algebra import INDETERMINATE
from mathilda.numeric.elementary import approximate_value

_SHORT_PRODUCT = 16
_MOST_SYMBOLIC_FACTORS = 5


def _require_product(count: int, largest: int) -> None:
    """Refuse a product of that many integers, if they are so large that it would be too long."""
    big.require_digits(min(count, sys.maxsize) * (math.log10(max(largest, 1)) - math.log10(math.e)))


def _product(start: int, count: int, step: int) -> int:
    """The product of an arithmetic progression, by halves, so that the operands stay of like size."""
    _require_product(count, max(abs(start), abs(start + count * step)))
    if count < _SHORT_PRODUCT:
        return math.prod(range(start, start + count * step, step))
    half = count // 2
    return _product(start, half, step) * _product(start + half * step, count - half, step)


def _gamma(x: Any) -> Value | None:
    """The exact value at an integer or half an odd one."""
    if type(x) is int:
        _require_product(max(x, 0), x)
        return math.factorial(x - 1) if x > 0 else COMPLEX_INFINITY
    if type(x) is Fraction and x.denominator == 2:
        steps = math.floor(x)
        odd_product = algebra.power(_product(1, abs(steps), 2), 1 if steps >= 0 else -1)
        return algebra.times(odd_product, algebra.power(2 if steps >= 0 else -2, -steps), algebra.sqrt(S.Pi))
    return None


def _inexact_or_infinite(head: Symbol, x: Value) -> Value | None:
    return x if x is INDETERMINATE or same(x, INFINITY) else approximate_value(head, x)


@builtin("Gamma", A.NUMERIC)
def gamma(x: Value, start: Value | None = None) -> Value | None:
    """`Gamma[x]` is Euler's gamma function, and `Gamma[a, z]` the upper incomplete one.

    >> Gamma[{5, 1/2, 2.5}]
    {24, Sqrt[Pi], 1.329340388179137}
    """
    if start is None or same(start, 0):
        return _gamma(x) or _inexact_or_infinite(S.Gamma, x)
    return algebra.power(S.E, algebra.negative(start)) if same(x, 1) else approximate_value(S.Gamma, x, start)


@builtin("Factorial", A.NUMERIC)
def factorial(n: Value) -> Value | None:
    """`n!` is the product of the integers from 1 to `n`, and in general `Gamma[n + 1]`.

    >> {0!, 20!, 0.5!}
    {1, 2432902008176640000, 0.886226925452758}
    """
    return _gamma(algebra.plus(n, 1)) or _inexact_or_infinite(S.Factorial, n)


@builtin("Factorial2", A.NUMERIC)
def double_factorial(n: Value) -> Value | None:
    """`n!!` is `n (n - 2) (n - 4) ...`, down to 1 or 2.

    >> {7!!, 8!!, (-1)!!}
    {105, 384, 1}
    """
    if type(n) is not int:
        return _inexact_or_infinite(S.Factorial2, n)
    if n >= 0:
        return _product(n, (n + 1) // 2, -2)
    return algebra.divide(1, _product(-1, (-n - 1) // 2, -2)) if n % 2 else COMPLEX_INFINITY


@builtin("Binomial", A.NUMERIC)
def binomial(n: Value, k: Value) -> Value | None:
    """`Binomial[n, k]` is the number of ways to choose `k` things from `n`.

    >> {Binomial[40, 20], Binomial[1/2, 2], Binomial[n, 2]}
    {137846528820, -1/8, ((-1 + n)*n)/2}
    """
    if type(n) is int and type(k) is int:
        return _whole_binomial(n, k)
    if (number := approximate_value(S.Binomial, n, k)) is not None:
        return number
    if type(k) is not int:
        whole, chosen, others = (_gamma(algebra.plus(each, 1)) for each in (n, k, algebra.subtract(n, k)))
        if whole is None or chosen is None or others is None:
            return None
        return algebra.divide(whole, algebra.times(chosen, others))
    if k < 0:
        return 0
    if type(n) is Fraction:
        return algebra.divide(_product(n.numerator, k, -n.denominator), _product(n.denominator, k, n.denominator))
    if k > _MOST_SYMBOLIC_FACTORS:
        return None
    return algebra.divide(algebra.times(*(algebra.plus(n, -i) for i in range(k))), math.factorial(k))


def _whole_binomial(n: int, k: int) -> int:
    """Negative arguments follow Kronenburg, "The binomial coefficient for negative arguments" (2011)."""
    if n < 0:
        k = k if k >= 0 else n - k
        return 0 if k < 0 else (-1 if k % 2 else 1) * _whole_binomial(k - n - 1, k)
    if not 0 <= k <= n:
        return 0
    if fewer := min(k, n - k):
        _require_product(fewer, 8 * n // fewer)
    return math.comb(n, fewer)
