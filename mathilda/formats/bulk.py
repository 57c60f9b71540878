"""Large rectangular tables, read and written by Polars on all cores. The values are those of the row-by-row reader."""

from __future__ import annotations

import re
from collections.abc import Sequence
from io import BytesIO
from typing import TYPE_CHECKING, Any

from mathilda.expr import INERT, LIST, Array, Expr, Packed
from mathilda.expr.columns import Columns, table_of
from mathilda.formats.cells import BOOLEANS, INTEGER, PLAIN_WORD, REAL, stripped
from mathilda.formats.layout import Sheet, column_marks, trimmed, typed_rows, warn_of_extra_headers, warn_of_footer
from mathilda.formats.numbers import cell_value
from mathilda.formats.settings import Settings

if TYPE_CHECKING:
    import polars as pl

LEAST_LENGTH = 2**20
"""The characters from which a table repays the time to load Polars."""
LEAST_CELLS = 2**17


def read(text: str, sample: Sheet, first_line: int, settings: Settings) -> Expr | None:
    """The table whose first rows are the sample, or None if the rest is not as regular as they are."""
    import polars as pl

    sheet = trimmed(sample, settings)
    marks = column_marks(sheet, settings)
    rows = typed_rows(sheet, marks, settings)
    if len(rows) < 2 or {len(row) for row in rows} != {len(marks)}:
        return None
    above = int(not any(isinstance(cell, int | float) for cell in rows[0]))
    start = re.compile(rf"(?:.*\n){{{sheet.lines[above] - first_line}}}").match(text)
    content = text[start.end() if start else 0 :].rstrip("\n").encode(errors="surrogatepass")
    are_reals = [set(map(type, column)) == {float} for column in zip(*rows[above:])]
    try:
        columns = _columns(content, sheet.separator or ",", marks, are_reals)
    except pl.exceptions.PolarsError:
        return None
    if columns is None:
        return None
    warn_of_extra_headers(rows, sheet.lines, settings)
    table = table_of([Expr(LIST, row, INERT) for row in rows[:above]], columns)
    before, last = ([column.item(at) for column in columns] for at in (-2, -1))
    warn_of_footer(before, last, "The last line", settings)
    return table


def _columns(content: bytes, separator: str, marks: Sequence[str | None], are_reals: list[bool]) -> list[Array] | None:
    """Columns of reals are parsed as such. One with a whole number or an odd cell is read again as text."""
    import numpy as np
    import polars as pl

    comma = "," in marks
    schema = {
        str(at): pl.Float64 if real and (mark == ",") == comma and separator != mark else pl.String
        for at, (real, mark) in enumerate(zip(are_reals, marks))
    }
    dialect: dict[str, Any] = {"has_header": False, "separator": separator}
    frame = pl.read_csv(content, schema=schema, decimal_comma=comma, ignore_errors=True, **dialect)
    reals = {column.name: column.to_numpy() for column in frame if column.dtype == pl.Float64}
    reals = {name: real for name, real in reals.items() if np.isfinite(real).all() and (np.rint(real) != real).all()}
    if doubtful := [name for name, kind in schema.items() if kind == pl.Float64 and name not in reals]:
        again = pl.scan_csv(content, schema=dict.fromkeys(schema, pl.String), **dialect).select(doubtful)
        frame = frame.with_columns(again.collect())
    if not reals:
        frame = frame.filter(pl.any_horizontal(pl.all().cast(pl.String).str.strip_chars() != ""))
    has_short_rows = frame[:, -1].has_nulls() and content.count(separator.encode()) != frame.height * (frame.width - 1)
    if has_short_rows or frame.height < 2:
        return None
    columns = [
        reals[each.name] if each.name in reals else _typed(each, mark, separator) for each, mark in zip(frame, marks)
    ]
    return None if any(column is None for column in columns) else columns  # type: ignore[return-value]


def _typed(texts: pl.Series, mark: str | None, separator: str) -> Array | None:
    """Plain numbers and words are converted together, and other texts once each. None if a quote is out of place."""
    import numpy as np
    import polars as pl

    texts = texts.fill_null("")
    integers = texts.cast(pl.Int64, strict=False)
    is_integer = _spelt_as(INTEGER, texts, integers.is_not_null())
    if is_integer.all():
        return integers.to_numpy()
    pointed = texts.str.replace_many([",", "."], [".", "?"]) if mark == "," else texts
    reals = pointed.cast(pl.Float64, strict=False)
    is_real = _spelt_as(REAL, pointed, reals.is_finite().fill_null(False))
    if is_real.all():
        return reals.to_numpy()
    is_word = texts.str.contains(f"^{PLAIN_WORD}$") & ~texts.is_in(list(BOOLEANS))
    others = texts.filter(is_other := ~(is_integer | is_real | is_word))
    if others.str.contains('^ +"|\n').any() or (separator == " " and (others == "").any()):
        return None
    values = {text: cell_value(stripped(text), mark) for text in others.unique().to_list()}
    column = texts.to_numpy().copy() if is_word.any() else np.empty(len(texts), object)
    column[is_integer.to_numpy()] = integers.filter(is_integer).to_numpy()
    column[is_real.to_numpy()] = reals.filter(is_real).to_numpy()
    column[is_other.to_numpy()] = list(map(values.__getitem__, others.to_list()))
    all_reals = not (is_integer | is_word).any() and set(map(type, values.values())) == {float}
    return column.astype(np.float64) if all_reals else column


def _spelt_as(regex: str, texts: pl.Series, converted: pl.Series) -> pl.Series:
    """Polars converts more spellings than count as plain numbers here."""
    return converted & texts.str.contains(f"^{regex}$") if converted.any() else converted


def written(table: Expr, separator: str) -> tuple[Sequence[Expr], bytes] | None:
    """The header rows of a large table of numbers, and the text of the other rows."""
    header: Sequence[Expr]
    if type(table) is Packed and table.array.ndim <= 2:
        header, columns = [], list(table.array.reshape(table.length, -1).T)
    elif type(table) is Columns and all(column.dtype != object for column in table.columns):
        header, columns = table.header, list(table.columns)
    else:
        return None
    if len(columns) * len(columns[0]) < LEAST_CELLS or separator not in (",", ";", "\t", " ", "|"):
        return None
    import polars as pl

    frame = pl.DataFrame({str(at): column for at, column in enumerate(columns)})
    frame.write_csv(file := BytesIO(), include_header=False, separator=separator)
    return header, file.getvalue()
