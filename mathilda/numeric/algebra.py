"""Sums, products and powers in normal form."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from mathilda.expr import NUMBERS, Expr, S, Symbol, Value, call, has_head, in_order, key, same, unkey
from mathilda.numeric import tower


def _flat(head: Symbol, values: Iterable[Value]) -> Iterator[Value]:
    for value in values:
        yield from value.args if has_head(value, head) else (value,)


def _joined(head: Symbol, number: Value, neutral: int, others: list[Value]) -> Value:
    args = in_order(others) if len(others) > 1 else others
    if not args or not same(number, neutral):
        args = [number, *args]
    return args[0] if len(args) == 1 else Expr(head, args)


def plus(*terms: Value) -> Value:
    number: Any = 0
    coefficients: dict[Any, Any] = {}
    for term in _flat(S.Plus, terms):
        if type(term) in NUMBERS:
            number = tower.add(number, term)
        elif has_head(term, S.Times) and type(term.args[0]) in NUMBERS:
            rest = term.args[1] if term.length == 2 else Expr(S.Times, term.args[1:])
            coefficients[rest] = tower.add(coefficients.get(rest, 0), term.args[0])
        else:
            coefficients[term] = tower.add(coefficients.get(term, 0), 1)
    others = [times(c, rest) for rest, c in coefficients.items() if not tower.is_zero(c)]
    return _joined(S.Plus, number, 0, others)


def times(*factors: Value) -> Value:
    number: Any = 1
    exponents: dict[Any, list[Value]] = {}
    for factor in _flat(S.Times, factors):
        if type(factor) in NUMBERS:
            number = tower.multiply(number, factor)
        else:
            base, exponent = factor.args if has_head(factor, S.Power, 2) else (factor, 1)
            exponents.setdefault(key(base), []).append(exponent)
    if tower.is_zero(number):
        return number
    others = [power(unkey(base), plus(*each)) for base, each in exponents.items()]
    return _joined(S.Times, number, 1, [x for x in others if not same(x, 1)])


def power(base: Any, exponent: Any) -> Value:
    if same(exponent, 1):
        return base
    if same(exponent, 0):
        return 1
    if type(base) in (int, Fraction) and type(exponent) is int:
        return tower.exact(Fraction(base) ** exponent)
    if type(base) in (int, float) and type(exponent) in (int, float):
        return base**exponent
    return call(S.Power, base, exponent)
