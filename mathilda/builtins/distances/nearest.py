"""Distance matrices and nearest neighbours"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from mathilda.builtins.clustering.data import COLOURS, Data, elements_and_values, read
from mathilda.builtins.clustering.models import Model, is_batch, model_of
from mathilda.builtins.lists.levels import bound
from mathilda.evaluator import Decline, Evaluator, Function, applied, builtin, declare
from mathilda.expr import (
    INFINITY,
    Association,
    Expr,
    S,
    Value,
    from_array,
    has_head,
    is_list,
    is_rule,
    listed,
    one_or_many,
    plain_list,
    same,
    symbol,
)
from mathilda.memory import require_memory
from mathilda.numeric.approximation import rational_approximation
from mathilda.syntax import short_form

_PROPERTIES = ("Element", "Index", "Distance")
_DIGITS = 80

declare(
    __name__,
    "NearestFunction",
    """`NearestFunction[...]` is what `Nearest[data]` gives. It takes the other arguments of `Nearest`.

    >> near = Nearest[{1, 5, 12}]; near[11, 2]
    {12, 5}
    """,
)


def _pairwise(ev: Evaluator, data: Data, distance: Value, squared: bool = False) -> Function:
    """The distance between two elements, as the evaluator gives it."""
    if data.space.metric is None:
        return ev.function(distance)
    function = ev.function(S.SquaredEuclideanDistance if squared else symbol(data.space.metric.name))
    if isinstance(first := data.elements.part(0), Expr) and first.head in COLOURS:
        return lambda a, b: function(listed(a.args), listed(b.args))
    return function


def _is_machine(space: Any) -> bool:
    """Whether the doubles that the space measures in are the answer, and no mere approximation to it."""
    return hasattr(space, "strings") or (hasattr(space, "rows") and space.rows.dtype.kind == "f")


def _distances(space: Any, lengths: Any) -> Value:
    counts = space.metric.scorer or space.metric.name == "BinaryDistance"
    return from_array(lengths.astype(int) if counts else space.to_distance(lengths))


@builtin("DistanceMatrix")
def distance_matrix(
    ev: Evaluator, rows: Value, columns: Value | None = None, *, distance_function: Value = S.Automatic
) -> Value:
    """`DistanceMatrix[list]` gives the distance between each two elements, exactly if they are exact.

    `DistanceMatrix[list1, list2]` has a row for each of the first list and a column for each of the second.

    >> DistanceMatrix[{{0, 0}, {3, 4}, {1, 1}}]
    {{0, 5, Sqrt[2]}, {5, 0, Sqrt[13]}, {Sqrt[2], Sqrt[13], 0}}
    """
    data = read(ev, rows, distance_function)
    others = data.elements if columns is None else elements_and_values(columns)[0]
    require_memory(8 * data.elements.length * others.length, "The matrix")
    space = data.space if columns is None else data.alike(others)
    if _is_machine(data.space) or _is_machine(space):
        return _distances(space, data.space.lengths(space))
    require_memory(100 * data.elements.length * others.length, "The matrix of exact distances")
    between, matrix = _pairwise(ev, data, distance_function), list[list[Value]]()
    for index, element in enumerate(data.elements.args):
        mirrored = [row[index] for row in matrix] if columns is None and data.space.metric else []
        matrix.append(mirrored + [between(element, other) for other in others.args[len(mirrored) :]])
    return listed(map(listed, matrix))


class Finder:
    """The index finds the candidates in doubles. Where those are not the answer, exact distances rank them."""

    def __init__(self, ev: Evaluator, facts: Association) -> None:
        source, distance = facts.get("Data") or 0, facts.get("DistanceFunction") or S.Automatic
        self.wanted = source.args[1] if is_rule(source) and _names_properties(source.args[1]) else None
        self.data = read(ev, source.args[0] if self.wanted else source, distance)  # type: ignore[union-attr]
        self.between = _pairwise(ev, self.data, distance)
        metric = self.data.space.metric
        self.squares = metric is not None and metric.name == "EuclideanDistance"
        self.rank_by = _pairwise(ev, self.data, distance, squared=self.squares)

    @cached_property
    def rounding(self) -> float:
        """A bound on the error of a length in doubles."""
        points = getattr(self.data.space, "points", None)
        return 0.0 if points is None else float(2**-44 * points.shape[1] * abs(points).max())

    def find(self, queries: Expr, most: int | None, radius: Any) -> list[Value]:
        """For each query, the nearest `most` within the radius, or with None all that tie for nearest."""
        import numpy as np

        space, asked = self.data.space, self.data.alike(queries)
        machine = _is_machine(space) or _is_machine(asked)
        reach, found = space.to_length(radius), dict[int, Value]()
        pending, count = list(range(queries.length)), min(most or 1, 16 if radius < math.inf else len(space)) + 1
        while pending:
            members, lengths = space.neighbours(
                count, asked if len(pending) == len(asked) else asked.subset(np.array(pending))
            )
            for query, near, how_near in zip(pending, members.tolist(), lengths.tolist()):
                limit = min(reach, how_near[(most or 1) - 1] if (most or 1) <= len(near) else math.inf)
                limit = limit if machine else limit * (1 + 2**-30) + self.rounding
                if len(near) == len(space) or how_near[-1] > limit:
                    near = near[: bisect_right(how_near, limit)]
                    point = queries.part(query)
                    found[query] = self._report(
                        point, near[:most] if machine else self._settle(point, near, most, radius)
                    )
            pending, count = [query for query in pending if query not in found], 4 * count
        return [found[query] for query in range(queries.length)]

    def _settle(self, point: Value, near: list[int], most: int | None, radius: Any) -> list[int]:
        exact = ((rational_approximation(self.rank_by(self.data.elements.part(at), point), _DIGITS), at) for at in near)
        ranked = sorted(pair for pair in exact if (pair[0] or 0) <= (radius**2 if self.squares else radius))
        return [at for distance, at in ranked[:most] if most or distance == ranked[0][0]]

    def _report(self, point: Value, near: Sequence[int]) -> Value:
        def fact(name: Value, at: int) -> Value:
            element = self.data.elements.part(at)
            return element if name == "Element" else self.between(element, point) if name == "Distance" else at + 1

        if self.wanted is None:
            return self.data.values.pick(near)
        if self.wanted is S.All:
            return listed(Association({name: fact(name, at) for name in _PROPERTIES}) for at in near)
        if is_list(self.wanted):
            return listed(listed(fact(name, at) for name in self.wanted.args) for at in near)
        return listed(fact(self.wanted, at) for at in near)


def _names_properties(wanted: Value) -> bool:
    if wanted is S.Automatic or wanted is S.All:
        return True
    names = one_or_many(wanted) if not is_list(wanted) or wanted.length <= len(_PROPERTIES) else ()
    return bool(names) and all(name in _PROPERTIES for name in names)


def _limits(specification: Value | None) -> tuple[int | None, Any]:
    if specification is None:
        return None, math.inf
    count, radius = specification.args if has_head(specification, S.List, 2) else (specification, INFINITY)
    most = bound(count.args[0] if has_head(count, S.UpTo, 1) else count)
    reach = (
        math.inf
        if same(radius, INFINITY)
        else radius
        if isinstance(radius, float)
        else rational_approximation(radius, _DIGITS)
    )
    if most is None or reach is None or reach < 0:
        raise Decline("nspec", f"{short_form(specification)} should be a count, or a count or All with a radius.")
    return most, reach


@applied("NearestFunction")
def _search(ev: Evaluator, function: Expr, points: Value, limits: Value | None = None) -> Value:
    finder, (most, radius) = model_of(ev, function, Finder), _limits(limits)
    batch = is_batch(points := plain_list(points), finder.data.elements)
    queries = points if batch and is_list(points) else listed([points])
    found = finder.find(queries, most, radius) if most != 0 and queries.length else [listed([])] * queries.length
    return listed(found) if batch else found[0]


@builtin("Nearest")
def nearest(
    ev: Evaluator,
    data: Value,
    points: Value | None = None,
    limits: Value | None = None,
    *,
    distance_function: Value = S.Automatic,
) -> Value:
    """`Nearest[data, x]` lists the elements nearest to `x`, or to each of a list of points.

    A third argument `n` asks for the nearest `n`, and `{n, r}` or `{All, r}` keeps to a radius. The data may be in any
    form that `FindClusters` takes, or `list -> "Index"`, `"Distance"`, `"Element"` or a list of those.

    >> {Nearest[{1, 5, 12, 8}, 7, 2], Nearest[{1, 5, 12} -> "Index", 11]}
    {{8, 5}, {3}}
    """
    facts = Association({"Data": data, "DistanceFunction": distance_function})
    function = Model(S.NearestFunction, facts, Finder(ev, facts))
    return function if points is None else _search(ev, function, points, limits)
