"""Rules: the definitions of a symbol, and the rules that programs apply themselves."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from mathilda.evaluator.attributes import FLAT, ORDERLESS
from mathilda.evaluator.frames import Code
from mathilda.evaluator.matching import Matcher, anything
from mathilda.evaluator.patterns import Analysis, is_literal, is_pattern_head, on_value
from mathilda.evaluator.quoting import pattern_names
from mathilda.evaluator.specificity import anonymous, is_more_general
from mathilda.expr import (
    INERT,
    LITERALS,
    Compound,
    Expr,
    S,
    Symbol,
    Value,
    call,
    has_head,
    key,
    listed,
    root_symbol,
    same,
    subexpressions,
)

if TYPE_CHECKING:
    from mathilda.evaluator.core import Evaluator

T = TypeVar("T")

_MOST_CACHED = 2000
_REJECTED, _OPTIONS, _BEFORE, _AFTER = map(Symbol, ("rejected", "options", "before", "after"))
_MAY_END_IN_A_CONDITION = (S.With, S.Module, S.Block, S.CompoundExpression)


class Rule:
    """`pattern :> body`, analysed on first use.

    A definition's rule (`defines`) matches a list of arguments and evaluates its body. Any other matches one value and
    gives its body unevaluated.
    """

    def __init__(self, ev: Evaluator, pattern: Value, body: Value, defines: bool = False) -> None:
        self.ev = ev
        self.pattern = pattern
        self.body = body
        self.defines = defines
        self.generation = -1
        self.first_head: Symbol | None = None
        self.arity: int | None = None  # if there is one, any so many arguments match, and `apply` takes no others
        self.apply: Callable[[Any], Value | None] = self._analyse_and_apply

    def _analyse_and_apply(self, subject: Any) -> Value | None:
        self.analyse()
        return self.apply(subject)

    def analyse(self) -> None:
        self.generation, self.arity = self.ev.generation, None
        whole = _with_options(*_with_condition(self.pattern, self.body))
        part = _within_flat_call(self.ev, *whole)
        self._variants = [self._variant(*variant) for variant in (whole, part) if variant]
        self.first_head = None if part else _head_of_first_argument(self.ev, whole[0])
        (search, test, *_), size, body = self._variants[0]

        def first_way(subject: Any) -> Value | None:
            for _ in search(subject, frame := [None] * size):
                return body(frame)
            return None

        if part or is_guarded(whole[1]):
            self.apply = lambda subject: next(self.results(subject), None)
        elif self.defines and _takes_arguments_as_they_are(whole[0]):
            self.arity, self.apply = size, body
        elif test:
            self.apply = lambda subject: body(frame) if test(subject, frame := [None] * size) else None
        else:
            self.apply = first_way

    def results(self, subject: Any, whole: bool = False) -> Iterator[Value]:
        """The body's value for each way of matching the subject or, unless `whole`, some of its Flat arguments."""
        if self.generation != self.ev.generation:
            self.analyse()
        for matcher, size, body in self._variants[: 1 if whole else None]:
            frame = [None] * size
            for _ in matcher.search(subject, frame):
                if (result := body(frame.copy())) is not _REJECTED:
                    yield result

    def _variant(self, pattern: Value, body: Value) -> tuple[Matcher, int, Code]:
        analysis = Analysis(self.ev, pattern)
        if not self.defines:
            matcher = on_value(analysis.matcher(pattern))
            if not is_guarded(body):
                return matcher, len(analysis.places), analysis.scope().quote(body)
            held = analysis.scope().compile(_guarded(body, lambda result: call(S.HoldComplete, result)))
            return matcher, len(analysis.places), lambda frame: _released(held(frame))
        matcher = _definition_matcher(analysis, pattern)
        if is_guarded(body):
            return matcher, len(analysis.places), analysis.scope().compile(_guarded(body, lambda result: result))
        return matcher, len(analysis.places), analysis.scope(tail=True).last(body)


