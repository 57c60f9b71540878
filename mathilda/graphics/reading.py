"""The numbers, coordinates, text and options within a `Graphics`."""

import math
from collections.abc import Sequence
from typing import Any

from mathilda.evaluator import Decline
from mathilda.evaluator.signature import option_rules
from mathilda.expr import Array, Packed, Real, Value, is_list, listed, plain_list, shape_and_leaves
from mathilda.numeric.tower import exact
from mathilda.syntax import short_form

FARTHEST = 1e300
"""Beyond this, the width of a range would overflow."""


def malformed(value: Value, expected: str) -> Decline:
    return Decline("gprim", f"{short_form(value)} should be {expected}.")


def is_number(value: Value) -> bool:
    if type(value) is float:
        return abs(value) <= FARTHEST
    return isinstance(value, Real) and -FARTHEST <= exact(value) <= FARTHEST


def number(value: Any, least: float = -FARTHEST, most: float = FARTHEST) -> float:
    if not is_number(value):
        raise malformed(value, "a real number of machine size")
    if not least <= (real := value if type(value) is float else float(exact(value))) <= most:
        raise malformed(value, f"between {least:g} and {most:g}")
    return real


def round_sizes(near: float) -> list[float]:
    """1, 2, 5 and 10 times the greatest power of ten that is no more than a positive size."""
    return [float(f"{digit}e{math.floor(math.log10(near))}") for digit in (1, 2, 5, 10)]


def round_step(least: float) -> float:
    """The first of those that is no less than it."""
    return next(size for size in round_sizes(least) if size >= least)


def numbers(value: Value) -> Array:
    """The doubles of a rectangular array."""
    import numpy as np

    if type(value := plain_list(value)) is Packed and np.abs(value.array).max() <= FARTHEST:
        return value.array.astype(float, copy=False)
    shape, leaves = shape_and_leaves(value)
    if len(shape) > 3:
        raise malformed(value, "less deeply nested")
    return np.array([number(leaf) for leaf in leaves]).reshape(shape)


def point(value: Value) -> Array:
    if (coordinates := numbers(value)).shape not in ((2,), (3,)):
        raise malformed(value, "a point, such as {0, 1}")
    return coordinates


def paths(value: Value) -> Sequence[Array]:
    """The matrices of a point, a list of points, or a list of such lists."""
    value = plain_list(value)
    if is_list(value) and type(value) is not Packed and all(_is_path(item) for item in value.args):
        return [path for item in value.args for path in paths(item)]
    coordinates = numbers(value)
    if coordinates.shape[-1:] not in ((2,), (3,)):
        raise malformed(value, "a point or a list of points")
    return list(coordinates) if coordinates.ndim == 3 else [coordinates.reshape(-1, coordinates.shape[-1])]


def _is_path(value: Value) -> bool:
    return is_list(value) and (not value.length or is_list(value.part(0)))


def options_in(rules: Sequence[Value]) -> dict[str, Value]:
    """Of two rules for one name, the first counts."""
    if (found := option_rules(listed(rules))) is None:
        raise malformed(listed(rules), "options")
    return {name: value for name, value, _ in reversed(found)}
