"""Holding, sequences and the system's constants"""

from mathilda.evaluator import A, builtin, declare, declare_variable
from mathilda.expr import INERT, Compound, Expr, S, Value

_HOLDERS = (S.Hold, S.HoldForm, S.HoldComplete, S.HoldPattern)

declare(__name__, "List", "`{a, b, ...}` is a list.")
declare(__name__, "True", "`True` is the truth value true.")
declare(__name__, "False", "`False` is the truth value false.")
declare(__name__, "Null", "`Null` is the value of what has none to give, such as a statement that ends in `;`.")
declare(__name__, "None", "`None` is the setting of an option that asks for nothing.")
declare(__name__, "Automatic", "`Automatic` is the setting of an option that leaves the choice to the builtin.")
declare(__name__, "Inherited", "`Inherited` is the setting of an option that keeps what holds outside.")
declare(__name__, "Nothing", "`Nothing` drops out of any list that it is in.")
declare(__name__, "$Failed", "`$Failed` is the value of an operation that could not be done.")
declare(__name__, "$Aborted", "`$Aborted` is the value of an evaluation that was aborted.")
declare(__name__, "Sequence", "`Sequence[a, b, ...]` is spliced into the arguments of any call that it is in.")
declare(__name__, "Hold", "`Hold[x]` keeps `x` unevaluated.", A.HOLD_ALL)
declare(__name__, "HoldForm", "`HoldForm[x]` keeps `x` unevaluated, and `Print` shows it as `x`.", A.HOLD_ALL)
declare(
    __name__, "HoldComplete", "`HoldComplete[x]` holds even `Evaluate`, `Sequence` and up values.", A.HOLD_ALL_COMPLETE
)
declare(__name__, "Unevaluated", "`f[Unevaluated[x]]` gives `x` to `f` unevaluated.", A.HOLD_ALL_COMPLETE)
declare(__name__, "TerminatedEvaluation", "`TerminatedEvaluation[limit]` is the value of a call that ran away.")
declare_variable(__name__, "$RecursionLimit", "`$RecursionLimit` is how deeply definitions may call each other.", 1024)
declare_variable(__name__, "$IterationLimit", "`$IterationLimit` is how often one call may be rewritten.", 4096)


@builtin("Evaluate")
def evaluate(*values: Value) -> Value:
    """`Evaluate[x]` evaluates `x` even where it is an argument that would be held.

    >> Hold[Evaluate[1 + 1], 2 + 2]
    Hold[2, 2 + 2]
    """
    return values[0] if len(values) == 1 else Expr(S.Sequence, values)


@builtin("ReleaseHold")
def release_hold(value: Value) -> Value:
    """`ReleaseHold[x]` removes the outermost `Hold`, `HoldForm`, `HoldComplete` and `HoldPattern` in `x`.

    >> ReleaseHold[{Hold[1 + 1], Hold[Hold[2 + 2]]}]
    {2, Hold[2 + 2]}
    """
    if not isinstance(value, Compound) or value.stamp == INERT:
        return value
    if value.head in _HOLDERS:
        return evaluate(*value.args)
    return value.with_args([release_hold(arg) for arg in value.args])
