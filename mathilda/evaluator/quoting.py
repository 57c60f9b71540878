"""Substitution: putting the values of variables into an expression without evaluating it, and without capture."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeGuard

from mathilda.evaluator.frames import Code, Frame, Role, Run, is_slot
from mathilda.expr import (
    INERT,
    Expr,
    S,
    Symbol,
    Value,
    has_head,
    is_list,
    one_or_many,
    subexpressions,
    symbol,
)
from mathilda.expr.structure import with_symbols_changed

if TYPE_CHECKING:
    from mathilda.evaluator.scope import Scope

_FUNCTION, _PATTERN = S.Function, S.Pattern
_LOCALISERS = frozenset({S.With, S.Module})
_RULES = frozenset({S.Rule, S.RuleDelayed, S.Condition, S.Set, S.SetDelayed, S.UpSet, S.UpSetDelayed})
_TAGGED_RULES = frozenset({S.TagSet, S.TagSetDelayed})


def pattern_names(pattern: Value) -> list[Symbol]:
    named = (part.args[0] for part in subexpressions(pattern) if has_head(part, _PATTERN, 2))
    return list(dict.fromkeys(name for name in named if isinstance(name, Symbol)))


def is_initialiser(value: Value) -> TypeGuard[Expr]:
    return has_head(value, S.Set, 2) or has_head(value, S.SetDelayed, 2)


def bound_names(expr: Expr) -> list[Symbol]:
    """The symbols that a scoping construct or a rule makes its own."""
    head = expr.head
    if not isinstance(head, Symbol) or expr.length < 2:
        return []
    if head in _RULES or head in _TAGGED_RULES:
        return pattern_names(expr.args[head in _TAGGED_RULES])
    if head is _FUNCTION or (head in _LOCALISERS and is_list(expr.args[0])):
        names = (item.args[0] if is_initialiser(item) else item for item in one_or_many(expr.args[0]))
        return [name for name in names if isinstance(name, Symbol) and name is not S.Null]
    return []


def uses_slots(expr: Expr) -> bool:
    """Whether this is a pure function with no named parameters."""
    return expr.head is _FUNCTION and (expr.length == 1 or (expr.length > 1 and expr.args[0] is S.Null))


def quote(scope: Scope, value: Value) -> Code:
    return _builder(scope, value) or (lambda frame: value)


def _builder(scope: Scope, value: Value) -> Code | None:
    """Code that rebuilds a value from the frame, or None if the value mentions no variable."""
    if not scope.variables:
        return None
    if variable := scope.variable(value):
        place = variable.place
        return lambda frame: frame[place]
    if not isinstance(value, Expr) or value.stamp == INERT:
        return None
    if uses_slots(value):
        scope = scope.without(filter(is_slot, scope.variables))
    elif names := bound_names(value):
        return _binder(scope, value, names)
    return _assembler(value, [_builder(scope, part) for part in (value.head, *value.args)])


def _assembler(expr: Expr, builders: Sequence[Code | None]) -> Code | None:
    if not any(builders):
        return None
    parts = [expr.head, *expr.args]
    holes = [(index, builder) for index, builder in enumerate(builders) if builder][::-1]

    def build(frame: Frame) -> Value:
        built = parts.copy()
        for index, builder in holes:
            part = builder(frame)
            if type(part) is Run and index:
                built[index : index + 1] = part.args
            else:
                built[index] = part
        return Expr(built.pop(0), built)

    return build


def _binder(scope: Scope, expr: Expr, names: Sequence[Symbol]) -> Code | None:
    """A construct's own names hide outer variables, and are renamed if what is put inside it mentions them."""
    is_rule = expr.head in _RULES or expr.head in _TAGGED_RULES
    own = [name for name in names if is_rule or not _is_pattern_variable(scope, name)]
    inner = scope.without(own)
    builders = [_builder(inner, part) for part in (expr.head, *expr.args)]
    if expr.head in _LOCALISERS:
        builders[1] = _initialisers(scope, inner, expr.args[0])
    if (build := _assembler(expr, builders)) is None:
        return None
    places = {variable.place for variable in inner.mentioned_in(expr)}

    def build_without_capture(frame: Frame) -> Value:
        mentioned = {part for place in places for part in subexpressions(frame[place]) if isinstance(part, Symbol)}
        if mentioned.isdisjoint(own):
            return build(frame)
        return quote(scope, _renamed(expr, {name: symbol(f"{name.name}$") for name in own}))(frame)

    return build_without_capture


def _is_pattern_variable(scope: Scope, name: Symbol) -> bool:
    variable = scope.variable(name)
    return variable is not None and variable.role in (Role.PATTERN, Role.SEQUENCE)


def _initialisers(outer: Scope, inner: Scope, locals_: Value) -> Code | None:
    """In `{x = value, ...}` the names are inside the construct and the values outside it."""

    def initialiser(item: Value) -> Code | None:
        if is_initialiser(item):
            return _assembler(item, [None, _builder(inner, item.args[0]), _builder(outer, item.args[1])])
        return _builder(inner, item)

    return _assembler(locals_, [None, *map(initialiser, locals_.args)]) if is_list(locals_) else None


def _renamed(expr: Expr, names: Mapping[Symbol, Symbol]) -> Expr:
    def rename(value: Value) -> Value:
        return with_symbols_changed(value, lambda name: names.get(name, name))

    def rename_local(item: Value) -> Value:
        if is_initialiser(item):
            return Expr(item.head, (rename(item.args[0]), item.args[1]))
        return rename(item)

    first, *rest = expr.args
    if expr.head in _LOCALISERS and is_list(first):
        return Expr(expr.head, [first.with_args([rename_local(item) for item in first.args]), *map(rename, rest)])
    return Expr(expr.head, [rename(arg) for arg in expr.args])


def own_names(scope: Scope, names: Sequence[Value]) -> bool:
    """Whether a construct may take these as the names of its variables, as no substitution will change them."""
    return all(isinstance(name, Symbol) and not _is_pattern_variable(scope, name) for name in names)
