"""Pictures"""

from collections.abc import Callable, Mapping, Sequence

from mathilda.builtins.graphics.primitives import PICTURE_OPTIONS
from mathilda.builtins.lists.shape import flattened
from mathilda.builtins.strings.forms import WRAPPERS, displayed
from mathilda.declining import suggestion
from mathilda.evaluator import A, Decline, Evaluator, Items, builtin
from mathilda.expr import INERT, NONE, Expr, S, Symbol, Value, call, has_head, is_list, listed, one_or_many, symbol
from mathilda.graphics import image_bytes, is_picture
from mathilda.graphics.reading import malformed, options_in
from mathilda.numeric.approximation import CONSTANTS

_WITHOUT_EFFECT = (
    "AxesOrigin", "AxesStyle", "BaseStyle", "BoxRatios", "FrameStyle", "GridLinesStyle", "ImagePadding", "LabelStyle",
    "PerformanceGoal", "PlotRangePadding", "PlotTheme", "Spacings", "TicksStyle", "ViewPoint",
)  # fmt: skip
"""Options of appearance that scripts often give, and that change nothing here."""


def _rules(options: Mapping[str, Value]) -> list[Value]:
    for name in options:
        if name not in PICTURE_OPTIONS and name not in _WITHOUT_EFFECT:
            raise Decline("optx", f"{name} is not an option here.{suggestion(name, PICTURE_OPTIONS)}")
    return [call(S.Rule, symbol(name), options[name]) for name in sorted(options)]


def picture(content: Value, defaults: Mapping[str, Value], options: Mapping[str, Value]) -> Value:
    """The `Graphics` of a plot. The caller's options, which are checked, override the plot's defaults."""
    return call(S.Graphics, content, *_rules({**defaults, **options}))


def exported_picture(value: Value, format: str, options: Mapping[str, Value]) -> bytes:
    """A list of pictures is set in a row, and `Row`, `Column` and `Grid` lay pictures out too."""
    if is_list(value) and value.length and all(map(is_picture, value.args)):
        value = graphics_row(value.args)
    elif isinstance(value, Expr) and value.head in _LAYOUTS and value.length and is_list(pictures := value.args[0]):
        value = _LAYOUTS[value.head](pictures.args)
    return image_bytes(show(value, **options), format)


def _drawable(ev: Evaluator, value: Value) -> Value:
    """The value with irrational numbers made reals and forms such as `Row` made text, as a renderer cannot evaluate."""
    if isinstance(value, Expr):
        if value.stamp == INERT or value.head is S.Graphics:
            return value
        if value.head is S.Tooltip and value.length:
            return _drawable(ev, value.args[0])
        if value.head in WRAPPERS and value.head not in (S.Style, S.Grid):
            return displayed(value)
        args = [_drawable(ev, arg) for arg in value.args]
        if any(new is not old for new, old in zip(args, value.args)):
            return Expr(value.head, args)
        if not ev.attributes_of(value.head) & A.NUMERIC_FUNCTION:
            return value
    elif not isinstance(value, Symbol) or value not in CONSTANTS:
        return value
    return real if type(real := ev.call(S.N, value)) is float else value


@builtin("Graphics")
def graphics(ev: Evaluator, *parts: Value) -> Value | None:
    """`Graphics[{directives and primitives}, options]` is a picture. Every plot is one, and `Export` draws it.

    A directive holds to the end of its list. Points with three coordinates are drawn in space.

    >> Graphics[{Red, Disk[{0, 0}, Sqrt[2]]}, Frame -> True]
    Graphics[{RGBColor[1, 0, 0], Disk[{0, 0}, 1.4142135623730951]}, Frame -> True]
    """
    drawable = [_drawable(ev, part) for part in parts]
    return None if all(new is old for new, old in zip(drawable, parts)) else Expr(S.Graphics, drawable)


@builtin("Show")
def show(first: Value, *others: Value, **options: Value) -> Value:
    """`Show[a, b, ..., options]` lays pictures over one another. Of two settings for an option, the earlier counts.

    >> Show[Graphics[Point[{0, 0}]], Graphics[Circle[]], Frame -> True]
    Graphics[{{Point[{0, 0}]}, {Circle[]}}, Frame -> True]
    """
    contents, inherited, legends = [], dict[str, Value](), []
    for each in flattened(listed([first, *others])).args:
        if not isinstance(each, Expr) or not is_picture(each):
            raise malformed(each, "a plot or another Graphics")
        contents.append(each.args[0])
        inherited = (own := options_in(each.args[1:])) | inherited
        legends.append(own.get("PlotLegends", NONE))
    if len(contents) == 1:
        return picture(contents[0], inherited, options)
    return picture(listed(listed([each]) for each in contents), inherited | _joined_legend(legends), options)


def _joined_legend(legends: Sequence[Value]) -> dict[str, Value]:
    alike = [each for each in legends if has_head(each, S.PointLegend, 2) or has_head(each, S.LineLegend, 2)]
    if len(alike) < 2:
        return {}
    styles, labels = (listed(item for each in alike for item in one_or_many(each.args[at])) for at in (0, 1))
    return {"PlotLegends": call(alike[0].head, styles, labels)}


@builtin("GraphicsGrid")
def graphics_grid(rows: Items, **options: Value) -> Value:
    """`GraphicsGrid[{{a, b}, {c, d}}]` sets pictures in rows and columns, as one `Graphics`.

    >> GraphicsGrid[{{Graphics[Disk[]]}, {Graphics[Circle[]]}}]
    Graphics[Grid[{{Graphics[Disk[]]}, {Graphics[Circle[]]}}]]
    """
    if not all(map(is_list, rows)):
        raise malformed(listed(rows), "a list of rows of pictures")
    return picture(call(S.Grid, listed(rows)), {}, options)


@builtin("GraphicsRow")
def graphics_row(pictures: Items, **options: Value) -> Value:
    """`GraphicsRow[{a, b, ...}]` sets pictures side by side, as one `Graphics`.

    >> Head[GraphicsRow[{ListPlot[{1, 2}], Histogram[{1, 2, 2}]}]]
    Graphics
    """
    return graphics_grid([listed(pictures)], **options)


@builtin("GraphicsColumn")
def graphics_column(pictures: Items, **options: Value) -> Value:
    """`GraphicsColumn[{a, b, ...}]` sets pictures one above another, as one `Graphics`.

    >> Head[GraphicsColumn[{ListPlot[{1, 2}], Histogram[{1, 2, 2}]}]]
    Graphics
    """
    return graphics_grid([listed([each]) for each in pictures], **options)


@builtin("Legended")
def legended(plot: Value, legend: Value) -> Value | None:
    """`Legended[picture, legend]` gives a picture a `PointLegend`, `LineLegend`, `SwatchLegend` or `BarLegend`.

    >> Legended[Graphics[Disk[]], SwatchLegend[{Black}, {"all"}]]
    Graphics[Disk[], PlotLegends -> SwatchLegend[{GrayLevel[0]}, {"all"}]]
    """
    return show(plot, PlotLegends=legend) if is_picture(plot) else None


_LAYOUTS: dict[Value, Callable[[Sequence[Value]], Value]] = {
    S.Row: graphics_row,
    S.Column: graphics_column,
    S.Grid: graphics_grid,
}
