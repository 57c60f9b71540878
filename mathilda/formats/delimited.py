"""CSV, TSV and Table: rows of text with a separator between their cells."""

import csv
import re
from collections.abc import Sequence
from io import StringIO

from mathilda.evaluator import Decline
from mathilda.expr import Association, Expr, Value, is_list, is_rule, listed, one_or_many, plain_list
from mathilda.expr.structure import records_as_rows
from mathilda.formats import bulk
from mathilda.formats.cells import INTEGER, REAL, VERBATIM, cell_text, stripped
from mathilda.formats.layout import Sheet, table_in
from mathilda.formats.settings import Settings
from mathilda.formats.text import decoded, encoded
from mathilda.syntax import short_form

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_CANDIDATES = ",;\t|"
_SAMPLE_LENGTH = 2**16
_SNIFFED_LINES = 30
_UNIT_SEPARATOR = "\x1f"


def read_delimited(content: bytes, settings: Settings, *, usual: str) -> Value:
    """The usual separator gives way to one that the file or the caller names, or that the rows evidently have."""
    text, first_line, separators = decoded(content, settings), 1, settings.separators
    if declared := _SEPARATOR_LINE.match(text):
        text, first_line, separators = text[declared.end() :], 2, separators or [declared[1]]
    if skipped := settings.header_lines:
        text, first_line = "".join(text.split("\n", skipped)[skipped:]), first_line + skipped
    separators = separators or ([" ", "\t"] if usual == " " else [_sniffed(_sample(text), usual)])
    text, separator = _with_one_separator(text, separators)
    text = _with_verbatim_cells_marked(text, separator)
    if len(text) >= bulk.LEAST_LENGTH and (table := _read_in_bulk(text, first_line, separator, settings)):
        return table
    sheet = _split(text, first_line, separator)
    if separator == "," and not settings.separators and settings.header_lines is None:
        _refuse_lone_decimal_column(sheet)
    return table_in(sheet, settings)


def _sample(text: str) -> str:
    return text if len(text) <= _SAMPLE_LENGTH else text[: text.find("\n", _SAMPLE_LENGTH) + 1 or None]


def _sniffed(sample: str, usual: str) -> str:
    lines = [line for line in _QUOTED.sub("text", sample).split("\n") if line.strip()][-_SNIFFED_LINES:]
    common = [each for each in _CANDIDATES if 2 * sum(each in line for line in lines) > len(lines)]
    if len(common) < 2:
        return common[0] if common else usual
    from clevercsv import Detector

    dialect = Detector().detect("\n".join(line[:1000] for line in lines), delimiters=common)
    return (dialect and dialect.delimiter) or usual


def _with_one_separator(text: str, separators: Sequence[str]) -> tuple[str, str]:
    """The text with any of several separators, or a long one, rewritten as a single character."""
    separator = separators[0] if len(separators[0].encode()) == 1 else _UNIT_SEPARATOR
    others = [each for each in sorted(separators, key=len, reverse=True) if each != separator and each in text]
    if others:
        outside_quotes = re.compile(f"({_QUOTED.pattern})|{'|'.join(map(re.escape, others))}")
        text = outside_quotes.sub(lambda match: match[1] or separator, text)
    return text, separator


def _with_verbatim_cells_marked(text: str, separator: str) -> str:
    """Quotes keep the spaces at a cell's ends. They also keep a number as text, unless all numbers have them."""
    if '"' not in text:
        return text
    edge, number = re.escape(separator) + r"\n", f"{INTEGER}|{REAL}"
    kept = rf'(?! *(?:{number}) *")(?:[^\S{edge}][^"\n]*|[^"{edge}][^"\n]*[ \t])'
    if re.search(rf"(?<![^{edge}])(?:{number})(?![^{edge}])", _QUOTED.sub("text", _sample(text))):
        kept += f"|{number}|True|False|"
    return re.sub(rf'"(?<![^{edge}]")(?=(?:{kept})"(?![^{edge}]))', f'"{VERBATIM}', text)


def _split(text: str, first_line: int, separator: str) -> Sheet:
    csv.field_size_limit(2**31 - 1)
    source = StringIO(text if text.endswith("\n") else text + "\n").readlines() + ["\n"]
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    rows, lines, start = [], [], 0
    for row in reader:
        if reader.line_num > start + 1:
            _require_closed_quotes(source[start : reader.line_num], first_line + start, separator)
        cells = list(map(stripped, row))
        rows.append(list(filter(None, cells)) if separator == " " else cells)
        lines.append(first_line + start)
        start = reader.line_num
    return Sheet(rows, lines, separator)


def _require_closed_quotes(record: list[str], line: int, separator: str) -> None:
    """A stray quote would swallow the rows after it."""
    try:
        next(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        shown = short_form(record[0].strip().replace(VERBATIM, ""))
        raise Decline("quote", f"Line {line}, {shown}, opens a quote that is not closed. Close or remove it.") from None


def _refuse_lone_decimal_column(sheet: Sheet) -> None:
    """One name above rows such as 12,5 may be a title above two columns, or the header of one."""
    rows = [row for row in sheet.rows if row]
    if len(rows) < 3 or len(sheet.rows[0]) != 1 or not sheet.rows[1] or rows[0][0].isdecimal():
        return
    if all(re.fullmatch(r"-?\d+(,\d+)?", ",".join(row)) for row in rows[1:]) and (pair := max(rows, key=len))[1:]:
        raise Decline(
            "point",
            f'Line {sheet.lines[sheet.rows.index(pair)]} has "{",".join(pair)}", which may be one number or two. '
            'Give "FieldSeparators" -> ";" for one, or "FieldSeparators" -> "," for two.',
        )


def _read_in_bulk(text: str, first_line: int, separator: str, settings: Settings) -> Expr | None:
    sample = _sample(text)
    if not settings.numeric or sample.count('"') % 2:
        return None
    return bulk.read(text, _split(sample, first_line, separator), first_line, settings)


def write_delimited(value: Value, settings: Settings, *, usual: str, quoted: str) -> bytes:
    """Text is put in quotes if it matches `quoted`, or could not be read back without them."""
    separator = settings.separators[0] if settings.separators else usual
    needs_quotes = re.compile(rf'{quoted}|["\n\r,;|]|^\s|\s$|^$|{re.escape(separator)}')
    header, body = _header_and_body(plain_list(value))
    header = [listed(settings.headings)] if settings.headings else header
    if in_bulk := None if settings.encoding else bulk.written(body, separator):
        header, body = [*header, *in_bulk[0]], listed([])
    rows = (map(cell_text, cells, [needs_quotes] * len(cells)) for cells in map(_cells, [*header, *body.args]))
    text = "".join([separator.join(row) + "\n" for row in rows])
    return encoded(text, settings.encoding) + (in_bulk[1] if in_bulk else b"")


def _cells(row: Value) -> Sequence[Value]:
    if is_rule(row):
        return [row.args[0], *one_or_many(row.args[1])]
    return row.args if isinstance(row, Association) else one_or_many(row)


def _header_and_body(value: Value) -> tuple[list[Value], Expr]:
    """An association gives a row for each key. A list of them gives a column for each key, under a header."""
    if isinstance(value, Association):
        return [], listed(value.rules())
    body = value if is_list(value) else listed([value])
    if not body.length or not isinstance(body.part(0), Association):
        return [], body
    records = [row for row in body.args if isinstance(row, Association)]
    if len(records) < body.length:
        raise Decline("rows", "Either all rows or none should be associations.")
    names, rows = records_as_rows(records)
    return [listed(names)], listed(map(listed, rows))