class RuleSet:
    """The down, sub or up values of one symbol. Literal ones are found by hashing, the others most specific first.

    The pattern of a down value is the whole call. That of a sub or an up value is wrapped in `Sequence`, whose one
    argument is the whole call.
    """

    def __init__(self, ev: Evaluator) -> None:
        self.ev = ev
        self.literals: dict[Hashable, Rule] = {}
        self.rules: list[Rule] = []
        self._literal_heads: set[Value] = set()  # of first arguments, so that no other expression is hashed in vain

    def __iter__(self) -> Iterator[Rule]:
        yield from self.literals.values()
        yield from self.rules

    def apply(self, args: list[Value]) -> Value | None:
        ev, count = self.ev, len(args)
        first = args[0] if args else None
        head = None if type(first) is int or not isinstance(first, Compound) else first.head
        if self.literals and (head is None or head in self._literal_heads):
            name = first if count == 1 and type(first) is int else _literal_key(args)
            if rule := self.literals.get(name):
                if type(body := rule.body) in LITERALS:
                    return body
                return ev.nested(ev.evaluate, body) if _is_evaluated(body) else ev.nested(rule.apply, args)
        for rule in self.rules:
            if rule.generation != ev.generation:
                rule.analyse()
            may_match = rule.arity == count or (
                rule.arity is None and (rule.first_head is None or rule.first_head is head)
            )
            if may_match and (result := ev.nested(rule.apply, args)) is not None:
                return result
        return None

    def add(self, pattern: Value, body: Value) -> None:
        new = Rule(self.ev, pattern, body, defines=True)
        is_plain = isinstance(pattern, Expr) and (LITERALS.issuperset(map(type, pattern.args)) or is_literal(pattern))
        if is_plain and isinstance(pattern, Expr) and not is_guarded(body):
            self.literals[_literal_key(pattern.args)] = new
            if pattern.args and isinstance(pattern.args[0], Compound):
                self._literal_heads.add(pattern.args[0].head)
            return
        signature, rules = _signature(new), list(self.rules)
        for index, old in enumerate(rules):
            if same(_signature(old), signature):
                rules[index] = new
                break
        else:
            wider = (index for index, old in enumerate(rules) if is_more_general(_reach(old), _reach(new)))
            rules.insert(next(wider, len(rules)), new)
        self.rules = rules

    def remove(self, pattern: Value) -> bool:
        if isinstance(pattern, Expr) and self.literals.pop(_literal_key(pattern.args), None) is not None:
            return True
        before, unwanted = len(self.rules), anonymous(pattern)
        self.rules = [rule for rule in self.rules if not same(anonymous(rule.pattern), unwanted)]
        return len(self.rules) < before


def predicate(ev: Evaluator, pattern: Value) -> Callable[[Value], bool]:
    """A Python function that says whether a value matches the pattern."""
    if not isinstance(pattern, Compound) or pattern.stamp == INERT:
        return lambda value: same(pattern, value)

    def analyse() -> Callable[[Value], bool]:
        analysis = Analysis(ev, pattern)
        matcher, size = on_value(analysis.matcher(pattern)), len(analysis.places)
        if matcher.test is anything:
            return lambda value: True
        if test := matcher.test:
            return lambda value: test(value, [None] * size)
        return lambda value: any(True for _ in matcher.search(value, [None] * size))

    return cached(ev, (predicate, pattern), analyse)


def replacement(ev: Evaluator, rule: Expr) -> Rule:
    """The analysis of `lhs -> rhs` or `lhs :> rhs`. Its `apply` gives the replacement, unevaluated, or None."""

    def analyse() -> Rule:
        (analysed := Rule(ev, rule.args[0], rule.args[1])).analyse()
        return analysed

    return cached(ev, rule, analyse)


def cached(ev: Evaluator, name: Hashable, analyse: Callable[[], T]) -> T:
    if (found := ev.analysed.get(name)) is None:
        if len(ev.analysed) >= _MOST_CACHED:
            ev.analysed.clear()
        found = ev.analysed[name] = analyse()
    return found


def _literal_key(args: Sequence[Value]) -> Hashable:
    return args[0] if len(args) == 1 and type(args[0]) is not float else (None, *map(key, args))


def _is_evaluated(body: Value) -> bool:
    return not isinstance(body, Compound) or body.stamp > 0


def _reach(rule: Rule) -> Value:
    """A pattern for the calls that a rule applies to, its body's condition included."""
    pattern, body = _with_condition(rule.pattern, rule.body)
    return call(S.Condition, pattern, body) if is_guarded(body) else pattern


def _signature(rule: Rule) -> Value:
    return anonymous(_reach(rule))


def _with_condition(pattern: Value, body: Value) -> tuple[Value, Value]:
    """`pattern :> body /; test` is `pattern /; test :> body`."""
    while has_head(body, S.Condition, 2):
        pattern, body = call(S.Condition, pattern, body.args[1]), body.args[0]
    return pattern, body


def is_guarded(body: Value) -> bool:
    """Whether the body ends in a condition, which may share its local variables."""
    while isinstance(body, Expr) and body.stamp != INERT and body.args and body.head in _MAY_END_IN_A_CONDITION:
        body = body.args[-1]
    return has_head(body, S.Condition, 2)


