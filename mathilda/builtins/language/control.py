"""Sequencing, branches and loops"""

from mathilda.evaluator import A, Code, Decline, Frame, Scope, builtin, form, predicate
from mathilda.evaluator.arguments import splice
from mathilda.evaluator.signals import Break, Continue, Return
from mathilda.expr import FALSE, NULL, TRUE, Expr, S, Symbol, Value


@form("CompoundExpression", A.HOLD_ALL)
def compound_expression(scope: Scope, *statements: Value) -> Code:
    """`a; b; ...` evaluates each in turn, and gives the last.

    >> x = 2; x + 1
    3
    """
    *steps, last = map(scope.compile, statements or (NULL,))

    def run(frame: Frame) -> Value:
        for step in steps:
            step(frame)
        return last(frame)

    return run


@form("If", A.HOLD_REST)
def if_(scope: Scope, condition: Value, *branches: Value) -> Code:
    """`If[test, t, f, u]` gives `t` if the test is `True`, `f` if it is `False`, and `u` if it is neither.

    >> {If[1 < 2, "yes", "no"], If[1 > 2, "yes"]}
    {"yes", Null}
    """
    if not 1 <= len(branches) <= 3:
        raise Decline("argx", "It takes a test and one to three branches.")
    test, if_true, if_false = scope.compile(condition), scope.last(branches[0]), scope.last([*branches, NULL][1])
    neither = scope.last(branches[2]) if len(branches) == 3 else None
    leave = scope.leaving(S.If, *branches)

    def run(frame: Frame) -> Value:
        truth = test(frame)
        if truth is TRUE:
            return if_true(frame)
        if truth is FALSE:
            return if_false(frame)
        return neither(frame) if neither else _with_first(truth, leave(frame, None))

    return run


def _with_first(first: Value, rest: Value) -> Value:
    assert isinstance(rest, Expr)
    return Expr(rest.head, [first, *rest.args], rest.stamp)


@form("Which", A.HOLD_ALL)
def which(scope: Scope, *clauses: Value) -> Code:
    """`Which[test1, value1, test2, value2, ...]` gives the value after the first test that is `True`.

    >> Which[2 < 1, "a", 1 < 2, "b"]
    "b"
    """
    if len(clauses) % 2:
        raise Decline("argct", "Each test needs a value after it.")
    cases = [
        (scope.compile(clauses[i]), scope.last(clauses[i + 1]), scope.leaving(S.Which, *clauses[i + 1 :]))
        for i in range(0, len(clauses), 2)
    ]

    def run(frame: Frame) -> Value:
        for test, value, leave in cases:
            if (truth := test(frame)) is not FALSE:
                return value(frame) if truth is TRUE else _with_first(truth, leave(frame, None))
        return NULL

    return run


@form("Switch", A.HOLD_REST)
def switch(scope: Scope, subject: Value, *clauses: Value) -> Code:
    """`Switch[x, pattern1, value1, ...]` gives the value after the first pattern that `x` matches.

    >> Switch[2.5, _Integer, "whole", _Real, "real"]
    "real"
    """
    if not clauses or len(clauses) % 2:
        raise Decline("argct", "It takes an expression, and then patterns with a value after each.")
    ev, evaluated, leave = scope.ev, scope.compile(subject), scope.leaving(S.Switch, *clauses)
    cases = list(zip(map(scope.compile, clauses[::2]), map(scope.last, clauses[1::2])))

    def run(frame: Frame) -> Value:
        x = evaluated(frame)
        for pattern, value in cases:
            if predicate(ev, pattern(frame))(x):
                return value(frame)
        return _with_first(x, leave(frame, None))

    return run


def _connective(scope: Scope, head: Symbol, neutral: Symbol, decisive: Symbol, operands: tuple[Value, ...]) -> Code:
    ev, codes = scope.ev, [scope.compile(operand) for operand in operands]

    def run(frame: Frame) -> Value:
        undecided: tuple[Value, ...] = ()
        for code in codes:
            if (truth := code(frame)) is decisive:
                return decisive
            if truth is not neutral:
                undecided += (truth,)
        if len(undecided) < 2:
            return undecided[0] if undecided else neutral
        return Expr(head, splice(undecided, head), ev.epoch)

    return run


@form("And", A.HOLD_ALL | A.FLAT | A.ONE_IDENTITY)
def and_(scope: Scope, *operands: Value) -> Code:
    """`a && b && ...` is `True` if all are. It stops at the first that is `False`.

    >> {1 < 2 && 2 < 3, True && p}
    {True, p}
    """
    return _connective(scope, S.And, TRUE, FALSE, operands)


@form("Or", A.HOLD_ALL | A.FLAT | A.ONE_IDENTITY)
def or_(scope: Scope, *operands: Value) -> Code:
    """`a || b || ...` is `True` if any is. It stops at the first that is.

    >> 2 < 1 || 2 < 3
    True
    """
    return _connective(scope, S.Or, FALSE, TRUE, operands)


@form("While", A.HOLD_ALL)
def while_(scope: Scope, condition: Value, body: Value = NULL) -> Code:
    """`While[test, body]` evaluates the body for as long as the test is `True`.

    >> n = 1; While[n < 100, n *= 2]; n
    128
    """
    return for_(scope, NULL, condition, NULL, body)


@form("For", A.HOLD_ALL)
def for_(scope: Scope, start: Value, condition: Value, increment: Value, body: Value = NULL) -> Code:
    """`For[start, test, step, body]` evaluates `start`, and then the body and the step while the test is `True`.

    >> s = 0; For[i = 1, i <= 4, i++, s += i]; s
    10
    """
    begin, test, visit = map(scope.compile, (start, condition, body))
    step = None if increment is NULL else scope.compile(increment)

    def run(frame: Frame) -> Value:
        begin(frame)
        while test(frame) is TRUE:
            try:
                visit(frame)
            except Break:
                break
            except Continue:
                pass
            if step:
                step(frame)
        return NULL

    return run


@builtin("Return")
def return_(value: Value = NULL) -> Value:
    """`Return[x]` leaves the innermost definition, `Do` or `Scan`, with the value `x`.

    >> f[x_] := (If[x < 0, Return["negative"]]; Sqrt[x]); f[-4]
    "negative"
    """
    raise Return(value)


@builtin("Break")
def break_() -> Value:
    """`Break[]` leaves the innermost `Do`, `For` or `While`.

    >> Do[If[i > 3, Break[]]; last = i, {i, 10}]; last
    3
    """
    raise Break


@builtin("Continue")
def continue_() -> Value:
    """`Continue[]` goes on to the next step of the innermost `Do`, `For` or `While`.

    >> s = 0; Do[If[i == 2, Continue[]]; s += i, {i, 3}]; s
    4
    """
    raise Continue
