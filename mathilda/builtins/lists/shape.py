"""Dimensions and reshaping"""

import math
from collections.abc import Sequence
from itertools import chain, islice, repeat
from typing import Annotated, Any, TypeAlias

from mathilda.builtins.lists.levels import DEEPEST, Bound, bound
from mathilda.evaluator import Decline, Evaluator, Function, Kind, List, builtin, predicate
from mathilda.expr import (
    INFINITY,
    LIST,
    TRUE,
    Association,
    Expr,
    Packed,
    S,
    Value,
    as_array,
    call,
    from_array,
    has_head,
    is_large,
    is_list,
    listed,
    one_or_many,
    packed,
    plain_list,
    shape_and_leaves,
)
from mathilda.expr.columns import Columns, from_vectors
from mathilda.memory import require_memory
from mathilda.syntax import short_form


def _sizes(value: Value) -> list[int] | None:
    sizes: list[Any] = list(one_or_many(value))
    return sizes if all(type(size) is int and 0 <= size < 2**63 for size in sizes) else None


Shape: TypeAlias = Annotated[list[int], Kind("ilsmn", "a non-negative integer or a list of them", _sizes)]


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
    return (
        shape_and_leaves(value, value.head)[0]
        if isinstance(value, Expr)
        else [value.length]
        if isinstance(value, Association)
        else []
    )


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


def _is_array(value: Value, has_rank: Any, test: Function | None) -> bool:
    value = plain_list(value)
    if type(value) is Packed and test is None:
        return bool(has_rank(value.array.ndim))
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


def flattened(expr: Expr, levels: int = DEEPEST, head: Value | None = None) -> Expr:
    head = expr.head if head is None else head
    if head is LIST and type(expr) is Packed:
        return from_array(expr.array.reshape(-1, *expr.array.shape[min(levels, 64) + 1 :]))  # type: ignore[return-value]
    items: list[Value] = []
    open_parts = [iter(expr.args)]
    while open_parts:
        for item in open_parts[-1]:
            if isinstance(item, Expr) and item.head is head and len(open_parts) <= levels:
                open_parts.append(iter(item.args))
                break
            items.append(item)
        else:
            open_parts.pop()
    return Expr(expr.head, items, expr.stamp if head is expr.head is LIST else 0)


@builtin("Flatten")
def flatten(expr: Expr, levels: Value = INFINITY, head: Value | None = None) -> Value:
    """`Flatten[list]` splices in all inner lists, and `Flatten[list, n]` those down to level `n`.

    `Flatten[x, n, h]` splices the head `h`. `Flatten[list, {{2}, {1}}]` regroups levels, even of a ragged list.

    >> {Flatten[{1, {2, {3}}}], Flatten[{1, {2, {3}}}, 1]}
    {{1, 2, 3}, {1, 2, {3}}}
    """
    if (depth := bound(levels)) is not None:
        return flattened(expr, depth, head)
    groups: list[Any] = [_sizes(group) for group in levels.args] if is_list(levels) else [None]
    if not all(groups) or 0 in (named := [*chain(*groups)]) or len(set(named)) < len(named):
        raise Decline("flpi", f"{short_form(levels)} should be a number of levels, or lists of different levels.")
    if is_list(levels) and not any(map(is_list, levels.args)):
        groups = [named]
    if max(named, default=0) > 64:
        raise Decline("fldep", f"{short_form(expr)} is not {max(named)} levels deep throughout.")
    groups += [[level] for level in range(1, max(named, default=0)) if level not in named]
    return _regrouped(list(_cells(expr, max(named, default=0), ())), groups)


def _cells(value: Value, depth: int, position: tuple[int, ...]) -> Any:
    if len(position) == depth:
        yield position, value
    elif not is_list(value):
        raise Decline("fldep", f"{short_form(value)} is not a list, so the levels do not go {depth} deep.")
    else:
        for at, item in enumerate(value.args):
            yield from _cells(item, depth, (*position, at))


def _regrouped(cells: list[tuple[tuple[int, ...], Value]], groups: Sequence[Any]) -> Value:
    if not groups:
        return cells[0][1]
    rows: dict[tuple[int, ...], list[Any]] = {}
    for cell in cells:
        rows.setdefault(tuple(cell[0][level - 1] for level in groups[0]), []).append(cell)
    return listed(_regrouped(rows[at], groups[1:]) for at in sorted(rows))


@builtin("ArrayReshape")
def array_reshape(array: List, shape: Shape, padding: Value = 0) -> Value:
    """`ArrayReshape[list, dimensions]` deals the leaves into an array, padded with 0 or with a third argument.

    >> ArrayReshape[{1, 2, 3}, {2, 2}]
    {{1, 2}, {3, 0}}
    """
    require_cells(shape)
    leaves, size = flattened(array), math.prod(shape)
    if type(leaves) is Packed and leaves.length >= size and len(shape) < 32:
        return from_array(leaves.array[:size].reshape(shape))
    return nested(list(islice(chain(leaves.args, repeat(padding)), size)), shape)


@builtin("Transpose")
def transpose(array: List, levels: Shape | None = None) -> Value:
    """`Transpose[list]` swaps the first two levels. `Transpose[list, {n1, n2, ...}]` sends level `k` to level `nk`.

    >> Transpose[{{1, 2, 3}, {a, b, c}}]
    {{1, a}, {2, b}, {3, c}}
    """
    if levels is None and not any(map(is_list, [array.part(0)] if isinstance(array, Packed | Columns) else array.args)):
        return array
    levels = [2, 1] if levels is None else levels
    if sorted(levels) != list(range(1, len(levels) + 1)):
        raise Decline("perm", f"{short_form(listed(levels))} should be a permutation of the first levels.")
    sources = sorted(range(len(levels)), key=levels.__getitem__)
    if is_large(array) and (numbers := as_array(array)) is not None and numbers.ndim >= len(levels):
        return from_array(numbers.transpose(*sources, *range(len(levels), numbers.ndim)).copy())
    if levels == [2, 1] and type(array) is Columns:
        return listed(map(array.across, range(len(array.columns))))
    rows: Sequence[Any] = array.args
    if levels == [2, 1] and (table := from_vectors(rows)):
        return table
    if levels == [2, 1] and all(is_list(row) and row.length == rows[0].length for row in rows):
        return Expr(LIST, [Expr(LIST, column, array.stamp) for column in zip(*(row.args for row in rows))], array.stamp)
    if len(shape_of(array)) < len(levels):
        raise Decline("nmtx", f"The first {len(levels)} levels of {short_form(array)} are not rectangular.")
    return _regrouped(list(_cells(array, len(levels), ())), [[source + 1] for source in sources])