def _guarded(body: Any, accept: Callable[[Value], Value]) -> Value:
    if body.head is S.Condition:
        return call(S.If, body.args[1], accept(body.args[0]), _REJECTED, _REJECTED)
    return Expr(body.head, [*body.args[:-1], _guarded(body.args[-1], accept)])


def _released(result: Value) -> Value:
    return result.args[0] if has_head(result, S.HoldComplete, 1) else _REJECTED


def _with_options(pattern: Value, body: Value) -> tuple[Value, Value]:
    """Name what `OptionsPattern` matches, and pass it to each `OptionValue`."""
    found = next((part for part in subexpressions(pattern) if has_head(part, S.OptionsPattern)), None)
    if not isinstance(found, Expr):
        return pattern, body
    owner = called(pattern)
    if has_head(owner, S.Sequence, 1):
        owner = owner.args[0]
    defaults = found.args[0] if found.args else root_symbol(owner) or listed([])

    def rewrite(value: Value) -> Value:
        if not isinstance(value, Expr) or value.stamp == INERT:
            return value
        if value is found:
            return call(S.Pattern, _OPTIONS, value)
        args = [rewrite(arg) for arg in value.args]
        if value.head is S.OptionValue and len(args) in (1, 2):
            return call(S.OptionValue, defaults if len(args) == 1 else args[0], listed([_OPTIONS]), args[-1])
        return Expr(rewrite(value.head), args)

    return rewrite(pattern), rewrite(body)


def called(pattern: Value) -> Value:
    """The call within a pattern's conditions, `HoldPattern` and name."""
    while has_head(pattern, S.Condition, 2) or has_head(pattern, S.HoldPattern, 1) or has_head(pattern, S.Pattern, 2):
        pattern = pattern.args[pattern.head is S.Pattern]
    return pattern


def _within_flat_call(ev: Evaluator, pattern: Value, body: Value) -> tuple[Value, Value] | None:
    """The rule that applies this one to some of the arguments of a Flat head, and keeps the others."""
    if has_head(pattern, S.Condition, 2) or has_head(pattern, S.HoldPattern, 1) or has_head(pattern, S.Sequence, 1):
        inner = _within_flat_call(ev, pattern.args[0], body)
        return inner and (Expr(pattern.head, [inner[0], *pattern.args[1:]]), inner[1])
    if not isinstance(pattern, Expr) or not (attributes := ev.attributes_of(pattern.head)) & FLAT:
        return None
    if is_guarded(body) or not pattern.args:
        return None
    before = [] if attributes & ORDERLESS else [_BEFORE]
    leading, trailing = (
        [call(S.Pattern, name, call(S.BlankNullSequence)) for name in names] for names in (before, [_AFTER])
    )
    return Expr(pattern.head, [*leading, *pattern.args, *trailing]), Expr(pattern.head, [*before, body, _AFTER])


def _definition_matcher(analysis: Analysis, pattern: Value) -> Matcher:
    """A matcher of the arguments of a call, which need not be built unless the pattern names the whole of it."""
    if has_head(pattern, S.Condition, 2):
        return analysis.conditional(_definition_matcher(analysis, pattern.args[0]), pattern.args[1])
    if has_head(pattern, S.HoldPattern, 1):
        return _definition_matcher(analysis, pattern.args[0])
    assert isinstance(pattern, Expr)
    if pattern.head is not S.Pattern:
        return analysis.arguments(pattern.head, pattern.args)
    search, head = analysis.matcher(pattern).search, root_symbol(called(pattern)) or S.Null
    return Matcher(lambda args, frame: search(Expr(head, args), frame))


def _head_of_first_argument(ev: Evaluator, pattern: Value) -> Symbol | None:
    """The head that a call's first argument must have to match, which rules most definitions out at a glance."""
    call = called(pattern)
    if not isinstance(call, Expr) or is_pattern_head(call.head) or ev.attributes_of(call.head) or not call.args:
        return None
    first = call.args[0]
    if not isinstance(first, Expr) or not isinstance(first.head, Symbol) or is_pattern_head(first.head):
        return None
    return None if any(has_head(arg, S.Optional) for arg in first.args) else first.head


def _takes_arguments_as_they_are(pattern: Value) -> bool:
    """Whether the pattern is `f[x_, y_, ...]`, so that the list of arguments can serve as the frame."""
    if not isinstance(pattern, Expr) or pattern.head is S.Pattern:
        return False
    plain = all(has_head(arg, S.Pattern, 2) and has_head(arg.args[1], S.Blank, 0) for arg in pattern.args)
    return plain and len(pattern_names(pattern)) == pattern.length
