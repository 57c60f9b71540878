"""Joining and rearranging"""

from collections.abc import Sequence
from itertools import chain, cycle, zip_longest
from typing import Any

from mathilda.builtins.lists.shape import Shape, require_cells
from mathilda.evaluator import A, Decline, Items, List, builtin
from mathilda.expr import (
    LIST,
    Association,
    Compound,
    Expr,
    Packed,
    S,
    Value,
    as_array,
    from_array,
    has_head,
    is_list,
    listed,
    one_or_many,
    plain_list,
    same,
)
from mathilda.expr.columns import under_header
from mathilda.syntax import short_form


def joined(containers: Sequence[Value], level: int = 1) -> Value:
    parts: list[Any] = [plain_list(container) for container in containers]
    for each in parts:
        if not isinstance(each, Compound) or not same(each.head, parts[0].head):
            raise Decline("heads", f"{short_form(each)} cannot be joined: all must be lists, or share another head.")
    if not parts:
        return listed([])
    if level == 1 and len(parts) == 2 and parts[0].length == 1 and (table := under_header(parts[0].part(0), parts[1])):
        return table
    if any(type(each) is Packed for each in parts) and (array := _concatenated(parts, level - 1)) is not None:
        return array
    if level > 1:
        rows = zip_longest(*(each.args for each in parts))
        deeper = [joined([item for item in row if item is not None], level - 1) for row in rows]
        return parts[0].with_args(deeper)  # type: ignore[no-any-return]
    stamp = min(each.stamp for each in parts)
    if all(isinstance(each, Association) for each in parts):
        return Association(dict(chain.from_iterable(each.entries.items() for each in parts)), stamp)
    head = parts[0].head
    return Expr(head, list(chain.from_iterable([each.args for each in parts])), stamp if head is LIST else 0)


def _concatenated(lists: Sequence[Expr], axis: int) -> Value | None:
    import numpy as np

    arrays: list[Any] = [as_array(each) for each in lists if each.length]
    if any(array is None or array.ndim <= axis for array in arrays):
        return None
    alike = len({(array.dtype, array.shape[:axis], array.shape[axis + 1 :]) for array in arrays}) == 1
    return from_array(np.concatenate(arrays, axis)) if alike else None


@builtin("Join", A.FLAT | A.ONE_IDENTITY)
def join(*containers: Value) -> Value:
    """`Join[list1, list2, ...]` puts lists or associations end to end. A last argument `n` joins them at level `n`.

    >> Join[{{1}, {2}}, {{a}, {b}}, 2]
    {{1, a}, {2, b}}
    """
    if len(containers) > 1 and type(level := containers[-1]) is int and level > 0:
        return joined(containers[:-1], level)
    return joined(containers)


@builtin("Catenate")
def catenate(containers: Items) -> Value:
    """`Catenate[lists]` joins the lists, or the values of the associations, in a list or an association.

    >> Catenate[<|"a" -> {1, 2}, "b" -> {3}|>]
    {1, 2, 3}
    """
    return joined([listed(each.args) if isinstance(each, Association) else each for each in containers])


def _by_level(value: Value, steps: Sequence[Any], rearrange: Any) -> Value:
    """Rearrange each level by its step, or leave it if that is None."""
    if not steps or not isinstance(value, Compound):
        return value
    if steps[0] is not None:
        value = rearrange(value, steps[0])
    assert isinstance(value, Compound)
    return value.with_args([_by_level(item, steps[1:], rearrange) for item in value.args]) if steps[1:] else value


@builtin("Reverse")
def reverse(container: Compound, levels: Shape = (1,)) -> Value:  # type: ignore[assignment]
    """`Reverse[list]` reverses the elements. `Reverse[list, n]` does so at level `n`, or at each of several.

    >> {Reverse[{a, b, c}], Reverse[{{1, 2}, {3, 4}}, 2]}
    {{c, b, a}, {{2, 1}, {4, 3}}}
    """
    steps = [True if level + 1 in levels else None for level in range(min(max(levels, default=0), 1000))]
    return _by_level(container, steps, lambda each, _: each.pick(slice(None, None, -1)))


def _rotated(container: Compound, counts: Value, sign: int) -> Value:
    def rotate(each: Compound, count: Value) -> Value:
        if type(count) is not int:
            raise Decline("rspec", f"{short_form(counts)} should be an integer or a list of integers.")
        cut = sign * count % (each.length or 1)
        return (
            joined([each.pick(slice(cut, None)), each.pick(slice(cut))])
            if each.head is LIST
            else each.pick([*range(cut, each.length), *range(cut)])
        )

    return _by_level(container, one_or_many(counts), rotate)


@builtin("RotateLeft")
def rotate_left(container: Compound, counts: Value = 1) -> Value:
    """`RotateLeft[list, n]` moves the first `n` elements to the end. A list of counts rotates each level.

    >> RotateLeft[{a, b, c}]
    {b, c, a}
    """
    return _rotated(container, counts, 1)


