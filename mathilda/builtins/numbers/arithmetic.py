"""Arithmetic"""

from collections.abc import Sequence
from typing import Any

from mathilda.evaluator import A, Code, Evaluator, Frame, Scope, builtin, form
from mathilda.evaluator.listable import is_data
from mathilda.expr import S, Symbol, Value, call, has_head, same
from mathilda.numeric import algebra, tower

_RING = A.NUMERIC | A.FLAT | A.ORDERLESS | A.ONE_IDENTITY


@builtin("Plus", _RING, scalar=tower.add, final=True)
def plus(*terms: Value) -> Value:
    """`a + b + ...` is a sum.

    >> {1/2 + 1/3, x + 1 + x, {1, 2} + 10}
    {5/6, 1 + 2*x, {11, 12}}
    """
    return algebra.plus(*terms)


@builtin("Times", _RING, scalar=tower.multiply, final=True)
def times(*factors: Value) -> Value:
    """`a b ...` and `a*b` are products.

    >> {6 7, x 2 x}
    {42, 2*x^2}
    """
    return algebra.times(*factors)


@builtin("Power", A.NUMERIC | A.ONE_IDENTITY, final=True)
def power(base: Value, exponent: Value) -> Value:
    """`x^y` is a power.

    >> {2^10, 2^-2}
    {1024, 1/4}
    """
    return algebra.power(base, exponent)


@builtin("Subtract", A.NUMERIC, scalar=tower.subtract, final=True)
def subtract(ev: Evaluator, a: Value, b: Value) -> Value:
    """`Subtract[a, b]` is `a - b`.

    >> Subtract[5, 3]
    2
    """
    return ev.call(S.Plus, a, ev.call(S.Times, -1, b))


@builtin("Divide", A.NUMERIC, scalar=tower.divide, final=True)
def divide(ev: Evaluator, a: Value, b: Value) -> Value:
    """`Divide[a, b]` is `a/b`.

    >> Divide[6, 4]
    3/2
    """
    return ev.call(S.Times, a, ev.call(S.Power, b, -1))


@form("Plus")
def _sum(scope: Scope, *terms: Value) -> Code | None:
    """The parser makes `a - b` into `a + -1 b`. Subtracting gives the same, sooner."""
    subtrahends = [term.args[1] if has_head(term, S.Times, 2) and same(term.args[0], -1) else None for term in terms]
    return _chain(scope, S.Plus, S.Subtract, terms, subtrahends)


@form("Times")
def _product(scope: Scope, *factors: Value) -> Code | None:
    """The parser makes `a/b` into `a b^-1`. Dividing is quicker, and rounds once: `3/10.` is `0.3`."""
    divisors = [x.args[0] if has_head(x, S.Power, 2) and same(x.args[1], -1) else None for x in factors]
    return _chain(scope, S.Times, S.Divide, factors, divisors)


def _chain(
    scope: Scope, head: Symbol, inverse: Symbol, operands: Sequence[Value], inverted: list[Value | None]
) -> Code | None:
    """Code that works from left to right while the operands are numbers or lists, and otherwise takes all at once."""
    if len(operands) < 2 or (len(operands) == 2 and inverted[1] is None):
        return None
    if len(operands) == 2:
        return scope.call(inverse, call(inverse, operands[0], inverted[1]))  # type: ignore[arg-type]
    ev, neutral = scope.ev, 0 if head is S.Plus else 1
    codes = [scope.compile(x if y is None or not i else y) for i, (x, y) in enumerate(zip(operands, inverted))]
    steps = [head if y is None else inverse for y in inverted[1:]]
    definitions = [ev.definitions[step] for step in steps]

    def run(frame: Frame) -> Value:
        total: Any
        total, *rest = first, *_ = [code(frame) for code in codes]
        for definition, value in zip(definitions, rest):
            if (total := definition.scalar(total, value)) is None:
                return general(first, rest)
        return total  # type: ignore[no-any-return]

    def general(total: Value, rest: list[Value]) -> Value:
        if not all(map(is_data, [total, *rest])):
            return ev.call(
                head, total, *(x if step is head else ev.call(step, neutral, x) for step, x in zip(steps, rest))
            )
        for step, value in zip(steps, rest):
            total = ev.call(step, total, value)
        return total

    return run
