"""Comparisons"""

import operator
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from mathilda.evaluator import builtin
from mathilda.expr import FALSE, TRUE, Value, boolean

for _name, _test in [
    ("Less", operator.lt),
    ("LessEqual", operator.le),
    ("Greater", operator.gt),
    ("GreaterEqual", operator.ge),
    ("Equal", operator.eq),
    ("Unequal", operator.ne),
]:

    def _register(name: str, test: Callable[[Any, Any], bool]) -> None:
        def scalar(a: Any, b: Any) -> Value | None:
            return (TRUE if test(a, b) else FALSE) if type(a) is int and type(b) is int else None

        @builtin(name, scalar=scalar, doc=name)
        def compare(*values: Any) -> Value | None:
            if all(hasattr(v, "real") for v in values):
                return boolean(all(test(a, b) for a, b in pairwise(values)))
            return None

    _register(_name, _test)
