"""Arithmetic on NumPy arrays that gives what it would give number by number, or else None.

An operand is an array of int64 or float64, or a real number. The caller silences NumPy's warnings, and rejects a
result that is not finite.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from mathilda.expr import Array
from mathilda.numeric.tower import LARGEST

_INT64_LIMIT = 2**63
_EXACT_IN_DOUBLE = 2**53


def is_whole(operand: Any) -> bool:
    return type(operand) is int or (hasattr(operand, "dtype") and operand.dtype.kind == "i")


def is_machine_real(operand: Any) -> bool:
    return type(operand) is float or (hasattr(operand, "dtype") and operand.dtype.kind == "f")


def magnitude(whole: Any) -> int:
    """The greatest absolute value among integers."""
    return abs(whole) if type(whole) is int else max(int(whole.max()), -int(whole.min()))


def on_reals(name: str) -> Callable[[Any], Array | None]:
    """NumPy's function of that name, for machine reals alone."""
    return lambda x: _numpy(name)(x) if is_machine_real(x) else None


def in_doubles(operation: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    """The operation on doubles, provided that one operand has them."""
    if not (is_machine_real(a) or is_machine_real(b)):
        return None
    if any(type(x) in (int, Fraction) and x and not 1 / LARGEST < abs(x) < LARGEST for x in (a, b)):
        return None
    return operation(*(float(x) if type(x) in (int, Fraction) else x for x in (a, b)))


def _ring(operation: Callable[[Any, Any], Any], bound: Callable[[int, int], int]) -> Callable[[Any, Any], Any]:
    def vector(a: Any, b: Any) -> Any:
        if is_whole(a) and is_whole(b):
            return operation(a, b) if bound(magnitude(a) or 1, magnitude(b) or 1) < _INT64_LIMIT else None
        return in_doubles(operation, a, b)

    return vector


add = _ring(operator.add, operator.add)
subtract = _ring(operator.sub, operator.add)
multiply = _ring(operator.mul, operator.mul)
floor_divide = _ring(operator.floordiv, max)
remainder = _ring(operator.mod, max)


def divide(a: Any, b: Any) -> Any:
    if is_whole(a) and is_whole(b):
        return a // b if (left := modulo(a, b)) is not None and not left.any() else None
    return in_doubles(operator.truediv, a, b)


def modulo(a: Any, b: Any) -> Any:
    return remainder(a, b) if _numpy("all")(b != 0) else None


def quotient(a: Any, b: Any) -> Any:
    return floor_divide(a, b) if is_whole(a) and is_whole(b) and _numpy("all")(b != 0) else None


def power(base: Any, exponent: Any) -> Any:
    np_any = _numpy("any")
    if np_any(exponent <= 0) and np_any(base == 0):
        return None
    if is_whole(base) and is_whole(exponent):
        highest = magnitude(exponent)
        fits = highest < 64 and magnitude(base) ** max(highest, 1) < _INT64_LIMIT
        return base**exponent if fits and not np_any(exponent < 0) else None
    return in_doubles(operator.pow, base, exponent)


def absolute(x: Any) -> Any:
    return abs(x) if is_machine_real(x) or magnitude(x) < _INT64_LIMIT else None


def sign(x: Any) -> Any:
    return _numpy("sign")(x).astype("int64")


def rounding(name: str) -> Callable[[Any], Array | None]:
    """NumPy's way of rounding of that name, giving integers."""

    def vector(x: Any) -> Any:
        if is_whole(x):
            return x
        return _numpy(name)(x).astype("int64") if max(x.max(), -x.min()) < _EXACT_IN_DOUBLE else None

    return vector


def on_integers(name: str) -> Callable[[Any, Any], Array | None]:
    """NumPy's function of that name, for two integers whose result is no longer than the longer of them."""
    vector = _ring(lambda a, b: _numpy(name)(a, b), max)
    return lambda a, b: vector(a, b) if is_whole(a) and is_whole(b) else None


def clip(x: Array, least: Any, most: Any, low: Any, high: Any) -> Array | None:
    """`low` for what is under `least` and `high` for what is over `most`, if that leaves one kind of number."""
    if not all(_compares_exactly(x, bound) for bound in (least, most)):
        return None
    clipped, kind = x, int if is_whole(x) else float
    for outside, replacement in ((x > most, high), (x < least, low)):
        if outside.any():
            if type(replacement) is not kind or not _compares_exactly(x, replacement):
                return None
            clipped = _numpy("where")(outside, replacement, clipped)
    return clipped


def chop(x: Array, threshold: float) -> Array | None:
    """Exact zeros for the small machine reals, if that is all of them or none."""
    if is_whole(x) or not (small := abs(x) < threshold).any():
        return x
    return _numpy("zeros")(x.shape, "int64") if small.all() else None


def _compares_exactly(x: Array, number: Any) -> bool:
    return abs(number) < _EXACT_IN_DOUBLE if type(number) is int else type(number) is float and is_machine_real(x)


def _numpy(name: str) -> Any:
    import numpy as np

    return getattr(np, name)
