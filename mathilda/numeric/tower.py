"""Arithmetic on numbers. Each operation gives None unless its operands are numbers and it has a number as its value.

Exact operands give exact results, a machine real makes the result a machine real, and what overflows a double
continues in arbitrary precision.
"""

import operator
import sys
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from mathilda.expr import NUMBERS, BigReal, Complex, Exact, Number, Real
from mathilda.numeric.big import MACHINE_DIGITS, to_mpf

LARGEST = sys.float_info.max
_MACHINE = frozenset({int, float})


def add(a: Any, b: Any) -> Number | None:
    if type(a) is int and type(b) is int:
        return a + b
    if type(a) is float and type(b) is float and -LARGEST <= (total := a + b) <= LARGEST:
        return total
    return _combine(operator.add, a, b)


def subtract(a: Any, b: Any) -> Number | None:
    if type(a) is int and type(b) is int:
        return a - b
    if type(a) is float and type(b) is float and -LARGEST <= (difference := a - b) <= LARGEST:
        return difference
    return _combine(operator.sub, a, b)


def multiply(a: Any, b: Any) -> Number | None:
    if type(a) is int and type(b) is int:
        return a * b
    if type(a) is float and type(b) is float and -LARGEST <= (product := a * b) <= LARGEST:
        return product
    return _combine(operator.mul, a, b)


def divide(a: Any, b: Any) -> Number | None:
    if type(a) is int and type(b) is int:
        return None if b == 0 else Fraction(a, b) if a % b else a // b
    return None if is_zero(b) else _combine(operator.truediv, a, b)


def is_zero(value: Any) -> bool:
    if type(value) is Complex:
        return is_zero(value.re) and is_zero(value.im)
    return type(value) in NUMBERS and (value.value if type(value) is BigReal else value) == 0


def exact(number: Real) -> Exact:
    """The integer or rational that a real number equals."""
    numerator, denominator = number.as_integer_ratio()
    return numerator if denominator == 1 else Fraction(numerator, denominator)


def complex_number(re: Any, im: Any) -> Number:
    if type(im) is int and im == 0:
        return re  # type: ignore[no-any-return]
    if float in (type(re), type(im)):
        return Complex(_real(operator.add, re, 0.0), _real(operator.add, im, 0.0))
    return Complex(re, im)


def re_im(number: Number) -> tuple[Real, Real]:
    return (number.re, number.im) if isinstance(number, Complex) else (number, 0)


def _combine(operation: Callable[[Any, Any], Any], a: Any, b: Any) -> Number | None:
    if type(a) not in NUMBERS or type(b) not in NUMBERS:
        return None
    return _complex(operation, a, b) if type(a) is Complex or type(b) is Complex else _real(operation, a, b)


def _real(operation: Callable[[Any, Any], Any], a: Any, b: Any) -> Real:
    if type(a) is BigReal or type(b) is BigReal:
        return _big(operation, a, b)
    try:
        result = operation(a, b)
    except (OverflowError, ZeroDivisionError):
        return _big(operation, a, b)
    if type(result) is float:
        return result if -LARGEST <= result <= LARGEST else _big(operation, a, b)
    return result.numerator if result.denominator == 1 else result  # type: ignore[no-any-return]


def _big(operation: Callable[[Any, Any], Any], a: Real, b: Real) -> Real:
    machine = float in (type(a), type(b))
    digits = MACHINE_DIGITS if machine else min(x.digits for x in (a, b) if isinstance(x, BigReal))
    result = operation(to_mpf(a, digits), to_mpf(b, digits))
    return float(result) if machine and abs(result) <= LARGEST else BigReal(result, digits)


def _complex(operation: Callable[[Any, Any], Any], x: Number, y: Number) -> Number:
    (a, b), (c, d) = re_im(x), re_im(y)
    if operation is operator.add or operation is operator.sub:
        return complex_number(_real(operation, a, c), _real(operation, b, d))
    if operation is operator.mul:
        return complex_number(subtract(multiply(a, c), multiply(b, d)), add(multiply(a, d), multiply(b, c)))
    norm = add(multiply(c, c), multiply(d, d))
    re, im = add(multiply(a, c), multiply(b, d)), subtract(multiply(b, c), multiply(a, d))
    return complex_number(divide(re, norm), divide(im, norm))
