"""Reshaping"""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any, TypeAlias, cast

from mathilda.builtins.lists.levels import bound
from mathilda.builtins.lists.shape import (
    Shape,
    flattened,
    list_from,
    nested,
    require_cells,
    rows_of,
    shape_of,
    sizes_in,
)
from mathilda.evaluator import Decline, List, builtin
from mathilda.expr import (
    INFINITY,
    LIST,
    Compound,
    Expr,
    Packed,
    Value,
    as_array,
    from_array,
    is_large,
    is_list,
    listed,
)
from mathilda.expr.columns import Columns, from_vectors
from mathilda.syntax import short_form

Cell: TypeAlias = tuple[tuple[int, ...], Value]
"""A part of an array, after its Python indices."""


@builtin("Flatten")
def flatten(expr: Expr, levels: Value = INFINITY, head: Value | None = None) -> Value:
    """`Flatten[list]` splices in all inner lists, and `Flatten[list, n]` those down to level `n`.

    `Flatten[x, n, h]` splices the head `h`. `Flatten[list, {{2}, {1}}]` regroups levels, even of a ragged list.

    >> {Flatten[{1, {2, {3}}}], Flatten[{1, {2, {3}}}, 1]}
    {{1, 2, 3}, {1, 2, {3}}}
    """
    if (depth := bound(levels)) is not None:
        return flattened(expr, depth, head)
    groups: list[Any] = [sizes_in(group) for group in levels.args] if is_list(levels) else [None]
    if not all(groups) or 0 in (named := [*chain(*groups)]) or len(set(named)) < len(named):
        raise Decline("flpi", f"{short_form(levels)} should be a number of levels, or lists of different levels.")
    if is_list(levels) and not any(map(is_list, levels.args)):
        groups = [named]
    if max(named, default=0) > 64:
        raise Decline("fldep", f"{short_form(expr)} is not {max(named)} levels deep throughout.")
    groups += [[level] for level in range(1, max(named, default=0)) if level not in named]
    return _regrouped(list(_cells(expr, max(named, default=0), ())), groups)


def _cells(value: Value, depth: int, position: tuple[int, ...]) -> Iterator[Cell]:
    if len(position) == depth:
        yield position, value
    elif not is_list(value):
        raise Decline("fldep", f"{short_form(value)} is not a list, so the levels do not go {depth} deep.")
    else:
        for at, item in enumerate(value.args):
            yield from _cells(item, depth, (*position, at))


def _regrouped(cells: list[Cell], groups: Sequence[Sequence[int]]) -> Value:
    if not groups:
        return cells[0][1]
    rows: dict[tuple[int, ...], list[Cell]] = {}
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
def transpose(array: List, levels: Shape | None = None) -> Compound:
    """`Transpose[list]` swaps the first two levels. `Transpose[list, {n1, n2, ...}]` sends level `k` to level `nk`.

    >> Transpose[{{1, 2, 3}, {a, b, c}}]
    {{1, a}, {2, b}, {3, c}}
    """
    if levels is None and not any(map(is_list, [array.part(0)] if isinstance(array, Packed | Columns) else array.args)):
        return array
    levels = [2, 1] if levels is None else levels
    if levels == [1, 1] and len(sides := shape_of(array)[:2]) == 2 and sides[0] == sides[1]:
        return listed(row.part(at) for at, row in enumerate(rows_of(array)))
    if sorted(levels) != list(range(1, len(levels) + 1)):
        raise Decline("perm", f"{short_form(listed(levels))} should be a permutation of the first levels.")
    if array.length and is_list(top := array.part(0)):
        require_cells([array.length, top.length])
    sources = sorted(range(len(levels)), key=levels.__getitem__)
    if is_large(array) and (numbers := as_array(array)) is not None and numbers.ndim >= len(levels):
        return list_from(numbers.transpose(*sources, *range(len(levels), numbers.ndim)).copy())
    if levels == [2, 1] and type(array) is Columns:
        return listed(map(array.across, range(len(array.columns))))
    rows = rows_of(array)
    if levels == [2, 1] and (table := from_vectors(rows)):
        return table
    if levels == [2, 1] and all(is_list(row) and row.length == rows[0].length for row in rows):
        return Expr(LIST, [Expr(LIST, column, array.stamp) for column in zip(*(row.args for row in rows))], array.stamp)
    if len(shape_of(array)) < len(levels):
        raise Decline("nmtx", f"The first {len(levels)} levels of {short_form(array)} are not rectangular.")
    return cast(Expr, _regrouped(list(_cells(array, len(levels), ())), [[source + 1] for source in sources]))
