"""Excel workbooks. Numbers are reals, dates are ISO 8601 text, and a formula gives the value saved with it."""

from datetime import date, time
from io import BytesIO
from typing import Any

from mathilda.evaluator import Decline
from mathilda.expr import Value, boolean, listed
from mathilda.formats.layout import Sheet, table_in
from mathilda.formats.settings import Settings
from mathilda.memory import require_memory
from mathilda.syntax import short_form

_BYTES_PER_CELL = 64


def read_xlsx(content: bytes, settings: Settings) -> Value:
    """A table for each sheet. The elements `"Sheets"` and `{"Data", sheet}` give their names, and just one."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(content))
        names = workbook.sheet_names
        match settings.elements:
            case ["Sheets"]:
                return listed(names)
            case [] | ["Data"]:
                return listed(
                    _table(workbook.get_sheet_by_name(name, load_merged_cells=False), settings) for name in names
                )
            case ["Data" | "Sheets", wanted] if wanted in names or wanted in range(1, len(names) + 1):
                name = names[wanted - 1] if isinstance(wanted, int) else str(wanted)
                return _table(workbook.get_sheet_by_name(name, load_merged_cells=False), settings)
    except CalamineError as error:
        raise Decline("xlsx", f"This is not a workbook that can be read: {error}.") from None
    asked, present = short_form(listed(settings.elements)), short_form(listed(names))
    raise Decline("noelem", f'There is no {asked}. Ask for {{"Data", sheet}}, where the sheets are {present}.')


def _table(source: Any, settings: Settings) -> Value:
    require_memory(source.height * source.width * _BYTES_PER_CELL, f"The sheet {source.name}")
    first_line = source.start[0] + 1 if source.start else 1
    skipped = max(0, (settings.header_lines or 0) - first_line + 1)
    rows = [list(map(_cell, row)) for row in source.to_python()[skipped:]]
    lines = range(first_line + skipped, first_line + skipped + len(rows))
    return table_in(Sheet(rows, lines, separator=None), settings)


def _cell(content: object) -> Value:
    if isinstance(content, bool):
        return boolean(content)
    if isinstance(content, int | float):
        return float(content)
    return content.isoformat() if isinstance(content, date | time) else str(content).strip()
