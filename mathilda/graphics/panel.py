"""One scene on Matplotlib's axes, with its frame, ticks, labels and legend."""

import math
import textwrap
from itertools import pairwise
from typing import Any

from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from mathilda.expr import FALSE, NONE, Expr, S, Value, one_or_many
from mathilda.graphics.frame import Axis, Label, axes_of, entries_of, is_framed, label_of, legend_of
from mathilda.graphics.marks import draw, font
from mathilda.graphics.reading import malformed, number, numbers
from mathilda.graphics.scene import Scene
from mathilda.graphics.styles import Style, styled

TICK_SIZE = 9
_SMALLEST_TICK_SIZE = 5.5
_LABEL_SIZE, _TITLE_SIZE = 10, 12
_LETTER_WIDTH, _LINE_HEIGHT = 0.62, 1.2
_LEGEND_ROWS, _MOST_LEGEND_ENTRIES = 15, 45
_SPINES = (("bottom", "top"), ("left", "right"))


def shape_of(scene: Scene) -> float | None:
    """The ratio of height to width that is asked for. `Automatic` gives both axes one scale, and `Full` is free."""
    setting = scene.option("AspectRatio", S.Automatic)
    if setting is S.Full or len(scene.limits) == 3:
        return None
    if setting is not S.Automatic:
        return number(setting, 0.01, 100)
    (left, right), (bottom, top) = scene.limits
    return min(max(abs((top - bottom) / (right - left)), 0.02), 50)


def add_panel(figure: Any, cell: Any, scene: Scene, room: tuple[float, float]) -> Any:
    """Draw a scene in a cell of the figure's grid, whose size in printer's points is `room`."""
    solid = len(scene.limits) == 3
    axes = figure.add_subplot(cell, projection="3d" if solid else None)
    if (background := scene.option("Background")) is not NONE:
        axes.set_facecolor(styled(Style(), background).ink)
    draw(axes, scene.marks)
    for index, (name, axis, limits) in enumerate(zip("xyz", axes_of(scene), scene.limits)):
        drawn = getattr(axes, f"{name}axis")
        _set_ticks(drawn, axis, limits, 0.8 * room[min(index, 1)], is_across=index == 0)
        getattr(axes, f"set_{name}lim")(limits)
        if axis.label:
            drawn.set_label_text(axis.label[0], **font(axis.label[1], _LABEL_SIZE))
        if not solid:
            _set_spines(axes, drawn, axis, _SPINES[index], is_framed(scene))
    if solid:
        axes.set_box_aspect(None, zoom=0.92)
    if scene.option("GridLines") not in (NONE, FALSE):
        axes.set_axisbelow(True)
        axes.grid(color="0.9", linewidth=0.6)
    if title := label_of(scene.option("PlotLabel")):
        letters = max(int(room[0] / (_LETTER_WIDTH * _TITLE_SIZE)), 10)
        wrapped = "\n".join(textwrap.fill(line, letters) for line in title[0].split("\n"))
        axes.set_title(wrapped, **font(title[1], _TITLE_SIZE))
    _add_legend(axes, *legend_of(scene))
    return axes


def _set_spines(axes: Any, drawn: Any, axis: Axis, sides: tuple[str, str], framed: bool) -> None:
    used = sides[axis.opposite]
    drawn.set_ticks_position(used)
    drawn.set_label_position(used)
    for side in sides:
        axes.spines[side].set_visible(framed or (axis.is_drawn and side == used))


def _set_ticks(drawn: Any, axis: Axis, limits: tuple[float, float], length: float, is_across: bool) -> None:
    """Labels that would collide are turned, then made smaller, and then thinned out."""
    if axis.ticks is None:
        drawn.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
        return
    ticks = [tick for tick in axis.ticks if min(limits) <= tick[0] <= max(limits)]
    gaps = [after[0] - before[0] for before, after in pairwise(ticks) if after[0] > before[0]]
    pitch = length * min(gaps) / abs(limits[1] - limits[0]) if gaps else length
    widest = max((len(line) for _, (text, _) in ticks for line in text.split("\n")), default=0)
    turned = is_across and widest > 1 and (widest + 1) * _LETTER_WIDTH * TICK_SIZE > pitch
    size = max(min(TICK_SIZE, pitch / _LINE_HEIGHT), _SMALLEST_TICK_SIZE)
    ticks = _thinned(ticks, 0.99 * size * _LINE_HEIGHT / length * abs(limits[1] - limits[0]))
    drawn.set_ticks([position for position, _ in ticks], [text for _, (text, _) in ticks])
    for shown, (_, (_, style)) in zip(drawn.get_ticklabels(), ticks):
        shown.set(**font(style, size), rotation=90 * turned)
    drawn.set_tick_params(labelrotation=90 * turned)


def _thinned(ticks: list[tuple[float, Label]], least_gap: float) -> list[tuple[float, Label]]:
    kept = ticks[:1]
    for tick in ticks[1:]:
        if tick[0] - kept[-1][0] >= least_gap:
            kept.append(tick)
    return kept


def _add_legend(axes: Any, legend: Expr | None, side: Value) -> None:
    if legend is None:
        return
    if legend.head is S.BarLegend:
        _add_colour_bar(axes, legend)
        return
    entries = entries_of(legend)[:_MOST_LEGEND_ENTRIES]
    if not entries:
        return
    place: dict[str, Any] = {"loc": "center left", "bbox_to_anchor": (1.01, 0.5)}
    if axes.name == "3d":
        place = {"loc": "upper left"}
    columns = math.ceil(len(entries) / _LEGEND_ROWS)
    if side in (S.Below, S.Bottom):
        place, columns = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 4}, min(len(entries), 4)
    handles = [_handle(legend.head, style) for style, _ in entries]
    box = axes.legend(handles, [""] * len(entries), ncols=columns, frameon=False, handletextpad=0.4, **place)
    for shown, (_, (text, style)) in zip(box.get_texts(), entries):
        shown.set(text=text, **font(style, TICK_SIZE))


def _handle(kind: Value, style: Style) -> Any:
    if kind is S.SwatchLegend:
        return Patch(facecolor=style.ink)
    if kind is S.LineLegend:
        return Line2D([], [], color=style.ink, linewidth=style.thickness, linestyle=style.dashes)  # type: ignore[arg-type]
    return Line2D([], [], color=style.colour, linestyle="", marker=style.marker, markersize=6, markeredgewidth=0)


def _add_colour_bar(axes: Any, legend: Expr) -> None:
    colours, ends = [styled(Style(), each).ink for each in one_or_many(legend.args[0])], numbers(legend.args[1])
    if not colours or ends.shape != (2,):
        raise malformed(legend, "BarLegend[colours, {min, max}]")
    scale = ScalarMappable(Normalize(*sorted(ends)), ListedColormap(colours))
    axes.figure.colorbar(scale, cax=axes.inset_axes((1.04, 0, 0.04, 1)))
