"""A `Graphics` as flat lists of marks: what both the renderer and the character plot draw."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mathilda.expr import NONE, NULL, Array, Expr, S, Value, has_head, is_list, listed, one_or_many
from mathilda.graphics import is_picture
from mathilda.graphics.reading import is_number, malformed, number, numbers, options_in, paths, point
from mathilda.graphics.styles import Style, lettering, restyled, styled

_ORIGIN = listed([0, 0])
_ARC_POINTS = 181
_ANCHORS: dict[Value, tuple[float, float]] = {S.Left: (-1, 0), S.Right: (1, 0), S.Top: (0, 1), S.Bottom: (0, -1)}
_MARGIN = 0.04


class Mark(NamedTuple):
    """`kind` is "points", "line", "arrow", "area", "text" or "raster". A raster has two opposite corners."""

    kind: str
    points: Array
    style: Style
    text: str = ""
    anchor: tuple[float, float] = (0, 0)
    angle: float = 0
    pixels: Array | None = None


class Scene(NamedTuple):
    """`limits` holds the least and greatest value shown on each of the two or three axes."""

    marks: list[Mark]
    limits: list[tuple[float, float]]
    options: dict[str, Value]

    def option(self, name: str, default: Value = NONE) -> Value:
        return self.options.get(name, default)


def _along(kind: str) -> Callable[[Style, Value], list[Mark]]:
    return lambda style, where: [Mark(kind, path, style) for path in paths(where)]


def _ellipse(kind: str) -> Callable[..., list[Mark]]:
    def marks(style: Style, centre: Value = _ORIGIN, radius: Value = 1, sector: Value | None = None) -> list[Mark]:
        radii, middle = numbers(radius), _flat_point(centre)
        if radii.shape not in ((), (2,)):
            raise malformed(radius, "a radius or two")
        start, end = (0, math.tau) if sector is None else _flat_point(sector)
        angles = np.linspace(start, end, _ARC_POINTS)
        arc = middle + radii * np.column_stack([np.cos(angles), np.sin(angles)])
        return [Mark(kind, np.vstack([middle, arc]) if kind == "area" and sector is not None else arc, style)]

    return marks


def _flat_point(value: Value) -> Array:
    if (pair := numbers(value)).shape != (2,):
        raise malformed(value, "a pair of numbers")
    return pair


def _rectangle(style: Style, corner: Value = _ORIGIN, opposite: Value | None = None) -> list[Mark]:
    left, bottom = _flat_point(corner)
    right, top = (left + 1, bottom + 1) if opposite is None else _flat_point(opposite)
    return [Mark("area", np.array([(left, bottom), (right, bottom), (right, top), (left, top)]), style)]


def _text(
    style: Style, label: Value, at: Value = _ORIGIN, offset: Value = _ORIGIN, direction: Value | None = None
) -> list[Mark]:
    text, style = lettering(label, style)
    across, up = _ANCHORS.get(offset) or _flat_point(offset)
    angle = 0 if direction is None else math.degrees(math.atan2(*_flat_point(direction)[::-1]))
    return [Mark("text", point(at)[None], style, text, (across, up), angle)]


def _raster(style: Style, cells: Value) -> list[Mark]:
    pixels = numbers(cells).clip(0, 1)
    if pixels.ndim == 2:
        pixels = pixels[..., None].repeat(3, axis=2)
    if pixels.shape[2:] not in ((3,), (4,)) or not pixels.size:
        raise malformed(cells, "a matrix of grey levels or of {r, g, b}")
    return [Mark("raster", np.array([(0.0, 0.0), pixels.shape[1::-1]]), style, pixels=pixels)]


_PRIMITIVES: dict[Value, tuple[Callable[..., list[Mark]], range]] = {
    S.Point: (_along("points"), range(1, 2)),
    S.Line: (_along("line"), range(1, 2)),
    S.Arrow: (_along("arrow"), range(1, 2)),
    S.Polygon: (_along("area"), range(1, 2)),
    S.Circle: (_ellipse("line"), range(4)),
    S.Disk: (_ellipse("area"), range(4)),
    S.Rectangle: (_rectangle, range(3)),
    S.Text: (_text, range(1, 5)),
    S.Raster: (_raster, range(1, 2)),
}
"""How each head becomes marks, and how many arguments it takes."""


def marks_of(content: Value, style: Style) -> Iterator[Mark]:
    """A directive holds until the end of the list that it is in."""
    open_lists = [(iter([content]), style)]
    while open_lists:
        items, style = open_lists.pop()
        for item in items:
            if is_list(item) or (has_head(item, S.Style) and item.length):
                inner = (item.args, style) if item.head is S.List else (item.args[:1], _style_of(item, style))
                open_lists += [(items, style), (iter(inner[0]), inner[1])]
                break
            if isinstance(item, Expr) and (primitive := _PRIMITIVES.get(item.head)) and item.length in primitive[1]:
                yield from primitive[0](style, *item.args)
            elif changed := restyled(style, item):
                style = changed
            elif item is not NULL and item is not NONE:
                raise malformed(item, "a graphics primitive or a directive")


def _style_of(wrapped: Expr, style: Style) -> Style:
    return styled(style, listed(wrapped.args[1:]))


def parts_of(picture: Value) -> tuple[Value, dict[str, Value]]:
    if not isinstance(picture, Expr) or not is_picture(picture):
        raise malformed(picture, "a plot or another Graphics")
    return picture.args[0], options_in(picture.args[1:])


def panels_of(picture: Value) -> list[Sequence[Value]] | None:
    """The rows of pictures in a `Graphics[Grid[rows]]`."""
    content = parts_of(picture)[0]
    if not has_head(content, S.Grid, 1):
        return None
    rows = [one_or_many(row) for row in one_or_many(content.args[0])]
    return rows if any(rows) else [[NULL]]


def scene_of(picture: Value) -> Scene:
    """The prolog and the epilog are drawn, but do not widen the range."""
    content, options = parts_of(picture)
    main = list(marks_of(content, Style()))
    under, over = (list(marks_of(options.get(name, NONE), Style())) for name in ("Prolog", "Epilog"))
    marks = under + main + over
    dimensions = {mark.points.shape[1] for mark in marks}
    if len(dimensions) > 1:
        raise malformed(content, "all in two dimensions or all in three")
    count = max(dimensions, default=2)
    asked = _asked_ranges(options.get("PlotRange", S.All), count)
    return Scene(marks, [_limits(main or marks, axis, asked[axis]) for axis in range(count)], options)


def _asked_ranges(setting: Value, count: int) -> list[Value]:
    """A range for each axis. A single one is that of the last."""
    if is_number(setting):
        return [listed([-number(setting), setting])] * count
    if is_list(setting) and any(map(is_list, setting.args)):
        return [*setting.args, *[S.All] * count]
    return [*[S.All] * (count - 1), setting]


def _limits(marks: Sequence[Mark], axis: int, asked: Value) -> tuple[float, float]:
    low = min((float(mark.points[:, axis].min()) for mark in marks), default=0.0)
    high = max((float(mark.points[:, axis].max()) for mark in marks), default=1.0)
    if not any(mark.kind == "raster" for mark in marks):
        is_flat = high - low <= 1e-13 * abs(high)
        margin = (abs(high) / 10 or 1) if is_flat else _MARGIN * (high - low)
        low, high = low - margin, high + margin
    ends = one_or_many(asked) if is_list(asked) else [asked] * 2
    if len(ends) != 2:
        raise malformed(asked, "All or a range {min, max}")
    low, high = (
        end if given in (S.All, S.Automatic, S.Full) else number(given) for end, given in zip((low, high), ends)
    )
    return (low, high) if low != high else (low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1))
