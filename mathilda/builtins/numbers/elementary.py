"""Elementary functions"""

import math
from collections.abc import Callable
from typing import Any

from mathilda.evaluator import A, Evaluator, builtin
from mathilda.expr import S, Value, call, same, symbol
from mathilda.numeric import elementary, vectors
from mathilda.numeric.algebra import INDETERMINATE

_LOGARITHMS = {2: math.log2, 10: math.log10}


def _on_machine_reals(function: Callable[[float], float]) -> Callable[[Any], float | None]:
    def scalar(x: Any) -> float | None:
        try:
            return function(x) if type(x) is float else None
        except (ValueError, OverflowError):
            return None

    return scalar


def _register(name: str, function: Callable[[float], float], meaning: str, examples: str, values: str) -> None:
    head, doc = symbol(name), f"`{name}[x]` is {meaning}.\n\n>> {name}[{{{examples}}}]\n{{{values}}}"

    @builtin(
        name, A.NUMERIC, scalar=_on_machine_reals(function), vector=vectors.on_reals(name.lower()), final=True, doc=doc
    )
    def evaluate(x: Value) -> Value:
        return elementary.apply(head, x)


_register("Sin", math.sin, "the sine of an angle in radians", "Pi/3, 1., -x", "Sqrt[3]/2, 0.8414709848078965, -Sin[x]")
_register("Cos", math.cos, "the cosine of an angle in radians", "Pi, 60 Degree, 0.", "-1, 1/2, 1.")
_register("Tan", math.tan, "the tangent of an angle in radians", "Pi/4, 1.", "1, 1.5574077246549023")
_register("Sinh", math.sinh, "the hyperbolic sine", "0, 1.", "0, 1.1752011936438014")
_register("Cosh", math.cosh, "the hyperbolic cosine", "0, 1.", "1, 1.5430806348152437")
_register("Tanh", math.tanh, "the hyperbolic tangent", "Infinity, 1.", "1, 0.7615941559557649")
_register("ArcSin", math.asin, "the inverse sine, from `-Pi/2` to `Pi/2`", "1/2, 0.5", "Pi/6, 0.5235987755982989")
_register("ArcCos", math.acos, "the inverse cosine, from 0 to `Pi`", "-1, 0.5", "Pi, 1.0471975511965979")


@builtin("ArcTan", A.NUMERIC, scalar=_on_machine_reals(math.atan), vector=vectors.on_reals("arctan"), final=True)
def arc_tan(ev: Evaluator, x: Value, y: Value | None = None) -> Value | None:
    """`ArcTan[x]` is the inverse tangent. `ArcTan[x, y]` is the angle of the point `{x, y}`, from `-Pi` to `Pi`.

    >> {ArcTan[1], ArcTan[-1, 0], ArcTan[1., -1.]}
    {Pi/4, Pi, -0.7853981633974483}
    """
    if y is None:
        return elementary.apply(S.ArcTan, x)
    if type(x) is float and type(y) is float and x and y:
        return math.atan2(y, x)
    if (angle := elementary.angle(x, y)) is INDETERMINATE:
        ev.message(S.ArcTan, "indet", "The point has no definite angle.")
    return angle


@builtin("Exp", A.NUMERIC, scalar=_on_machine_reals(math.exp), vector=vectors.on_reals("exp"), final=True)
def exp(ev: Evaluator, x: Value) -> Value:
    """`Exp[x]` is `E^x`.

    >> Exp[{0, 2, Log[5], 1.}]
    {1, E^2, 5, 2.718281828459045}
    """
    return ev.call(S.Power, S.E, x)


@builtin("Log", A.NUMERIC, scalar=_on_machine_reals(math.log), vector=vectors.on_reals("log"), final=True)
def log(ev: Evaluator, first: Value, x: Value | None = None) -> Value:
    """`Log[x]` is the natural logarithm, and `Log[b, x]` the logarithm to base `b`.

    >> {Log[E^3], Log[2.], Log[9, 3], Log[0]}
    {3, 0.6931471805599453, 1/2, -Infinity}
    """
    if x is None:
        return elementary.apply(S.Log, first)
    if type(x) is float and x > 0 and type(first) is int and first in _LOGARITHMS:
        return _LOGARITHMS[first](x)
    if (rational := elementary.logarithm(first, x)) is not None:
        return rational
    above, below = elementary.apply(S.Log, x), elementary.apply(S.Log, first)
    return above if same(below, 1) else ev.call(S.Divide, above, below)


def _register_logarithm(base: int) -> None:
    doc = f"`Log{base}[x]` is the logarithm to base {base}.\n\n>> Log{base}[{{{base**3}, 1/{base}, 1.}}]\n{{3, -1, 0.}}"
    scalar, vector = _on_machine_reals(_LOGARITHMS[base]), vectors.on_reals(f"log{base}")

    @builtin(f"Log{base}", A.NUMERIC, scalar=scalar, vector=vector, doc=doc)
    def logarithm(x: Value) -> Value:
        return call(S.Log, base, x)


for _base in _LOGARITHMS:
    _register_logarithm(_base)
