"""Printing and formatting"""

import re
from collections.abc import Callable, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import count, zip_longest

from mathilda.builtins.lists.levels import EVERY, rebuild
from mathilda.builtins.lists.shape import integers
from mathilda.evaluator import Decline, Evaluator, applied, builtin, declare
from mathilda.evaluator.signature import option_rules
from mathilda.expr import (
    INFINITY,
    NULL,
    Association,
    BigReal,
    Expr,
    Real,
    S,
    Symbol,
    Value,
    has_head,
    is_list,
    listed,
    one_or_many,
    plain_list,
    same,
    symbol,
)
from mathilda.expr.structure import records_as_rows
from mathilda.numeric.big import decimal_digits
from mathilda.syntax import full_form, input_form, output_form, real_text, short_form

_TEMPLATE_SLOT = re.compile(r"`(\w*)`")
_MOST_DIGITS = 10_000


def displayed(value: Value) -> str:
    """The text that `Print` shows."""
    if type(value) is int or type(value) is str:
        return str(value)
    return output_form(value, WRAPPERS)


def filled(template: str, values: Sequence[Value]) -> str:
    """A template with the values in its slots: two backquotes for the next, or between them a number or a key."""
    following = count(1)

    def fill(slot: re.Match[str]) -> str:
        label = slot[1] or str(next(following))
        found = None
        if label.isdecimal() and 0 < int(label) <= len(values):
            found = values[int(label) - 1]
        elif values and isinstance(values[0], Association):
            found = values[0].get(label)
        return slot[0] if found is None else displayed(found)

    return _TEMPLATE_SLOT.sub(fill, template)


def _row(items: Value, separator: Value = "", *_: Value) -> str | None:
    between = "" if option_rules(separator) else displayed(separator)
    return between.join(map(displayed, items.args)) if is_list(items) else None


def _column(items: Value, *_: Value) -> str | None:
    return "\n".join(map(displayed, items.args)) if is_list(items) else None


def _table(table: Value, *options: Value) -> str:
    rows, row_names, column_names = _cells(plain_list(table))
    headings = next((value for name, value, _ in option_rules(listed(options)) or () if name == "TableHeadings"), NULL)
    for_rows, for_columns, *_ = [*headings.args, NULL, NULL] if is_list(headings) else (headings, headings)
    row_names = _headings(for_rows, len(rows), row_names)
    column_names = _headings(for_columns, max(map(len, rows), default=0), column_names)
    if row_names:
        rows = [[name, *row] for row, name in zip(rows, [*row_names, *[""] * len(rows)])]
    header: list[list[Value]] = [[*[""] * bool(row_names), *column_names]] if column_names else []
    columns = [_aligned(cells, bool(header)) for cells in zip_longest(*header, *rows, fillvalue="")]
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns))


def _headings(setting: Value, count: int, keys: Sequence[Value]) -> Sequence[Value]:
    if is_list(setting):
        return setting.args
    return range(1, count + 1) if setting is S.Automatic else keys


def _aligned(cells: Sequence[Value], has_heading: bool) -> list[str]:
    """A column of numbers is set flush right, and any other flush left. A heading is underlined."""
    texts = list(map(displayed, cells))
    numeric = all(isinstance(cell, Real) or has_head(cell, S.NumberForm) or cell == "" for cell in cells[has_heading:])
    width = max(map(len, texts))
    lines = [text.rjust(width) if numeric else text.ljust(width) for text in texts]
    return [lines[0], "-" * width, *lines[1:]] if has_heading else lines


def _cells(table: Value) -> tuple[list[Sequence[Value]], Sequence[Value], Sequence[Value]]:
    """The rows, and the names that associations give to the rows and to the columns."""
    items = table.args if isinstance(table, Association) else one_or_many(table)
    row_names = table.keys() if isinstance(table, Association) else []
    records = [item for item in items if isinstance(item, Association)]
    if not records or len(records) < len(items):
        return [one_or_many(item) for item in items], row_names, []
    column_names, rows = records_as_rows(records)
    return [*rows], row_names, column_names


def _number_form(value: Value, *settings: Value) -> str | None:
    digits = settings[0] if settings and option_rules(settings[0]) is None else 6
    counts = integers([_MOST_DIGITS if same(each, INFINITY) else each for each in one_or_many(digits)])
    if not counts or len(counts) > 2 or not counts[0] or not all(0 <= n <= _MOST_DIGITS for n in counts):
        return None
    return displayed(rebuild(value, EVERY, lambda item, _: _rounded(item, *counts)))


def _rounded(item: Value, digits: int, decimals: int | None = None) -> Value:
    """The text of a real number. Anything else stays as it is."""
    if not isinstance(item, float | BigReal):
        return item
    whole = Decimal(repr(item) if isinstance(item, float) else decimal_digits(item))
    short = Context(digits, ROUND_HALF_UP).plus(whole)
    if decimals is None:
        return real_text(float(short)) if isinstance(item, float) else str(short)
    if abs(whole) >= 1e100:
        return item
    source = short if int(short.as_tuple().exponent) > -decimals else whole
    return f"{Context(3 * _MOST_DIGITS, ROUND_HALF_UP).quantize(source, Decimal(1).scaleb(-decimals)):zf}"


