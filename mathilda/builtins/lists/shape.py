"""Dimensions"""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, TypeAlias, cast

from mathilda.builtins.lists.levels import DEEPEST, Bound
from mathilda.evaluator import Evaluator, Function, Kind, builtin, predicate
from mathilda.expr import (
    LIST,
    TRUE,
    Array,
    Association,
    Compound,
    Expr,
    Packed,
    S,
    Value,
    call,
    from_array,
    has_head,
    is_list,
    one_or_many,
    packed,
    plain_list,
    shape_and_leaves,
)
from mathilda.expr.columns import Columns
from mathilda.memory import require_memory

_WORTH_SIZING = 2**20
BOXED = 40
"""The bytes that an element of an unpacked list takes."""


def integers(values: Sequence[Value]) -> list[int] | None:
    """The values, if all are integers."""
    whole = [value for value in values if type(value) is int]
    return whole if len(whole) == len(values) else None


def rows_of(container: Compound) -> Sequence[Expr]:
    """The parts of a container that is known to hold only expressions."""
    return cast(Sequence[Expr], container.args)


def list_from(array: Array) -> Expr:
    """The list of an array that has at least one dimension."""
    return cast(Expr, from_array(array))


def sizes_in(value: Value) -> list[int] | None:
    sizes = integers(one_or_many(value))
    return sizes if sizes is not None and all(0 <= size < 2**63 for size in sizes) else None


Shape: TypeAlias = Annotated[list[int], Kind("ilsmn", "a non-negative integer or a list of them", sizes_in)]


def require_cells(shape: Sequence[int], cell_size: int = 8) -> None:
    """Refuse an array that would not fit in memory, counting its rows even if they are empty."""
    require_memory(math.prod(max(size, 1) for size in shape) * cell_size)


def nested(leaves: Sequence[Value], shape: Sequence[int], head: Value = LIST) -> Value:
    """The array of some shape with these leaves in order."""
    for depth in range(len(shape) - 1, -1, -1):
        size, rows = shape[depth], math.prod(shape[:depth])
        leaves = [Expr(head, leaves[row * size : (row + 1) * size]) for row in range(rows)]
    return leaves[0]


def shape_of(value: Value) -> list[int]:
    if type(value := plain_list(value)) is Packed:
        return list(value.array.shape)
    if type(value) is Columns:
        return [value.length, len(value.columns)]
    if isinstance(value, Expr):
        return shape_and_leaves(value, value.head)[0]
    return [value.length] if isinstance(value, Association) else []


def first_depth(value: Value) -> int:
    """How many lists or associations deep the first leaf lies."""
    depth = 0
    while is_list(value) or isinstance(value, Association):
        depth, value = depth + 1, value.part(0) if value.length else 0
    return depth


def flattened(expr: Expr, levels: int = DEEPEST, head: Value | None = None) -> Expr:
    head = expr.head if head is None else head
    if head is LIST and type(expr) is Packed:
        return list_from(expr.array.reshape(-1, *expr.array.shape[min(levels, 64) + 1 :]))
    items: list[Value] = []
    open_parts, is_sized = [iter(expr.args)], False
    while open_parts:
        for item in open_parts[-1]:
            if isinstance(item, Expr) and item.head is head and len(open_parts) <= levels:
                open_parts.append(iter(item.args))
                break
            items.append(item)
        else:
            open_parts.pop()
            if len(items) > _WORTH_SIZING and not is_sized:
                require_memory(flat_length(expr, levels, head) * BOXED)
                is_sized = True
    return Expr(expr.head, items, expr.stamp if head is expr.head is LIST else 0)


def flat_length(expr: Expr, levels: int, head: Value) -> int:
    """The length after flattening. A part that occurs many times on a level is looked at once."""
    length, level = 0, {id(expr): (expr, 1)}
    while level:
        below: dict[int, tuple[Expr, int]] = {}
        for row, copies in level.values():
            if type(row) is Packed and head is LIST:
                length += copies * math.prod(row.array.shape[: min(levels, 64) + 1])
                continue
            inner = [item for item in row.args if isinstance(item, Expr) and item.head is head] if levels else []
            length += copies * (row.length - len(inner))
            for item in inner:
                below[id(item)] = item, copies + below.get(id(item), (item, 0))[1]
        level, levels = below, levels - 1
    return min(length, DEEPEST)


@builtin("Dimensions")
def dimensions(value: Value, levels: Bound = DEEPEST) -> list[int]:
    """`Dimensions[x]` lists the lengths at each level, as deep as `x` is rectangular. `Dimensions[x, n]` stops at `n`.

    >> Dimensions[{{1, 2, 3}, {4, 5, 6}}]
    {2, 3}
    """
    return shape_of(value)[:levels]


@builtin("ArrayDepth")
def array_depth(value: Value) -> int:
    """`ArrayDepth[x]` is the number of dimensions of `x`.

    >> ArrayDepth[{{1, 2}, {3, 4}}]
    2
    """
    return len(shape_of(value))


def _is_array(value: Value, has_rank: Callable[[int], bool], test: Function | None) -> bool:
    value = plain_list(value)
    if type(value) is Packed and test is None:
        return has_rank(value.array.ndim)
    shape, leaves = shape_and_leaves(value)
    if test and shape and has_rank(1) and all(test(item) is TRUE for item in one_or_many(value)):
        return True
    passes = (test(leaf) is TRUE if test else not is_list(leaf) for leaf in leaves)
    return bool(shape) and has_rank(len(shape)) and all(passes)


@builtin("ListQ")
def list_q(value: Value) -> bool:
    """`ListQ[x]` says whether `x` is a list.

    >> {ListQ[{}], ListQ[f[1]]}
    {True, False}
    """
    return is_list(value)


@builtin("VectorQ")
def vector_q(value: Value, test: Function | None = None) -> bool:
    """`VectorQ[x]` says whether `x` is a list with no lists in it, and `VectorQ[x, test]` whether all elements pass.

    >> VectorQ[{1, 2.5}, IntegerQ]
    False
    """
    return _is_array(value, lambda rank: rank == 1, test)


@builtin("MatrixQ")
def matrix_q(value: Value, test: Function | None = None) -> bool:
    """`MatrixQ[x]` says whether `x` is a list of vectors of one length. `MatrixQ[x, test]` tests the elements too.

    >> MatrixQ[{{1, 2}, {3}}]
    False
    """
    return _is_array(value, lambda rank: rank == 2, test)


@builtin("ArrayQ")
def array_q(ev: Evaluator, value: Value, rank: Value | None = None, test: Function | None = None) -> bool:
    """`ArrayQ[x, rank, test]` says whether `x` is a full array. The rank is a pattern; it and the test are optional.

    >> ArrayQ[{{{1}}}, 2 | 3]
    True
    """
    return _is_array(value, bool if rank is None else predicate(ev, rank), test)


@builtin("NDArray")
def nd_array(value: Value) -> Value | None:
    """`NDArray[list]` shows a rectangular list of numbers as an array. `Normal` gives the list back.

    >> 2 NDArray[{{1., 2.}, {3., 4.}}][[All, 1]]
    NDArray[{2., 6.}]
    """
    if has_head(value, S.NDArray, 1):
        return value
    return call(S.NDArray, tight) if is_list(value) and (tight := packed(value)) is not value else None
