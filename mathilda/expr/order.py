"""Canonical order: numbers, then strings, then everything else as terms of a polynomial.

A term sorts by its factors, the last first, each by base and then exponent, and at last by its coefficient. As bases,
numbers precede symbols and symbols precede expressions, of which the shorter come first.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from mathilda.expr import symbols as S
from mathilda.expr.arrays import Packed
from mathilda.expr.structure import has_head, is_list
from mathilda.expr.values import NUMBERS, Association, BigReal, Complex, Compound, Expr, Symbol, Value

Token = tuple[Any, ...]

_NO_MORE_FACTORS, _NUMBER, _STRING, _NUMBER_BASE, _SYMBOL, _COMPOUND = range(6)
_END: Token = (_NO_MORE_FACTORS,)
_ONE: Token = (_NUMBER, 1, 0, 0, True)
_PLUS, _TIMES, _POWER, _DIRECTED_INFINITY = S.Plus, S.Times, S.Power, S.DirectedInfinity
_NATIVELY_ORDERED = ({int}, {float}, {Fraction}, {int, Fraction})


def sort_key(value: Value) -> list[Token]:
    """A flat list of tokens that sorts as the value does, so that no comparison recurses."""
    tokens: list[Token] = []
    pending: list[Any] = [value]
    while pending:
        item = pending.pop()
        kind = type(item)
        if kind is tuple:
            tokens.append(item)
        elif kind in NUMBERS:
            tokens.append((_NUMBER, *_number_key(item)))
        elif kind is str:
            tokens.append((_STRING, *_text_key(item)))
        elif isinstance(item, Symbol):
            tokens += ((_SYMBOL, *_text_key(item.name), 0), _ONE, _END, _ONE)
        elif item.head is _DIRECTED_INFINITY and item.length == 1 and type(item.args[0]) is int:
            tokens.append((_NUMBER, math.copysign(math.inf, item.args[0]), 0, 0, True))
        else:
            pending += reversed(_spell_term(item))
    return tokens


def ordering(values: Sequence[Value]) -> list[int]:
    """The Python indices that put values in canonical order. Equal values keep theirs."""
    return sorted(range(len(values)), key=_sort_keys(values).__getitem__)


def in_order(values: Sequence[Value]) -> list[Value]:
    return [values[index] for index in ordering(values)]


def _sort_keys(values: Sequence[Any]) -> Sequence[Any]:
    kinds = set(map(type, values))
    if kinds in _NATIVELY_ORDERED:
        return values
    if kinds == {str}:
        return list(map(_text_key, values))
    if kinds <= {Expr, Packed} and all(map(is_list, values)):
        rows = [tuple(row.args) for row in values]
        if len(set(map(len, rows))) == 1 and all(set(map(type, column)) in _NATIVELY_ORDERED for column in zip(*rows)):
            return rows
    return list(map(sort_key, values))


def _text_key(text: str) -> tuple[str, str]:
    """Dictionary order, in which a small letter comes just before its capital."""
    return text.casefold(), text.swapcase()


def _number_key(number: Any) -> Token:
    re: Any
    im: Any
    re, im = (number.re, number.im) if type(number) is Complex else (number, 0)
    exact = type(re) in (int, Fraction)
    re, im = (Fraction(*part.as_integer_ratio()) if type(part) is BigReal else part for part in (re, im))
    return re, abs(im), im, exact


def _spell_term(term: Compound) -> list[Any]:
    factors = term.args if term.head is _TIMES and term.length > 1 else (term,)
    coefficient: Any = _ONE
    if type(factors[0]) in NUMBERS:
        coefficient, factors = factors[0], factors[1:]
    spelling: list[Any] = []
    for factor in reversed(factors):
        base, exponent = factor.args if has_head(factor, _POWER, 2) else (factor, _ONE)
        spelling += _spell_base(base)
        spelling.append(exponent)
    return [*spelling, _END, coefficient]


def _spell_base(base: Any) -> list[Any]:
    if isinstance(base, Symbol):
        return [(_SYMBOL, *_text_key(base.name), 0)]
    if type(base) in NUMBERS:
        return [(_NUMBER_BASE, *_number_key(base))]
    if not isinstance(base, Compound):
        return [base]
    if base.head is _PLUS and base.args and (variable := _leading_variable(base.args[-1])):
        first: Any = base.args[0]
        below = base.args[-1] is variable and type(first) in NUMBERS and _number_key(first)[0] < 0
        return [(_SYMBOL, *_text_key(variable.name), -1 if below else 1), *reversed(base.args), _END]
    return [(_COMPOUND, base.length), base.head, *(base.rules() if isinstance(base, Association) else base.args)]


def _leading_variable(term: Value) -> Symbol | None:
    """A sum sorts beside the last variable of its last term: `-1 + x`, `x`, `1 + x`, `y`."""
    if has_head(term, _TIMES) and term.args:
        term = term.args[-1]
    if has_head(term, _POWER, 2):
        term = term.args[0]
    return term if isinstance(term, Symbol) else None
