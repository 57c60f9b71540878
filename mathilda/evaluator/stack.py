"""Room on Python's stack for the language's recursion."""

import sys
from collections.abc import Callable

from mathilda.expr import Value

_FRAMES = 24_000


def on_a_long_stack(function: Callable[[Value], Value], value: Value) -> Value:
    """`function(value)`, with room to recurse deeply and quickly.

    CPython maps a new block of its stack for each call that crosses the end of one, which can halve the speed of a
    recursion. This function claims so large a frame that the block made for it has room for all the calls above it.
    """
    return function(value)


on_a_long_stack.__code__ = on_a_long_stack.__code__.replace(co_stacksize=2**17)


def allow_deep_recursion() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
