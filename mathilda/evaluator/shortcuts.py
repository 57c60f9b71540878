"""Code for calls of one or two arguments, such as `n - 1`, that the builtin's shortcut can usually answer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from mathilda.evaluator.attributes import LISTABLE
from mathilda.evaluator.definitions import Definition, no_shortcut
from mathilda.evaluator.frames import Code, Frame, Role
from mathilda.evaluator.listable import on_short_vectors
from mathilda.expr import LIST, LITERALS, NUMBERS, Expr, S, Symbol, Value

if TYPE_CHECKING:
    from mathilda.evaluator.core import Evaluator
    from mathilda.evaluator.scope import Scope

_FORMULAS = frozenset({*NUMBERS, Symbol, S.Plus, S.Times, S.Power})


def shortcut_call(scope: Scope, head: Symbol, definition: Definition, args: Sequence[Value]) -> Code:
    """A call that tries the builtin's shortcut before anything else."""
    ev, left, constant = scope.ev, scope.compile(args[0]), args[-1]
    right = scope.compile(constant) if len(args) == 2 else left
    formula = definition.builtin and definition.builtin.formula

    def apply_to_two(a: Any, b: Any) -> Value:
        left_head = a.head if type(a) is Expr else type(a)
        right_head = b.head if type(b) is Expr else type(b)
        if left_head is LIST or right_head is LIST:
            if definition.attributes & LISTABLE and (short := on_short_vectors(definition.scalar, a, b)):
                return short
        elif left_head in _FORMULAS and right_head in _FORMULAS and formula and _is_untouched(ev, definition):
            if type(result := formula(a, b)) is Expr and not result.stamp:
                result.stamp = ev.epoch
            if result is not None:
                return result
        return ev.apply(ev.evaluate(head) if definition.value else head, [a, b])

    def unary(frame: Frame) -> Value:
        result = definition.scalar(a := left(frame))
        return ev.apply(ev.evaluate(head) if definition.value else head, [a]) if result is None else result

    def with_constant(frame: Frame) -> Value:
        result = definition.scalar(a := left(frame), constant)
        return apply_to_two(a, constant) if result is None else result

    def binary(frame: Frame) -> Value:
        result = definition.scalar(a := left(frame), b := right(frame))
        return apply_to_two(a, b) if result is None else result

    def variable_with_constant(frame: Frame) -> Value:
        result = definition.scalar(a, constant) if type(a := frame[place]) in LITERALS else None
        return with_constant(frame) if result is None else result

    if len(args) == 1 or type(constant) not in LITERALS:
        return unary if len(args) == 1 else binary
    place, role = scope.variable(args[0]) or (0, Role.LOCAL)
    return with_constant if role is Role.LOCAL else variable_with_constant


def _is_untouched(ev: Evaluator, definition: Definition) -> bool:
    """Whether no rule of the program's could apply to a call of this builtin."""
    return definition.scalar is not no_shortcut and not ev.has_up_values
