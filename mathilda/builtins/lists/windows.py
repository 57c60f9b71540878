"""Partitioning and padding"""

from collections.abc import Sequence
from typing import Any

from mathilda.builtins.lists.shape import integers, list_from, require_cells, rows_of
from mathilda.evaluator import Count, Decline, Evaluator, List, builtin
from mathilda.expr import (
    Expr,
    Packed,
    S,
    Value,
    has_head,
    is_list,
    listed,
    one_or_many,
)
from mathilda.syntax import short_form


@builtin("Partition")
def partition(
    expr: Expr, size: Value, offset: Value | None = None, overhangs: Value | None = None, padding: Value | None = None
) -> Expr:
    """`Partition[list, n]` cuts a list into runs of `n`, and drops a short last one unless `n` is `UpTo[n]`.

    `Partition[list, n, d]` starts one every `d` elements. `Partition[list, n, d, {kL, kR}, x]` puts the first and the
    last element at those places of their runs, padding with `x`, or cyclically with no `x`, or not at all with `{}`.

    >> {Partition[{a, b, c, d, e}, 2], Partition[{a, b, c}, 2, 1]}
    {{{a, b}, {c, d}}, {{a, b}, {b, c}}}
    """
    if has_head(size, S.UpTo, 1):
        return partition(expr, size.args[0], size.args[0] if offset is None else offset, 1, listed([]))
    if is_list(size) and size.length and overhangs is None:
        return _blocks(expr, size.args, size.args if offset is None else [*one_or_many(offset)] * size.length)
    n, step = size, size if offset is None else offset
    ends = [1, -1] if overhangs is None else integers(one_or_many(overhangs))
    if type(n) is not int or type(step) is not int or min(n, step) < 1:
        raise Decline("ilsmp", "The length of the runs and their offset should be positive integers.")
    if not ends or len(ends) > 2 or not all(0 < abs(end) <= n for end in ends):
        raise Decline("ohp", f"The overhangs should be one or two positions in a run of {n}.")
    before, last_place = ((end - 1 if end > 0 else n + end) for end in (ends[0], ends[-1]))
    starts = range(-before, expr.length - last_place, step) if expr.length else range(0)
    if type(expr) is Packed and overhangs is None and step == n and starts:
        return list_from(expr.array[: len(starts) * n].reshape(len(starts), n, *expr.array.shape[1:]))
    fillers = expr.args if padding is None else one_or_many(padding)
    require_cells([len(starts), n if fillers else min(n, expr.length)])
    return expr.with_args([_window(expr, start, start + n, fillers) for start in starts])


def _window(expr: Expr, start: int, stop: int, fillers: Sequence[Value]) -> Expr:
    """Elements by Python index, with the fillers laid cyclically under the list where it does not reach."""
    if not fillers or (start >= 0 and stop <= expr.length):
        return expr.pick(slice(max(start, 0), stop))
    args, length = expr.args, expr.length
    return expr.with_args([args[at] if 0 <= at < length else fillers[at % len(fillers)] for at in range(start, stop)])


def _blocks(expr: Value, sizes: Sequence[Value], offsets: Sequence[Value]) -> Expr:
    if not isinstance(expr, Expr) or not offsets:
        raise Decline("pdep", f"{short_form(expr)} is not deep enough to be cut into such blocks.")
    bands = partition(expr, sizes[0], offsets[0])
    if len(sizes) == 1:
        return bands
    return listed(
        _zipped([_blocks(row, sizes[1:], offsets[1:]) for row in band.args], len(sizes) - 1) for band in rows_of(bands)
    )


def _zipped(arrays: Sequence[Any], depth: int) -> Value:
    return listed(_zipped(row, depth - 1) for row in zip(*(each.args for each in arrays))) if depth else listed(arrays)


@builtin("BlockMap")
def block_map(ev: Evaluator, function: Value, expr: Expr, size: Value, offset: Value | None = None) -> Value:
    """`BlockMap[f, list, n, d]` applies `f` to each run that `Partition[list, n, d]` gives.

    >> BlockMap[Total, {1, 2, 3, 4, 5}, 2]
    {3, 7}
    """
    runs = partition(expr, size, offset)
    return ev.call(S.Map, function, runs, listed([len(one_or_many(size))]))


@builtin("MovingMap")
def moving_map(ev: Evaluator, function: Value, items: List, reach: Count) -> Value:
    """`MovingMap[f, list, r]` applies `f` to each run of an element and the `r` before it.

    >> MovingMap[Max, {3, 1, 2, 5}, 1]
    {3, 2, 5}
    """
    return block_map(ev, function, items, reach + 1, 1)


def _padded(value: Value, sizes: Sequence[int], filler: Value, margin: int, left: bool) -> Value:
    expr = value if isinstance(value, Expr) else listed([])
    size, fillers = abs(sizes[0]), one_or_many(filler) or [0]
    start = expr.length + margin - size if left != (sizes[0] < 0) else -margin
    if len(sizes) == 1:
        phase = -expr.length % len(fillers) if left else 0
        return _window(expr, start, start + size, [*fillers[phase:], *fillers[:phase]])
    rows = _window(expr, start, start + size, [listed([])])
    return expr.with_args([_padded(row, sizes[1:], filler, margin, left) for row in rows.args])


def _pad(expr: Expr, sizes: Value, filler: Value, margin: int, left: bool) -> Value:
    if not (shape := _full_shape(expr) if sizes is S.Automatic else integers(one_or_many(sizes))):
        raise Decline("ilsm", f"{short_form(sizes)} should be a length or a list of lengths.")
    require_cells([abs(size) for size in shape])
    return _padded(expr, shape, filler, margin, left)


def _full_shape(expr: Expr) -> list[int]:
    shape: list[int] = []
    level: list[Any] = [expr]
    while level and (not shape or all(map(is_list, level))):
        shape.append(max(row.length for row in level))
        level = [item for row in level for item in row.args]
    return shape


@builtin("PadLeft")
def pad_left(expr: Expr, sizes: Value = S.Automatic, filler: Value = 0, margin: int = 0) -> Value:
    """`PadLeft[list, n, x]` makes the length `n` by adding `x`, or 0, at the start. `PadLeft[list]` fills a ragged one.

    `n` may be a list of lengths, `x` a list to repeat, and a fourth argument leaves a margin at the other end.

    >> {PadLeft[{1, 2}, 4], PadLeft[{{1}, {2, 3}}]}
    {{0, 0, 1, 2}, {{0, 1}, {2, 3}}}
    """
    return _pad(expr, sizes, filler, margin, left=True)


@builtin("PadRight")
def pad_right(expr: Expr, sizes: Value = S.Automatic, filler: Value = 0, margin: int = 0) -> Value:
    """`PadRight[list, n, x]` is like `PadLeft`, at the end.

    >> PadRight[{1, 2}, 4, x]
    {1, 2, x, x}
    """
    return _pad(expr, sizes, filler, margin, left=False)
