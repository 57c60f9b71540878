"""The renderer: a `Graphics` on a Matplotlib figure of its own, saved to bytes."""

import warnings
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from mathilda.expr import NONE, NULL, S, Value, call, is_list
from mathilda.graphics import is_picture
from mathilda.graphics.frame import label_of
from mathilda.graphics.marks import font
from mathilda.graphics.panel import TICK_SIZE, add_panel, shape_of
from mathilda.graphics.reading import malformed, number
from mathilda.graphics.scene import panels_of, parts_of, scene_of
from mathilda.memory import require_memory

_PIXELS_PER_INCH, _POINTS_PER_INCH = 96, 72
_FINE_RESOLUTION = 192
_NAMED_WIDTHS: dict[Value, float] = {S.Tiny: 180, S.Small: 300, S.Medium: 480, S.Large: 800}
_USUAL_WIDTH, _PANEL_WIDTH, _TALLEST_USUAL = 600, 400, 600
_LONGEST_SIDE = 16_000
_FREE_SHAPE = 0.68
_LOOK: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "mathilda",
    "pdf.fonttype": 42,
    "agg.path.chunksize": 1000,
    "axes.edgecolor": "0.35",
    "axes.linewidth": 0.7,
    "axes.formatter.limits": (-5, 7),
    "grid.color": "0.88",
    "font.size": TICK_SIZE,
    **{f"{axis}tick.{part}": shade for axis in "xy" for part, shade in (("color", "0.35"), ("labelcolor", "0.1"))},
}
_UNDATED: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def rendered(picture: Value, format: str) -> bytes:
    """The same picture always gives the same bytes, whatever settings Matplotlib has been given elsewhere."""
    options = parts_of(picture)[1]
    usual = _PIXELS_PER_INCH if format == "png" and _asked_size(picture) != (None, None) else _FINE_RESOLUTION
    resolution = number(options.get("ImageResolution", usual), 24, 1200)
    defaults = {name: value for name, value in mpl.rcParamsDefault.items() if name != "backend"}
    with mpl.rc_context(defaults | _LOOK), warnings.catch_warnings(action="ignore"):
        figure = figure_of(picture)
        width, height = figure.get_size_inches() * resolution
        require_memory(16 * width * height, "The picture")
        figure.savefig(file := BytesIO(), format=format, dpi=resolution, metadata=_UNDATED[format])
    return file.getvalue()


def _asked_size(picture: Value) -> tuple[float | None, float | None]:
    """The width and height in pixels, where they are given."""
    setting = parts_of(picture)[1].get("ImageSize", S.Automatic)
    sides = setting.args if is_list(setting) else [setting, S.Automatic]
    if len(sides) != 2:
        raise malformed(setting, "a width or {width, height}")
    width, height = (
        None if side in (S.Automatic, S.Full) else _NAMED_WIDTHS.get(side) or round(number(side, 16, _LONGEST_SIDE))
        for side in sides
    )
    return width, height


def figure_of(picture: Value) -> Figure:
    figure = Figure(dpi=_PIXELS_PER_INCH, layout="constrained")
    FigureCanvasAgg(figure)
    if rows := panels_of(picture):
        _fill_with_grid(figure, picture, rows)
    else:
        _fill_with_one(figure, picture)
    return figure


def _resize(figure: Figure, width: float, height: float) -> tuple[float, float]:
    """Set the size in pixels, and give it in printer's points."""
    inches = [(min(round(side), _LONGEST_SIDE) + 1e-6) / _PIXELS_PER_INCH for side in (width, height)]
    figure.set_size_inches(inches[0], inches[1])
    return inches[0] * _POINTS_PER_INCH, inches[1] * _POINTS_PER_INCH


def _fill_with_one(figure: Any, picture: Value) -> None:
    """Where no height is given, it is what the plot's shape and the labels around it need."""
    scene, (asked_width, asked_height) = scene_of(picture), _asked_size(picture)
    shape = shape_of(scene)
    guess = shape or (0.85 if len(scene.limits) == 3 else _FREE_SHAPE)
    usual_width = min(_USUAL_WIDTH, max(_TALLEST_USUAL / guess, _USUAL_WIDTH / 2))
    width = asked_width or (max(asked_height / guess, 16) if asked_height else usual_width)
    height = asked_height or min(max(width * guess, 0.25 * width), 4 * width)
    axes = add_panel(figure, figure.add_gridspec()[0], scene, _resize(figure, width, height))
    if shape and not asked_height:
        _resize(figure, width, height + _TALLEST_USUAL)
        figure.get_layout_engine().execute(figure)
        margins = figure.bbox.height - axes.bbox.height
        _resize(figure, width, max(16, margins + min(axes.bbox.width * shape, 4 * width)))
    if shape:
        figure.get_layout_engine().execute(figure)
        figure.set_layout_engine("none")
        axes.set_box_aspect(shape)


def _fill_with_grid(figure: Figure, picture: Value, rows: Sequence[Sequence[Value]]) -> None:
    columns, (width, height) = max(map(len, rows)), _asked_size(picture)
    width = width or _PANEL_WIDTH * columns
    room = _resize(figure, width, height or 0.8 * width / columns * len(rows))
    _add_grid(figure, figure.add_gridspec()[0], rows, room)
    if title := label_of(parts_of(picture)[1].get("PlotLabel", NONE)):
        figure.suptitle(title[0], **font(title[1], 13))


def _add_grid(figure: Figure, cell: Any, rows: Sequence[Sequence[Value]], room: tuple[float, float]) -> None:
    """An item that is no picture is shown as text."""
    columns = max(map(len, rows))
    grid, room = cell.subgridspec(len(rows), columns), (room[0] / columns, room[1] / len(rows))
    for down, row in enumerate(rows):
        for across, item in enumerate(row):
            panel = item if is_picture(item) else call(S.Graphics, NULL if item is NULL else call(S.Text, item))
            if inner := panels_of(panel):
                _add_grid(figure, grid[down, across], inner, room)
                continue
            axes = add_panel(figure, grid[down, across], scene := scene_of(panel), room)
            if shape := shape_of(scene):
                axes.set_box_aspect(shape)
