"""Code for calls of one or two arguments, such as `n - 1`, that the builtin's shortcut can usually answer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from mathilda.evaluator.attributes import LISTABLE
from mathilda.evaluator.definitions import Definition, no_shortcut
from mathilda.evaluator.frames import Code, Frame, Role
from mathilda.evaluator.listable import on_short_vector, on_short_vectors
from mathilda.expr import LIST, LITERALS, NUMBERS, Expr, S, Symbol, Value

if TYPE_CHECKING:
    from mathilda.evaluator.core import Evaluator
    from mathilda.evaluator.scope import Scope

_FORMULAS = frozenset({*NUMBERS, Symbol, S.Plus, S.Times, S.Power})


def shortcut_call(scope: Scope, head: Symbol, definition: Definition, args: Sequence[Value]) -> Code:
    """A call that tries the builtin's shortcut before anything else."""
    if len(args) == 1:
        return _unary(scope.ev, head, definition, scope.compile(args[0]))
    left, constant, otherwise = scope.compile(args[0]), args[1], _without_shortcut(scope.ev, head, definition)
    right = scope.compile(constant)

    def binary(frame: Frame) -> Value:
        result = definition.scalar(a := left(frame), b := right(frame))
        return otherwise(a, b) if result is None else result

    def with_constant(frame: Frame) -> Value:
        result = definition.scalar(a := left(frame), constant)
        return otherwise(a, constant) if result is None else result

    def variable_with_constant(frame: Frame) -> Value:
        result = definition.scalar(a, constant) if type(a := frame[place]) in LITERALS else None
        return with_constant(frame) if result is None else result

    def local_with_constant(frame: Frame) -> Value:
        result = definition.scalar(a, constant) if type(a := frame[place].definition.value) in LITERALS else None
        return with_constant(frame) if result is None else result

    if type(constant) not in LITERALS or not (variable := scope.variable(args[0])):
        return with_constant if type(constant) in LITERALS else binary
    place = variable.place
    return local_with_constant if variable.role is Role.LOCAL else variable_with_constant


def _unary(ev: Evaluator, head: Symbol, definition: Definition, operand: Code) -> Code:
    def run(frame: Frame) -> Value:
        result = definition.scalar(a := operand(frame))
        if result is None and definition.attributes & LISTABLE:
            result = on_short_vector(definition.scalar, a)
        return ev.apply(ev.evaluate(head) if definition.value else head, [a]) if result is None else result

    return run


def _without_shortcut(ev: Evaluator, head: Symbol, definition: Definition) -> Callable[[Any, Any], Value]:
    """The call on two values that the shortcut passed over. A formula that a loop repeats is worked out once."""
    formula = definition.builtin and definition.builtin.formula
    last: Any = None
    last_a = last_b = last

    def apply(a: Any, b: Any) -> Value:
        nonlocal last_a, last_b, last
        left_head = a.head if type(a) is Expr else type(a)
        right_head = b.head if type(b) is Expr else type(b)
        if left_head is LIST or right_head is LIST:
            if definition.attributes & LISTABLE and (short := on_short_vectors(definition.scalar, a, b)):
                return short
        elif formula and definition.scalar is not no_shortcut and not ev.has_up_values:
            if a is last_a and b is last_b and type(last) is Expr and last.stamp == ev.epoch:
                return last
            if left_head in _FORMULAS and right_head in _FORMULAS and (result := formula(a, b)) is not None:
                if type(result) is Expr and not result.stamp:
                    result.stamp = ev.epoch
                last_a, last_b, last = a, b, result
                return result
        return ev.apply(ev.evaluate(head) if definition.value else head, [a, b])

    return apply
