"""Recognising a body that is all arithmetic. Given a whole list for its variable, it does a loop's work at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from mathilda.evaluator.attributes import NUMERIC
from mathilda.evaluator.definitions import no_shortcut
from mathilda.evaluator.frames import Frame, is_slot
from mathilda.expr import REALS, Expr, Symbol, Value

if TYPE_CHECKING:
    from mathilda.evaluator.core import Evaluator
    from mathilda.evaluator.scope import Scope

FEWEST_AT_ONCE = 64


def are_reals(values: Sequence[Value]) -> bool:
    return REALS.issuperset(map(type, values))


def are_many_reals(values: Sequence[Value]) -> bool:
    return len(values) >= FEWEST_AT_ONCE and are_reals(values)


def threads_over(scope: Scope, body: Value, variable: Value) -> Callable[[Frame], bool]:
    """A test that the body is made of the variable, of real numbers, and of listable builtins that are untouched."""
    heads, leaves, pending = set[Value](), set[Value](), [body]
    while pending:
        if isinstance(part := pending.pop(), Expr) and not is_slot(part):
            if not _is_arithmetic(scope, part.head):
                return lambda frame: False
            heads.add(part.head)
            pending += part.args
        elif type(part) not in REALS:
            leaves.add(part)
    if variable not in leaves or not heads:
        return lambda frame: False
    ev, others = scope.ev, [scope.quote(leaf) for leaf in leaves - {variable}]

    def is_real(value: Value) -> bool:
        return type(ev.definitions[value].value if isinstance(value, Symbol) else value) in REALS

    return lambda frame: all(_is_arithmetic(scope, head) for head in heads) and all(is_real(x(frame)) for x in others)


def _is_arithmetic(scope: Scope, head: Value) -> bool:
    return is_arithmetic_head(scope.ev, head) and not scope.variable(head)


def is_arithmetic_head(ev: Evaluator, head: Value) -> bool:
    """Whether this is a listable, numeric builtin that the program has left untouched."""
    if not isinstance(head, Symbol):
        return False
    definition = ev.definitions[head]
    return definition.attributes & NUMERIC == NUMERIC and definition.scalar is not no_shortcut
