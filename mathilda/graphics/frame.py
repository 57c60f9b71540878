"""What the options of a scene put around its marks: axes, ticks, labels and legends."""

from collections.abc import Sequence
from typing import NamedTuple

from mathilda.expr import FALSE, NONE, TRUE, Expr, S, Symbol, Value, boolean, has_head, is_list, one_or_many
from mathilda.graphics.reading import malformed, number
from mathilda.graphics.scene import Scene
from mathilda.graphics.styles import LEGENDS, Style, lettering, styled

Label = tuple[str, Style]

_LONGEST_TICK = 32


class Axis(NamedTuple):
    """`ticks` is None where they are automatic. `opposite` puts them at the top or the right."""

    is_drawn: bool
    ticks: list[tuple[float, Label]] | None
    opposite: bool
    label: Label | None


def label_of(value: Value) -> Label | None:
    return None if value is NONE or value is S.Automatic else lettering(value, Style())


def is_framed(scene: Scene) -> bool:
    return scene.option("Frame", FALSE) not in (FALSE, NONE)


def axes_of(scene: Scene) -> list[Axis]:
    """A picture that has ticks or labels for its axes has the axes too, unless it says otherwise."""
    count, framed = len(scene.limits), is_framed(scene)
    implied = any(scene.option(name) is not NONE for name in ("Ticks", "AxesLabel", "FrameLabel"))
    shown = _for_each_axis(TRUE if framed else scene.option("Axes", boolean(implied)), count)
    ticks = scene.option("Ticks", S.Automatic)
    sides = _sides(scene.option("FrameTicks", ticks) if framed else ticks, count)
    axes = []
    for is_shown, (near, far), label in zip(shown, sides, _labels(scene, count)):
        opposite = near is NONE and far is not NONE
        marks = _ticks(far if opposite else near) if is_shown is TRUE else []
        axes.append(Axis(is_shown is TRUE and marks != [], marks, opposite, label_of(label)))
    return axes


def _for_each_axis(setting: Value, count: int) -> Sequence[Value]:
    return [*setting.args, *[NONE] * count][:count] if is_list(setting) else [setting] * count


def _labels(scene: Scene, count: int) -> Sequence[Value]:
    setting = scene.option("FrameLabel", scene.option("AxesLabel"))
    if not is_list(setting):
        return [setting, NONE, NONE] if "FrameLabel" in scene.options else [*[NONE] * (count - 1), setting]
    if setting.length == 2 and all(has_head(pair, S.List, 2) for pair in setting.args):
        return [*(one_or_many(pair)[0] for pair in reversed(setting.args)), NONE]
    return _for_each_axis(setting, count)


def _sides(setting: Value, count: int) -> list[Sequence[Value]]:
    """The ticks on the near and far side of each axis, from `{x, y}` or `{{left, right}, {bottom, top}}`."""
    axes = _for_each_axis(setting, count)
    if count == 2 and all(has_head(pair, S.List, 2) for pair in axes):
        sides = [side for pair in axes for side in one_or_many(pair)]
        if any(isinstance(side, Symbol) or (is_list(side) and all(map(is_list, side.args))) for side in sides):
            return [sides[2:], sides[:2]]
    return [(axis, NONE) for axis in axes]


def _ticks(setting: Value) -> list[tuple[float, Label]] | None:
    if setting in (S.Automatic, S.All, TRUE):
        return None
    if setting is NONE or setting is FALSE:
        return []
    if not is_list(setting):
        raise malformed(setting, "Automatic, None or a list of ticks")
    ticks = []
    for tick in setting.args:
        position, *label = one_or_many(tick) or [tick]
        text, style = lettering(label[0] if label else f"{number(position):.12g}", Style())
        ticks.append(
            (number(position), (text if len(text) <= _LONGEST_TICK else f"{text[: _LONGEST_TICK - 1]}…", style))
        )
    return sorted(ticks, key=lambda tick: tick[0])


def legend_of(scene: Scene) -> tuple[Expr | None, Value]:
    """The legend and the side that it goes on."""
    setting = scene.option("PlotLegends")
    legend, side = setting.args if has_head(setting, S.Placed, 2) else (setting, S.Right)
    if legend is NONE:
        return None, side
    if isinstance(legend, Expr) and legend.head in (*LEGENDS, S.BarLegend) and legend.length == 2:
        return legend, side
    raise malformed(legend, "a PointLegend, LineLegend or SwatchLegend of styles and labels")


def entries_of(legend: Expr) -> list[tuple[Style, Label]]:
    styles, labels = map(one_or_many, legend.args)
    return [(styled(Style(), style), lettering(label, Style())) for style, label in zip(styles, labels)]
