"""Turning the columns of a table from text into values, which takes knowing each one's decimal mark."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from mathilda.evaluator import Decline
from mathilda.expr import Value
from mathilda.formats.cells import plain_number, spelt_number, word
from mathilda.syntax import short_form

_POINTS = (".", ",")
_EITHER_WAY = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")
_WITNESSES = 2000


def is_numeric(cell: Value) -> bool:
    """Whether a cell is a number, or the text of one in any spelling."""
    return isinstance(cell, int | float) or (isinstance(cell, str) and bool(_points_that_fit(cell)))


def _points_that_fit(text: str) -> list[str]:
    return [point for point in _POINTS if spelt_number(text, point) is not None]


def decimal_marks(
    rows: Sequence[Sequence[str]], lines: Sequence[int], separator: str | None, given: str | None
) -> list[str | None]:
    """For each column its decimal mark, or None if it is mostly words.

    A cell such as 12,5 settles its column. A column with nothing but the likes of 1,234 follows the other columns, or
    failing that the custom that goes with the separator; where there is none, the table is refused.
    """
    columns = [column[:_WITNESSES] for column in zip_longest(*rows[:_WITNESSES], fillvalue="")]
    fits = [[_points_that_fit(cell) for cell in column if cell] for column in columns]
    numeric = [2 * sum(map(bool, column)) >= len(column) for column in fits]
    proven = [[each[0] for each in column if len(each) == 1] if ok else [] for column, ok in zip(fits, numeric)]
    elsewhere = {point for points in proven for point in points}
    marks: list[str | None] = []
    for column, is_numbers, points in zip(columns, numeric, proven):
        if not is_numbers or given:
            marks.append(given if is_numbers else None)
        elif len(set(points)) > 1:
            rare = min(_POINTS, key=points.count)
            at = next(at for at, cell in enumerate(column) if _points_that_fit(cell) == [rare])
            raise _unclear(lines[at], column[at], "but other numbers in its column have the other decimal mark")
        elif points or len(elsewhere) == 1:
            marks.append(next(iter(points or elsewhere)))
        else:
            marks.append(_customary_mark(column, lines, separator))
    return marks


def _customary_mark(column: Sequence[str], lines: Sequence[int], separator: str | None) -> str:
    at = next((at for at, cell in enumerate(column) if _EITHER_WAY.fullmatch(cell) and is_numeric(cell)), None)
    if at is None or separator == ",":
        return "."
    if "," in column[at] and separator == ";":
        return ","
    if "." in column[at] and not (separator == ";" and any(map(str.isdecimal, column))):
        return "."
    raise _unclear(lines[at], column[at], "which may have a decimal mark or a thousands mark")


def _unclear(line: int, text: str, doubt: str) -> Decline:
    return Decline(
        "point", f'Line {line} has {short_form(text)}, {doubt}. Give "NumberPoint" -> "." or "NumberPoint" -> ",".'
    )


def cell_value(text: str, mark: str | None) -> Any:
    """The value of a cell in a column with this decimal mark."""
    number = None if mark == "," and "." in text else plain_number(text)
    if number is None and mark:
        number = spelt_number(text, mark)
    return word(text) if number is None else number
