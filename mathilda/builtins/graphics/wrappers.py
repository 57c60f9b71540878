"""Labelled and styled points"""

from mathilda.builtins.graphics.series import is_collection
from mathilda.evaluator import declare
from mathilda.expr import INERT, Compound, Expr, S, Value, call, has_head, is_list, is_rule, listed

declare(__name__, "Labeled", "`Labeled[{x, y}, label]` is a point of a `ListPlot` with a label beside it.")
declare(__name__, "Callout", "`Callout[{x, y}, label]` is `Labeled[{x, y}, label]`.")
declare(__name__, "Tooltip", "`Tooltip[x, label]` is drawn as `x` alone.")

_BESIDE = listed([-1.5, 0])
_DEEPEST_POINT = 2


def without_wrappers(data: Compound) -> tuple[Compound, list[Value]]:
    """The bare data of a plot, and the primitives that label and style its points. `points -> labels` labels all."""
    marks: list[Value] = []

    def bare(item: Value, level: int) -> Value:
        if has_head(item, S.Tooltip) and item.length:
            return bare(item.args[0], level)
        if isinstance(item, Expr) and item.head in (S.Labeled, S.Callout, S.Style) and item.length > 1:
            if not _is_point(point := bare(item.args[0], level)):
                return item
            marks.append(_mark(item, point))
            return point
        if level < _DEEPEST_POINT and isinstance(item, Compound) and is_collection(item) and item.stamp != INERT:
            return item.with_args([bare(each, level + 1) for each in item.args])
        return item

    stripped = bare(_labelled(data), 0)
    return stripped if isinstance(stripped, Compound) else data, marks


def _labelled(data: Compound) -> Compound:
    if is_rule(data) and is_list(points := data.args[0]) and has_head(labels := data.args[1], S.List, points.length):
        return listed(call(S.Labeled, *pair) for pair in zip(points.args, labels.args))
    return data


def _is_point(value: Value) -> bool:
    return is_list(value) and value.length in (2, 3) and not any(map(is_collection, value.args))


def _mark(wrapper: Expr, point: Value) -> Value:
    if wrapper.head is S.Style:
        return listed([*wrapper.args[1:], call(S.Point, point)])
    return call(S.Text, wrapper.args[1], point, _BESIDE)
