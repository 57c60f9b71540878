"""Patterns"""

from mathilda.evaluator import A, Evaluator, builtin, declare, predicate
from mathilda.expr import Value

for _name, _attributes, _usage, _example, _value in [
    ("Blank", 0, "`_` matches anything, and `_h` anything with the head `h`.", "MatchQ[2.5, _Real]", "True"),
    ("BlankSequence", 0, "`__` and `__h` match one or more arguments.", "MatchQ[{1, 2}, {__Integer}]", "True"),
    ("BlankNullSequence", 0, "`___` and `___h` match any number of arguments.", "MatchQ[{}, {___}]", "True"),
    ("Pattern", A.HOLD_FIRST, "`x_` and `x:p` name what a pattern matches.", "MatchQ[{1, 2}, {x_, x_}]", "False"),
    ("Condition", A.HOLD_ALL, "`p /; test` matches only if the test is `True`.", "MatchQ[3, x_ /; x > 2]", "True"),
    ("PatternTest", A.HOLD_REST, "`p?f` matches only what `f` finds `True`.", "MatchQ[3, _?(# > 5 &)]", "False"),
    ("Alternatives", 0, "`p | q` matches what either matches.", "MatchQ[b, a | b]", "True"),
    ("Optional", 0, "`x_:d` is `d` if left out, and `x_.` is the head's `Default`.", "f[x_:5] := x; f[]", "5"),
    ("Repeated", 0, "`p..` matches a run of `p`; `Repeated[p, {m, n}]` bounds it.", "MatchQ[{0, 0}, {0 ..}]", "True"),
    ("RepeatedNull", 0, "`p...` matches a run of `p` that may be empty.", "MatchQ[{1}, {0 ..., 1}]", "True"),
    ("Except", 0, "`Except[c, p]` matches what `p` matches and `c` does not.", "MatchQ[1, Except[0]]", "True"),
    ("Verbatim", 0, "`Verbatim[x]` matches only `x`, even if it is a pattern.", "MatchQ[1, Verbatim[_]]", "False"),
    ("HoldPattern", A.HOLD_ALL, "`HoldPattern[p]` is `p`, unevaluated.", "MatchQ[a + b, HoldPattern[_ + _]]", "True"),
    ("Longest", 0, "`Longest[p]` tries the longest runs first.", "f[Longest[a__], __] := {a}; f[1, 2, 3]", "{1, 2}"),
    ("Shortest", 0, "`Shortest[p]` tries the shortest runs first.", "f[Shortest[a__], __] := {a}; f[1, 2, 3]", "{1}"),
    ("PatternSequence", 0, "`PatternSequence[p, q]` matches a run.", "MatchQ[{1, a}, {PatternSequence[1, _]}]", "True"),
    ("OptionsPattern", 0, "`OptionsPattern[]` matches options.", "MatchQ[{a -> 1}, {OptionsPattern[]}]", "True"),
    (
        "KeyValuePattern",
        0,
        "`KeyValuePattern[rules]` matches an association or list of rules that has these, in any order.",
        "MatchQ[{a -> 1, b -> 2}, KeyValuePattern[b -> _]]",
        "True",
    ),
]:
    declare(__name__, _name, f"{_usage}\n\n>> {_example}\n{_value}", _attributes)

declare(__name__, "Rule", "`lhs -> rhs` is a rule, whose right side is evaluated at once.", A.SEQUENCE_HOLD)
declare(__name__, "RuleDelayed", "`lhs :> rhs` is a rule, whose right side waits.", A.SEQUENCE_HOLD | A.HOLD_REST)


@builtin("MatchQ", operator=0)
def match_q(ev: Evaluator, value: Value, pattern: Value) -> bool:
    """`MatchQ[x, pattern]` says whether `x` matches the pattern.

    >> MatchQ[{1, 2.}, {_Integer, _Real}]
    True
    """
    return predicate(ev, pattern)(value)
