"""Arbitrary-precision reals, on mpmath."""

import math
import threading
from typing import Any

from mathilda.expr import BigReal, Real

MACHINE_DIGITS = 53 * math.log10(2)
_GUARD_DIGITS = 5
_contexts = threading.local()


def context(digits: float) -> Any:
    """This thread's mpmath context, set to work with that many significant digits and a few to spare."""
    if not hasattr(_contexts, "mp"):
        from mpmath import MPContext

        _contexts.mp = MPContext()
    _contexts.mp.dps = math.ceil(digits) + _GUARD_DIGITS
    return _contexts.mp


def to_mpf(number: Real, digits: float) -> Any:
    mp = context(digits)
    if isinstance(number, BigReal):
        return mp.mpf(number.value)
    numerator, denominator = number.as_integer_ratio()
    return mp.fdiv(numerator, denominator)


def big_real(number: Real, digits: float) -> BigReal:
    return BigReal(to_mpf(number, digits), float(digits))


def decimal_digits(number: BigReal) -> str:
    """The shortest decimal, in Python's notation, that reads back as the same number."""
    mp = context(number.digits)
    candidates = (mp.nstr(number.value, count) for count in range(max(int(number.digits), 1), mp.dps + 4))
    return next((text for text in candidates if mp.mpf(text) == number.value), str(number.value))
