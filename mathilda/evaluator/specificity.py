"""Which of two definitions is the more general, so that the other is tried first."""

from collections.abc import Sequence

from mathilda.expr import Expr, S, Value, call, has_head, head_of, same, subexpressions
from mathilda.expr.structure import with_symbols_changed

_RUNS = (S.BlankSequence, S.BlankNullSequence, S.Repeated, S.RepeatedNull, S.OptionsPattern, S.Optional)
_NARROWED = (S.Condition, S.PatternTest)


def anonymous(pattern: Value) -> Value:
    """The pattern with its names numbered, so that patterns which differ only in them are the same."""
    names = [part.args[0] for part in subexpressions(pattern) if has_head(part, S.Pattern, 2)]
    numbers = {name: call(S.Slot, number) for number, name in enumerate(dict.fromkeys(names))}
    return with_symbols_changed(pattern, lambda name: numbers.get(name, name))


def is_more_general(wide: Value, narrow: Value) -> bool:
    """Whether one pattern plainly matches all that another does, and more."""
    return (
        _covers(wide, narrow) and not _repeats_a_name(wide) and (not _covers(narrow, wide) or _repeats_a_name(narrow))
    )


def _repeats_a_name(pattern: Value) -> bool:
    names = [part.args[0] for part in subexpressions(pattern) if has_head(part, S.Pattern, 2)]
    return len(set(names)) < len(names)


def _bare(pattern: Value) -> Value:
    while has_head(pattern, S.Pattern, 2) or has_head(pattern, S.HoldPattern, 1):
        pattern = pattern.args[-1]
    return pattern


def _covers(wide: Value, narrow: Value) -> bool:
    wide, narrow = _bare(wide), _bare(narrow)
    if same(wide, narrow):
        return True
    if isinstance(narrow, Expr) and narrow.head in _NARROWED and narrow.args:
        return _covers(wide, narrow.args[0])
    if has_head(narrow, S.Alternatives):
        return all(_covers(wide, branch) for branch in narrow.args)
    if not isinstance(wide, Expr):
        return False
    if wide.head is S.Alternatives:
        return any(_covers(branch, narrow) for branch in wide.args)
    if wide.head is S.Blank:
        return head_of(narrow) not in _RUNS and (not wide.args or same(wide.args[0], _head_matched(narrow)))
    if wide.head in _NARROWED or not isinstance(narrow, Expr):
        return False
    return _covers(wide.head, narrow.head) and _covers_arguments(wide.args, narrow.args)


def _head_matched(pattern: Value) -> Value:
    return pattern.args[0] if has_head(pattern, S.Blank, 1) else head_of(pattern)


def _covers_arguments(wide: Sequence[Value], narrow: Sequence[Value]) -> bool:
    if not wide:
        return not narrow
    first = _bare(wide[0])
    if isinstance(first, Expr) and first.head in _RUNS:
        counts = range(first.head in (S.BlankSequence, S.Repeated), len(narrow) + 1)
        return any(
            _covers_run(first, narrow[:count]) and _covers_arguments(wide[1:], narrow[count:]) for count in counts
        )
    return bool(narrow) and _covers(first, narrow[0]) and _covers_arguments(wide[1:], narrow[1:])


def _covers_run(wide: Expr, narrow: Sequence[Value]) -> bool:
    items = [_bare(item) for item in narrow]
    if not items or (len(items) == 1 and same(wide, items[0])):
        return True
    if wide.head is S.Optional:
        return len(items) == 1 and bool(wide.args) and _covers(wide.args[0], items[0])
    if wide.head in (S.BlankSequence, S.BlankNullSequence):
        if wide.head is S.BlankSequence and any(has_head(item, S.BlankNullSequence) for item in items):
            return False
        return not wide.args or all(_covers(Expr(S.Blank, wide.args), item) for item in items)
    return wide.head is not S.OptionsPattern and bool(wide.args) and all(_covers(wide.args[0], x) for x in items)
