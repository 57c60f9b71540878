"""A large table that is held by columns, and is to a program a list of rows like any other."""

from collections.abc import Sequence
from typing import Any

from mathilda.expr.arrays import Array, Packed, as_array, from_array, is_large, packed
from mathilda.expr.structure import is_list
from mathilda.expr.values import INERT, LIST, Expr, Value


class Columns(Expr):
    """Some `header` rows, then the rows that run across `columns`. Reading `args` makes the rows, once.

    The columns are equally long and not empty. Each is an array of int64, of finite float64, or of any inert values.
    """

    __slots__ = ("columns", "header", "unpacked")

    def __init__(self, header: Sequence[Expr], columns: Sequence[Array]) -> None:
        self.head = LIST
        self.header = header
        self.columns = columns
        self.unpacked: Sequence[Value] | None = None
        self.stamp = INERT
        self.digest = None

    @property
    def args(self) -> Sequence[Value]:  # type: ignore[override]
        if self.unpacked is None:
            rows = zip(*(column.tolist() for column in self.columns))
            self.unpacked = [*self.header, *(Expr(LIST, list(row), INERT) for row in rows)]
        return self.unpacked

    @property
    def length(self) -> int:
        return len(self.header) + len(self.columns[0])

    def part(self, index: int) -> Value:
        index = range(self.length)[index] - len(self.header)
        return self.header[index] if index < 0 else Expr(LIST, [column.item(index) for column in self.columns], INERT)

    def pick(self, indices: slice | Sequence[int]) -> Expr:
        import numpy as np

        above = len(self.header)
        if isinstance(indices, slice) and (span := range(self.length)[indices]).step == 1:
            rows = slice(max(span.start - above, 0), max(span.stop - above, 0))
            return table_of(self.header[span.start : span.stop], [column[rows] for column in self.columns])
        positions = np.arange(self.length)[indices if isinstance(indices, slice) else np.array(indices, np.intp)]
        if len(positions) and positions.min() < above:
            return Expr(LIST, list(map(self.part, positions.tolist())), INERT)
        return table_of([], [column[positions - above] for column in self.columns])

    def across(self, indices: int | slice | Sequence[int]) -> Value:
        """The same Python index, or indices, of every row."""
        if isinstance(indices, int):
            cells, column = [row.part(indices) for row in self.header], self.columns[indices]
            if cells or column.dtype == object:
                return packed(Expr(LIST, cells + column.tolist(), INERT))
            return from_array(column)
        chosen = self.columns[indices] if isinstance(indices, slice) else [self.columns[at] for at in indices]
        if not chosen:
            return Expr(LIST, [Expr(LIST, [], INERT)] * self.length, INERT)
        return table_of([row.pick(indices) for row in self.header], chosen)

    def reals(self) -> Array | None:
        """The float64 matrix that `N` would give, if every cell is an integer within range or a machine real."""
        import numpy as np

        kinds = (set(map(type, column.tolist())) for column in self.columns if column.dtype == object)
        if self.header or not all(each <= {int, float} for each in kinds):
            return None
        try:
            return np.stack(self.columns, axis=1, dtype=np.float64, casting="unsafe")
        except OverflowError:
            return None


def table_of(header: Sequence[Expr], columns: Sequence[Array]) -> Expr:
    """The list of rows, packed where all are numbers of one kind."""
    import numpy as np

    if not len(columns[0]):
        return Expr(LIST, list(header), INERT)
    if header or columns[0].dtype == object or len({column.dtype for column in columns}) > 1:
        return Columns(header, columns)
    matrix: Any = from_array(np.stack(columns, axis=1))
    return matrix


def under_header(header: Value, table: Value) -> Expr | None:
    """A large table with one more row on top, if that can be had without making its rows."""
    if not is_list(header) or header.stamp != INERT or not isinstance(table, Packed | Columns):
        return None
    if isinstance(table, Columns):
        above, columns = table.header, table.columns
    else:
        above, columns = [], list(table.array.T) if table.array.ndim == 2 else []
    is_header = header.length == len(columns) > 0 and all(isinstance(cell, str) for cell in header.args)
    return Columns([header, *above], columns) if is_header else None


def from_vectors(vectors: Sequence[Value]) -> Expr | None:
    """The rows that run across large vectors of machine numbers, which may differ in kind."""
    columns: list[Any] = [as_array(vector) if is_large(vector) else None for vector in vectors]
    if not columns or any(column is None or column.shape != (len(columns[0]),) for column in columns):
        return None
    return table_of([], columns)
