"""Frames, which hold the values of a program's variables, and the code that runs on them."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple, TypeAlias, TypeGuard

from mathilda.expr import Expr, S, Value

Frame: TypeAlias = list[Any]
Code: TypeAlias = Callable[[Frame], Value]

_SLOT, _SLOT_SEQUENCE = S.Slot, S.SlotSequence


class Role(Enum):
    """What a variable's place in the frame holds."""

    CONSTANT = auto()  # a value from With or Function
    PATTERN = auto()  # what a pattern matched, which even replaces an inner variable of that name
    SEQUENCE = auto()  # the same, but it may be any number of arguments
    LOCAL = auto()  # the Temporary that Module made


class Variable(NamedTuple):
    place: int
    role: Role


class Run(Expr):
    """The `Sequence` of arguments that a pattern or `##` stands for. It is spliced even into what is held."""

    __slots__ = ()


def is_slot(value: Value) -> TypeGuard[Expr]:
    return isinstance(value, Expr) and (value.head is _SLOT or value.head is _SLOT_SEQUENCE)
