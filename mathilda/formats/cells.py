"""What the text of one cell stands for, and the text that stands for a value."""

import math
import re

from mathilda.expr import FALSE, NULL, TRUE, BigReal, S, Value, has_head
from mathilda.numeric.big import decimal_digits
from mathilda.syntax import input_form

INTEGER = r"[-+]?(?:0|[1-9][0-9]*)"
REAL = r"[-+]?(?:(?:[0-9]+\.[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)"
PLAIN_WORD = r"[A-Za-z](?:.*[0-9A-Za-z])?"
"""Text that stands for itself, unless it is one of the BOOLEANS."""
VERBATIM = "\ufdd0"
"""A noncharacter, put before the text of a cell that is to stay as it is."""

_NUMBER = re.compile(f"({INTEGER})|{REAL}")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
BOOLEANS = {spelling: name for name in (TRUE, FALSE) for spelling in (name.name, name.name.upper(), name.name.lower())}
_CURRENCY = r"(?:[$€£¥] ?)?"
_DRESSED = re.compile(
    rf"(?P<before>[-+(]?){_CURRENCY}(?P<sign>-?)(?P<digits>[.,]?[0-9][0-9.,' ]*?)(?P<exponent>[eE][-+]?[0-9]+)? ?"
    rf"{_CURRENCY}(?P<after>[-)]?)"
)
_DIGITS = {
    point: re.compile(rf"([1-9]\d?(?:\d?|(?:[{other}]\d\d)+)(?:[{other}' ]\d{{3}})+|\d*)(?:[{point}](\d*))?")
    for point, other in (".,", ",.")
}
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}
_TYPOGRAPHY = str.maketrans("−–－’．，０１２３４５６７８９\u00a0\u202f\u2009", "---'.,0123456789   ")


def stripped(text: str) -> str:
    """A cell without the spaces or NULs that pad it."""
    return text if text.startswith(VERBATIM) else text.strip().strip("\0")


def plain_number(text: str) -> int | float | None:
    """A number as programs write it. Digits after a leading zero are a code, such as 007, and no number."""
    if (match := _NUMBER.fullmatch(text)) is None:
        return None
    if match[1]:
        return int(text)
    return real if math.isfinite(real := float(text)) else None


def spelt_number(text: str, point: str) -> int | float | None:
    """A number as people write it, with this decimal mark: grouped thousands, a currency sign, (5) or 5- for -5."""
    narrow = text if text.isascii() else text.translate(_TYPOGRAPHY)
    if not (dressed := _DRESSED.fullmatch(narrow)) or not (digits := _DIGITS[point].fullmatch(dressed["digits"])):
        return None
    if (sign := _SIGNS.get(dressed["before"] + dressed["sign"] + dressed["after"])) is None:
        return None
    fraction = "" if digits[2] is None else f".{digits[2]}"
    return plain_number(sign + re.sub(r"\D", "", digits[1]) + fraction + (dressed["exponent"] or ""))


def word(text: str) -> Value:
    """The value of a cell that is no number."""
    return BOOLEANS.get(text) or literal(text)


def literal(text: str) -> str:
    """The text itself, without the apostrophe that kept a spreadsheet from running it."""
    text = text.removeprefix(VERBATIM)
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def cell_text(value: Value, needs_quotes: re.Pattern[str]) -> str:
    """Reals have the shortest digits that read back the same. Text that could run as a formula gets an apostrophe."""
    if type(value) is float or type(value) is int:
        return repr(value)
    if type(value) is BigReal:
        return decimal_digits(value)
    if value is TRUE or value is FALSE:
        return value.name
    if value is NULL or has_head(value, S.Missing):
        return ""
    text = value if isinstance(value, str) else input_form(value)
    text = f"'{text}" if _FORMULA.match(text) else text
    return '"' + text.replace('"', '""') + '"' if needs_quotes.search(text) or _NUMBER.fullmatch(text) else text
