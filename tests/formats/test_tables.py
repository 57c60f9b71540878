"""Tables as people save them, and the bulk reader against the row-by-row one."""

import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mathilda.expr import Packed, listed, same
from mathilda.expr.columns import Columns
from mathilda.formats import bulk
from tests.language import Run

CLEAN = "name,age,income\nCafé Müller,22,1800.5\nZoë,45,-2.25\nAnn,7,3.125\n"
TABLE = '{{"name", "age", "income"}, {"Café Müller", 22, 1800.5}, {"Zoë", 45, -2.25}, {"Ann", 7, 3.125}}'
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    "gzip": gzip.compress(CLEAN.encode()),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "decimal commas": EUROPEAN.encode(),
    "thousands": EUROPEAN.replace("1800", "1.800").encode(),
    "sep line": f"sep=;\n{EUROPEAN}".encode(),
    "title": f"Sales,,\n,,\n{CLEAN}".encode(),
    "details": f"Exported by,Ann\nRows,3\n\n{CLEAN}".encode(),
    "blank rows": CLEAN.replace("\n", "\n,,\n\n").encode(),
    "trailing separator": CLEAN.replace("\n", ",\n").encode(),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()).encode(),
}
REPEATABLE = settings(
    max_examples=60, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
REALS = st.floats(allow_nan=False, allow_infinity=False)
CELLS = [
    REALS,
    st.integers(-5, 5),
    st.integers() | REALS,
    st.sampled_from(["a b", "x,y", "'=1", "007", "n/a", "True", "1e999", 'q"r', "", 2.5, 3]),
]
ROWS = st.lists(st.sampled_from(CELLS), min_size=1, max_size=4).flatmap(
    lambda kinds: st.lists(st.tuples(*kinds), min_size=4, max_size=9)
)


@pytest.mark.parametrize("way", SAVED)
def test_a_saved_table_reads_like_the_clean_one(way, tmp_path):
    (path := tmp_path / "table.CSV").write_bytes(SAVED[way])
    run = Run("Import[file]", file=str(path))
    assert (run.text, run.messages) == (TABLE, [])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x\ty\n1,234\t2\n5,678\t3", ["Line 2", "1,234", "NumberPoint"]),
        ("x;y\n1,5;2\n2,5;3\n3.5;4", ["Line 4", "3.5", "NumberPoint"]),
        ("x\n1,5\n2,5", ["Line 2", "1,5", "FieldSeparators"]),
        ('a,1\n"b,2\nc,3', ["Line 2", "quote"]),
        ("k,v\na,1\nb,2\nTotal,3", ["Line 4", "Total", "Most"]),
    ],
)
def test_a_doubt_is_named(text, words):
    (message,) = Run('ImportString[text, "CSV"]', text=text).messages
    assert all(word in str(message) for word in words)


@REPEATABLE
@given(ROWS, st.booleans())
def test_bulk_reading_agrees_with_reading_by_rows(monkeypatch, rows, has_header):
    csv.writer(file := io.StringIO()).writerows([list("abcd")[: len(rows[0])]] * has_header + rows)
    values = []
    for least in (2**30, 0):
        monkeypatch.setattr(bulk, "LEAST_LENGTH", least)
        values.append(Run('ImportString[text, "CSV"]', text=file.getvalue()).value)
    assert same(*values)


@REPEATABLE
@given(st.lists(st.tuples(REALS, REALS), min_size=1), st.sampled_from(["CSV", "TSV", "Table", "JSON", "NPY"]))
def test_reals_come_back_bit_for_bit(monkeypatch, rows, form):
    monkeypatch.setattr(bulk, "LEAST_CELLS", 0)
    for table in (listed(map(listed, rows)), Packed(np.array(rows))):
        back = Run("ImportString[ExportString[table, form], form]", table=table, form=form).value
        assert np.array([row.args for row in back.args]).tobytes() == np.array(rows).tobytes()


@pytest.mark.parametrize(
    "source",
    ["Rest[t]", "t[[2 ;;, 2 ;;]]", "t[[All, 1]]", "t[[2 ;;, -1]]", "t[[{5, 1}]]", "t[[-1 ;; 2 ;; -3, {3, 1}]]",
     "Most[t]", "Take[t, 1]", "Last[t]", "t[[1 ;; 0]]", "t[[All, {}]]", "Sort[t]", "u = t; u[[2, 1]] = 0; {u, t}"],
)  # fmt: skip
def test_columns_behave_as_rows(source):
    def table():
        return Columns([listed("abc")], [np.arange(99), np.arange(99) / 4, np.arange(99) / 8])

    assert same(Run(source, t=table()).value, Run(source, t=listed(table().args)).value)


def test_a_large_table_makes_no_rows(tmp_path):
    points = np.random.default_rng(0).normal(size=(30_000, 2))
    np.savetxt(path := tmp_path / "large.csv", points, delimiter=",", header="x,y", comments="")
    table, body = Run("t = Import[file]; {t, Rest[t]}", file=str(path)).value.args
    assert table.unpacked is None
    assert np.array_equal(body.array, points)