def _wrapper(text: Callable[..., str | None]) -> Callable[[Expr], str | None]:
    return lambda expr: text(*expr.args) if expr.args else None


_FORMS: dict[str, tuple[Callable[..., str | None], str, str, str]] = {
    "InputForm": (lambda x, *_: input_form(x), "`InputForm[x]` prints as input, quotes and all.", '{"a"}', r"{\"a\"}"),
    "OutputForm": (lambda x, *_: displayed(x), "`OutputForm[x]` prints with no quotes.", '{"a"}', "{a}"),
    "FullForm": (lambda x, *_: full_form(x), "`FullForm[x]` prints with no operators.", "{a + b}", "List[Plus[a, b]]"),
    "Style": (lambda x, *_: displayed(x), "`Style[x, directives]` styles text in a plot.", '"a", Bold', "a"),
    "Row": (_row, "`Row[list, separator]` prints the elements side by side.", '{"k", 3}, " = "', "k = 3"),
    "Column": (_column, "`Column[list]` prints each element on a line.", "{1, 2}", r"1\n2"),
    "Grid": (_table, "`Grid[rows]` prints as `TableForm` does.", "{{1, 2}}", "1  2"),
    "MatrixForm": (_table, "`MatrixForm[rows]` prints as `TableForm` does.", "{{1, 2}}", "1  2"),
    "TableForm": (
        _table,
        "`TableForm[rows]` prints aligned columns. `TableHeadings -> {rows, columns}` names them, as the keys of\n"
        "associations do.",
        '{{"a", 1}, {"bc", 20}}',
        r"a    1\nbc  20",
    ),
    "NumberForm": (
        _number_form,
        "`NumberForm[x, n]` prints reals with `n` significant digits, and `NumberForm[x, {n, f}]` with `f` decimals.",
        "{3.14159, 2.}, {4, 2}",
        "{3.14, 2.00}",
    ),
    "StringForm": (
        lambda template, *values: filled(displayed(template), values),
        '``StringForm["text", x, ...]`` prints the values in the text\'s slots, as `StringTemplate` does.',
        '"`2` of `1`", 9, 4',
        "4 of 9",
    ),
}
WRAPPERS: dict[Symbol, Callable[[Expr], str | None]] = {
    S.HoldForm: _wrapper(lambda x, *_: displayed(x)),
    **{symbol(name): _wrapper(text) for name, (text, *_) in _FORMS.items()},
}
for _name, (_, _usage, _args, _text) in _FORMS.items():
    declare(__name__, _name, f'{_usage}\n\n>> ToString[{_name}[{_args}]]\n"{_text}"')
declare(__name__, "TableHeadings", "`TableHeadings` is the option that names the rows and columns of a `TableForm`.")


@builtin("ToString", scalar=lambda x: str(x) if type(x) is int else None)
def to_string(value: Value, form: Symbol = S.OutputForm) -> str:
    """`ToString[x]` is the text that `Print` shows, and `ToString[x, InputForm]` text that reads back as `x`.

    >> ToString[{1/2, "a"}]
    "{1/2, a}"
    """
    if form not in (S.InputForm, S.OutputForm, S.FullForm):
        raise Decline("fmtval", f"{short_form(form)} should be InputForm, OutputForm or FullForm.")
    return displayed(Expr(form, [value]))


@builtin("Print")
def print_(ev: Evaluator, *values: Value) -> Value:
    """`Print[x, y, ...]` writes the values on one line, with no quotes.

    >> Print["k = ", 3]
    Null
    """
    ev.write("".join(map(displayed, values)) + "\n")
    return NULL


@builtin("Echo")
def echo(ev: Evaluator, value: Value, label: Value | None = None, function: Value = S.Identity) -> Value:
    """`Echo[x, label, f]` prints the label and `f[x]`, or just `x`, and gives `x`.

    >> 1 + Echo[2]
    3
    """
    print_(ev, ">> ", *([] if label is None else [label, " "]), ev.call(function, value))
    return value


declare(
    __name__,
    "StringTemplate",
    """``StringTemplate["text"][x, ...]`` puts values in the slots `` `1` ``, `` `2` ``, ... or `` `key` ``.

    >> StringTemplate["`n` points"][<|"n" -> 5|>]
    "5 points"
    """,
)


@applied("StringTemplate")
def _fill_template(template: Expr, *values: Value) -> Value | None:
    return filled(template.args[0], values) if template.args and isinstance(template.args[0], str) else None


@builtin("TemplateApply")
def template_apply(template: Value, values: Value) -> Value | None:
    """``TemplateApply["text", values]`` fills the slots of a text or a `StringTemplate` from a list or an association.

    >> TemplateApply["`` of ``", {4, 9}]
    "4 of 9"
    """
    text = template.args[0] if has_head(template, S.StringTemplate, 1) else template
    return filled(text, one_or_many(values)) if isinstance(text, str) else None
