"""Finding the table among the rows of a sheet: below any title, without blank rows or empty columns at the right."""

import re
from collections.abc import Sequence
from itertools import compress
from statistics import mode
from typing import Any, NamedTuple

from mathilda.expr import INERT, LIST, Expr, Value, packed
from mathilda.formats.cells import literal
from mathilda.formats.numbers import cell_value, decimal_marks, is_numeric
from mathilda.formats.settings import Settings
from mathilda.numeric.tower import LARGEST
from mathilda.syntax import short_form

Row = list[Any]

_MOST_TITLE_ROWS = 40
_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum|summe|gesamt|average", re.IGNORECASE)


class Sheet(NamedTuple):
    """Rows of cells and the line on which each starts. Cells are still text unless the separator is None."""

    rows: list[Row]
    lines: Sequence[int]
    separator: str | None


def table_in(sheet: Sheet, settings: Settings) -> Expr:
    sheet = trimmed(sheet, settings)
    rows = typed_rows(sheet, column_marks(sheet, settings), settings)
    warn_of_extra_headers(rows, sheet.lines, settings)
    if len(rows) > 2:
        warn_of_footer(rows[-2], rows[-1], f"Line {sheet.lines[-1]}", settings)
    return packed(Expr(LIST, [Expr(LIST, row, INERT) for row in rows], INERT))


def trimmed(sheet: Sheet, settings: Settings) -> Sheet:
    start = _title_rows(sheet.rows) if settings.header_lines is None else 0
    kept = [at >= start and row.count("") < len(row) for at, row in enumerate(sheet.rows)]
    rows = list(compress(sheet.rows, kept))
    width = max(map(len, rows), default=0)
    while len(rows) > 1 and all(len(row) < width or row[width - 1] == "" for row in rows):
        width -= 1
        rows = [row[:width] for row in rows]
    return Sheet(rows, list(compress(sheet.lines, kept)), sheet.separator)


def column_marks(sheet: Sheet, settings: Settings) -> list[str | None]:
    if not settings.numeric:
        return []
    texts = sheet.rows
    if sheet.separator is None:
        texts = [[cell if isinstance(cell, str) else "0" for cell in row] for row in texts]
    marks = decimal_marks(texts, sheet.lines, sheet.separator, settings.number_point)
    return marks + [settings.number_point] * (max(map(len, sheet.rows), default=0) - len(marks))


def typed_rows(sheet: Sheet, marks: Sequence[str | None], settings: Settings) -> list[Row]:
    if sheet.separator is None:
        return [list(map(_stored_value, row, marks)) for row in sheet.rows] if marks else sheet.rows
    if not settings.numeric:
        return [list(map(literal, row)) for row in sheet.rows]
    return [list(map(cell_value, row, marks)) for row in sheet.rows]


def _stored_value(cell: Value, mark: str | None) -> Value:
    """In a workbook's column of numbers, one that was typed as text is a number too."""
    number = cell_value(cell, mark) if mark and isinstance(cell, str) else cell
    return float(number) if isinstance(number, int | float) and abs(number) <= LARGEST else cell


def _filled(row: Row) -> Row:
    return [cell for cell in row if cell != ""]


def _title_rows(sheet: list[Row]) -> int:
    """How many rows stand above the table.

    The table starts at the last header, or else the first row of numbers alone, with nothing above it but captions.
    """
    rows = [_filled(row) for row in sheet[: 2 * _MOST_TITLE_ROWS]]
    if not (widths := [len(row) for row in reversed(rows) if row]):
        return 0
    width, start = mode(widths), 0
    for at, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        above, below = rows[:at], list(filter(None, rows[at + 1 :]))
        set_apart = at > 0 and not rows[at - 1]
        numbers = sum(map(is_numeric, row))
        if not below or len(row) < max(width - 1, min(width, 2)):
            continue
        if not all(_is_caption(each, width, set_apart and not numbers) for each in above):
            continue
        if numbers == len(row):
            return start if any(rows[start:at]) and len(_filled(rows[start])) >= width else at
        if not numbers and (any(map(is_numeric, below[0])) or (set_apart and len(rows[0]) < width) or not any(above)):
            start = at
    return start


def _is_caption(row: Row, width: int, set_apart: bool) -> bool:
    """A comment, or a few cells that start with text. Above a blank row and a header, they may be more."""
    if not row or (str(row[0]).startswith("#") and len(row) != width):
        return True
    if is_numeric(row[0]):
        return False
    return 2 * len(row) <= width or (set_apart and (len(row) <= 2 or len(row) != width))


def _has_numbers(row: Sequence[Value]) -> bool:
    return any(isinstance(cell, int | float) for cell in row)


def warn_of_extra_headers(rows: Sequence[Row], lines: Sequence[int], settings: Settings) -> None:
    """A second row of text above the numbers, such as units, would be taken for data."""
    if len(rows) > 3 and list(map(_has_numbers, rows[:4])) == [False, False, True, True]:
        second = short_form(Expr(LIST, rows[1]))
        settings.warn(
            "header",
            f'Line {lines[1]}, {second}, looks like a second header. "HeaderLines" -> {lines[1]} leaves out both.',
        )


def warn_of_footer(before: Sequence[Value], last: Sequence[Value], place: str, settings: Settings) -> None:
    """A row of totals or a note below the numbers would be taken for data."""
    first, *others = _filled(list(last)) or [0]
    is_note = not others and len(_filled(list(before))) > 1 and len(last) < len(before)
    if isinstance(first, str) and _has_numbers(before) and (is_note or _SUMMARY.fullmatch(first)):
        shown = short_form(Expr(LIST, last))
        settings.warn("footer", f"{place}, {shown}, looks like a total or a note, not data. Most leaves it out.")
