"""Reading the left side of an assignment, to find the place that it names."""

from collections.abc import Callable, Sequence

from mathilda.builtins.language.places import Definable, Parts, PartsOfRule, Place, Several
from mathilda.evaluator import Evaluator, Frame, Scope
from mathilda.evaluator.arguments import splice
from mathilda.evaluator.rules import called
from mathilda.expr import (
    Association,
    Expr,
    S,
    Symbol,
    Value,
    has_head,
    is_list,
    root_symbol,
)

_KEY = S.Key


def left_side(ev: Evaluator, pattern: Value) -> Value:
    """The left side of a definition, with its head and arguments evaluated but not the call itself."""
    if has_head(pattern, S.Condition, 2):
        return pattern.with_args([left_side(ev, pattern.args[0]), pattern.args[1]])
    if not isinstance(pattern, Expr) or called(pattern) is not pattern:
        return pattern
    head = ev.evaluate(pattern.head) if isinstance(pattern.head, Symbol) else left_side(ev, pattern.head)
    args = ev.scope.gather(pattern.args, ev.attributes_of(head))([])
    return Expr(head, splice(args))


def locator(scope: Scope, target: Value) -> Callable[[Frame], Place]:
    """Analyse the left side of an assignment. The result evaluates its indices, once, and gives the place."""
    ev = scope.ev
    if is_list(target):
        locators = [locator(scope, item) for item in target.args]
        return lambda frame: Several([locate(frame) for locate in locators])
    if has_head(target, S.Part) and target.length > 1:
        whole, path = locator(scope, target.args[0]), scope.gather(target.args[1:])
        if isinstance(name := target.args[0], Symbol) and not scope.variable(name):
            return lambda frame: Parts(ev, name, path(frame))
        return lambda frame: _within(whole(frame), path(frame))
    if isinstance(target, Expr) and not scope.variable(target) and isinstance(root_symbol(target), Symbol):
        return _call_locator(scope, target)
    quoted = scope.quote(target)

    def locate(frame: Frame) -> Place:
        if isinstance(found := quoted(frame), Symbol):
            return Parts(ev, found)
        return locator(ev.scope, found)([]) if found is not target else Definable(ev, found)

    return locate


def _within(whole: Place, path: Sequence[Value]) -> Place:
    return Parts(whole.ev, whole.name, [*whole.path, *path]) if isinstance(whole, Parts) else PartsOfRule(whole, path)


def _call_locator(scope: Scope, target: Expr) -> Callable[[Frame], Place]:
    """`f[x][y]` is an entry of nested associations if that is what `f` holds, and otherwise a definition."""
    ev, quoted, levels, root = scope.ev, scope.quote(target), [], target
    while isinstance(root, Expr) and not scope.variable(root):
        levels.append(root.args)
        root = root.head  # type: ignore[assignment]
    owner, arguments = scope.quote(root), scope.gather([arg for args in reversed(levels) for arg in args])

    def locate(frame: Frame) -> Place:
        if isinstance(name := owner(frame), Symbol):
            definition = ev.definitions[name]
            if isinstance(definition.value, Association):
                return Parts(ev, name, [Expr(_KEY, (arg,)) for arg in arguments(frame)])
            if definition.value is None and not definition.attributes and len(levels) == 1:
                return Definable(ev, Expr(name, splice(arguments(frame))))
        return Definable(ev, left_side(ev, quoted(frame)))

    return locate