@builtin("RotateRight")
def rotate_right(container: Compound, counts: Value = 1) -> Value:
    """`RotateRight[list, n]` moves the last `n` elements to the start. A list of counts rotates each level.

    >> RotateRight[{a, b, c}]
    {c, a, b}
    """
    return _rotated(container, counts, -1)


@builtin("Riffle")
def riffle(items: List, separators: Value, every: Value = 2) -> list[Value]:
    """`Riffle[list, x]` puts `x` between the elements, or the elements of a list `x` in turn.

    `Riffle[list, x, n]` makes every nth element a separator, and `{first, last, n}` bounds their positions.

    >> {Riffle[{1, 2, 3}, 0], Riffle[{1, 2}, {a, b}]}
    {{1, 0, 2, 0, 3}, {1, a, 2, b}}
    """
    fillers = one_or_many(separators)
    pairs_up = is_list(separators) and len(fillers) == items.length and every == 2
    bounds: Sequence[Any] = every.args if is_list(every) else (every, -1 if pairs_up else -2, every)
    if len(bounds) != 3 or any(type(end) is not int for end in bounds) or bounds[0] < 1 or bounds[2] < 2:
        raise Decline("rspec", f"{short_form(every)} should be an integer above 1, or {{first, last, n}}.")
    (first, last, step), filler, result = bounds, cycle(fillers), list[Value]()
    for left in range(items.length, -1, -1):
        position = len(result) + 1
        in_range = position <= last if last > 0 else left >= -1 - last
        if fillers and items.length and position >= first and (position - first) % step == 0 and in_range:
            result.append(next(filler))
        if left:
            result.append(items.args[-left])
    return result


@builtin("Partition")
def partition(
    expr: Expr, size: Value, offset: Value | None = None, overhangs: Value | None = None, padding: Value | None = None
) -> Value:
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
    ends: Sequence[Any] = (1, -1) if overhangs is None else one_or_many(overhangs)
    if type(n) is not int or type(step) is not int or min(n, step) < 1:
        raise Decline("ilsmp", "The length of the runs and their offset should be positive integers.")
    if len(ends) not in (1, 2) or any(type(end) is not int or not 0 < abs(end) <= n for end in ends):
        raise Decline("ohp", f"The overhangs should be one or two positions in a run of {n}.")
    before, last_place = ((end - 1 if end > 0 else n + end) for end in (ends[0], ends[-1]))
    starts = range(-before, expr.length - last_place, step) if expr.length else range(0)
    if type(expr) is Packed and overhangs is None and step == n and starts:
        return from_array(expr.array[: len(starts) * n].reshape(len(starts), n, *expr.array.shape[1:]))
    fillers = expr.args if padding is None else one_or_many(padding)
    require_cells([len(starts), n if fillers else min(n, expr.length)])
    return expr.with_args([_window(expr, start, start + n, fillers) for start in starts])


def _window(expr: Expr, start: int, stop: int, fillers: Sequence[Value]) -> Value:
    """Elements by Python index, with the fillers laid cyclically under the list where it does not reach."""
    if not fillers or (start >= 0 and stop <= expr.length):
        return expr.pick(slice(max(start, 0), stop))
    args, length = expr.args, expr.length
    return expr.with_args([args[at] if 0 <= at < length else fillers[at % len(fillers)] for at in range(start, stop)])


def _blocks(expr: Value, sizes: Sequence[Value], offsets: Sequence[Value]) -> Value:
    if not isinstance(expr, Expr) or not offsets:
        raise Decline("pdep", f"{short_form(expr)} is not deep enough to be cut into such blocks.")
    bands: Any = partition(expr, sizes[0], offsets[0])
    if len(sizes) == 1:
        return bands  # type: ignore[no-any-return]
    return listed(
        _zipped([_blocks(row, sizes[1:], offsets[1:]) for row in band.args], len(sizes) - 1) for band in bands.args
    )


def _zipped(arrays: Sequence[Any], depth: int) -> Value:
    return listed(_zipped(row, depth - 1) for row in zip(*(each.args for each in arrays))) if depth else listed(arrays)


def _padded(value: Value, sizes: Sequence[int], filler: Value, margin: int, left: bool) -> Value:
    expr = value if isinstance(value, Expr) else listed([])
    size, fillers = abs(sizes[0]), one_or_many(filler) or [0]
    start = expr.length + margin - size if left != (sizes[0] < 0) else -margin
    if len(sizes) == 1:
        return _window(
            expr,
            start,
            start + size,
            [*fillers[-expr.length % len(fillers) :], *fillers][: len(fillers)] if left else fillers,
        )
    rows: Any = _window(expr, start, start + size, [listed([])])
    return expr.with_args([_padded(row, sizes[1:], filler, margin, left) for row in rows.args])


def _pad(expr: Expr, sizes: Value, filler: Value, margin: int, left: bool) -> Value:
    shape: list[Any] = _full_shape(expr) if sizes is S.Automatic else list(one_or_many(sizes))
    if not shape or any(type(size) is not int for size in shape):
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
