"""The history of an interactive session"""

from mathilda.evaluator import A, Evaluator, builtin, declare_variable
from mathilda.expr import Value

declare_variable(__name__, "$Line", "`$Line` is the number of the current input at the prompt.", 1)


class History:
    def __init__(self) -> None:
        self.inputs: list[Value] = []
        self.outputs: list[Value] = []


def _recalled(values: list[Value], line: int) -> Value | None:
    return values[line - (line > 0)] if 0 < abs(line) <= len(values) else None


@builtin("Out", A.LISTABLE)
def out(ev: Evaluator, line: int = -1) -> Value | None:
    """`%n`, or `Out[n]`, is the value of input `n` at the prompt. `%` is the last, and `%%` the one before."""
    return _recalled(ev.state(History).outputs, line)


@builtin("In", A.LISTABLE)
def in_(ev: Evaluator, line: int = -1) -> Value | None:
    """`In[n]` evaluates input `n` at the prompt again."""
    return _recalled(ev.state(History).inputs, line)
