"""Directives, and the style that they add up to. Sizes are in printer's points."""

from collections.abc import Callable
from typing import Any, NamedTuple

from mathilda.expr import NONE, Expr, S, Value, has_head, is_list, is_rule, listed, one_or_many
from mathilda.graphics.colours import RGBA, rgba
from mathilda.graphics.reading import is_number, malformed, number
from mathilda.syntax import output_form

MARKERS = {
    "Circle": "o", "Square": "s", "Diamond": "D", "Triangle": "^", "DownTriangle": "v", "Plus": "P", "Cross": "X",
    "Star": "*",
}  # fmt: skip
LEGENDS = (S.PointLegend, S.LineLegend, S.SwatchLegend)
_NOMINAL_WIDTH = 400
_POINT_SIZES: dict[Value, float] = {S.Tiny: 1.5, S.Small: 3, S.Medium: 5, S.Large: 8}
_THICKNESSES: dict[Value, float] = {S.Tiny: 0.3, S.Small: 0.6, S.Medium: 1.2, S.Large: 2.4}
_FONT_SIZES: dict[Value, float] = {S.Tiny: 6, S.Small: 8, S.Medium: 11, S.Large: 16}


class Style(NamedTuple):
    colour: RGBA = (0.0, 0.0, 0.0, 1.0)
    opacity: float | None = None
    point_size: float = 4
    marker: str = "o"
    thickness: float = 1
    dashes: str = "solid"
    edge: "Style | None" = None
    font_size: float | None = None
    weight: str = "normal"
    slant: str = "normal"

    @property
    def ink(self) -> RGBA:
        return self.colour if self.opacity is None else (*self.colour[:3], self.opacity)


def _size(field: str, named: dict[Value, float], unit: float) -> Callable[[Style, Value], Style]:
    def resized(style: Style, size: Value) -> Style:
        change: dict[str, Any] = {field: named.get(size) or unit * number(size, 0, _NOMINAL_WIDTH / unit)}
        return style._replace(**change)

    return resized


def _marked(style: Style, name: Value) -> Style:
    if not isinstance(name, str) or name not in MARKERS:
        raise malformed(name, f"one of the markers {', '.join(MARKERS)}")
    return style._replace(marker=MARKERS[name])


def _edged(style: Style, edge: Value) -> Style:
    return style._replace(edge=None if edge is NONE else styled(Style(), edge))


_WORDS: dict[Value, dict[str, Any]] = {
    S.Dashed: {"dashes": "dashed"},
    S.Dotted: {"dashes": "dotted"},
    S.DotDashed: {"dashes": "dashdot"},
    S.Thick: {"thickness": _THICKNESSES[S.Large]},
    S.Thin: {"thickness": _THICKNESSES[S.Tiny]},
    S.Bold: {"weight": "bold"},
    S.Italic: {"slant": "italic"},
    S.Automatic: {},
    **{name: {"font_size": size} for name, size in _FONT_SIZES.items()},
}
_SETTINGS: dict[Value, Callable[[Style, Value], Style]] = {
    S.Opacity: lambda style, opacity: style._replace(opacity=number(opacity, 0, 1)),
    S.PointSize: _size("point_size", _POINT_SIZES, _NOMINAL_WIDTH),
    S.AbsolutePointSize: _size("point_size", _POINT_SIZES, 1),
    S.Thickness: _size("thickness", _THICKNESSES, _NOMINAL_WIDTH),
    S.AbsoluteThickness: _size("thickness", _THICKNESSES, 1),
    S.FontSize: _size("font_size", _FONT_SIZES, 1),
    S.PlotMarkers: _marked,
    S.EdgeForm: _edged,
    S.Dashing: lambda style, lengths: style._replace(dashes="solid" if lengths in (NONE, listed([])) else "dashed"),
    S.FontColor: lambda style, colour: styled(style, colour),
    S.FontWeight: lambda style, weight: style._replace(weight="bold" if weight in (S.Bold, "Bold") else "normal"),
    S.FontFamily: lambda style, family: style,
    S.Arrowheads: lambda style, size: style,
}
"""Each is written `name[x]` or `name -> x`."""


def restyled(style: Style, directive: Value) -> Style | None:
    """The style after a directive, or None if that is not one."""
    if not isinstance(directive, Expr):
        return style._replace(**_WORDS[directive]) if directive in _WORDS else None
    if colour := rgba(directive):
        return style._replace(colour=colour)
    if directive.head is S.Directive:
        return styled(style, listed(directive.args))
    name, *settings = directive.args if is_rule(directive) else (directive.head, *directive.args)
    if name not in _SETTINGS:
        return None
    if not settings:
        return _SETTINGS[name](style, NONE)
    return styled(_SETTINGS[name](style, settings[0]), listed(settings[1:]))


def styled(style: Style, directives: Value) -> Style:
    """The style after a directive or nested lists of them. A bare number is the size of text."""
    for directive in one_or_many(directives):
        if is_number(directive):
            style = _SETTINGS[S.FontSize](style, directive)
        elif changed := styled(style, directive) if is_list(directive) else restyled(style, directive):
            style = changed
        else:
            raise malformed(directive, "a colour or another directive")
    return style


def label_text(label: Value) -> str:
    """Reals are cut to six digits, also as the coordinates of a point."""
    if is_list(label) and float in map(type, label.args):
        return "{" + ", ".join(map(label_text, label.args)) + "}"
    return f"{label:.6g}" if type(label) is float else output_form(label)


def lettering(label: Value, style: Style) -> tuple[str, Style]:
    """The text of a label and its style."""
    while has_head(label, S.Style) and label.length:
        style = styled(style, listed(label.args[1:]))
        label = label.args[0]
    text = label_text(label).expandtabs()
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text), style
