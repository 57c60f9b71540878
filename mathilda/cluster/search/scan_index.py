"""Searches in high dimension, where no tree prunes: n steps for each query, many to an instruction.

Single precision gives a lower bound on every key of a tile. It only rules pairs out: the plain formula measures those
that remain.
"""

import numpy as np

from mathilda.cluster.arrays import Bools, Floats, Ints, Singles
from mathilda.cluster.formulas import SQUARED, fill_spatial_block, spatial_key
from mathilda.cluster.kernels import inline, run
from mathilda.cluster.search.index import Shortlists, empty_shortlists, offer
from mathilda.cluster.threads import in_parallel, serial_blas, spans

Side = tuple[Floats, Ints, Floats]  # points, their groups and their core keys

_TILE_ROWS, _TILE_COLUMNS, _RUN = 256, 2048, 64
_TILES_PER_BATCH = 64
_UNDERFLOW = 1e-30


class _Bounds:
    """Lower bounds on the keys to some points, `scale` times as large, from copies that lie near the unit cube."""

    def __init__(self, formula: int, points: Floats) -> None:
        self.formula, self._centre = formula, points.mean(axis=0)
        self._shrinkage = 1 / (float(np.abs(points - self._centre).max()) or 1.0)
        self._error = np.float32((2 * points.shape[1] + 16) * np.finfo(np.float32).eps)
        scaled, norms = self._shrunk(points)
        if formula == SQUARED:
            self.scale, self._columns = self._shrinkage**2, np.column_stack([-2 * scaled, np.ones_like(norms), norms]).T
        else:
            self.scale, self._columns = self._shrinkage * (1 + float(self._error)), np.ascontiguousarray(scaled.T)

    def prepared(self, queries: Floats) -> Singles:
        """The queries as `tile` takes them."""
        scaled, norms = self._shrunk(queries)
        return np.column_stack([scaled, norms, np.ones_like(norms)]) if self.formula == SQUARED else scaled

    def tile(self, queries: Singles, columns: slice) -> Singles:
        """A row for each query. Squares come from a matrix product, as x.x - 2 x.y + y.y."""
        with np.errstate(over="ignore", invalid="ignore"):
            if self.formula == SQUARED:
                return queries @ self._columns[:, columns]
            targets = np.ascontiguousarray(self._columns[:, columns])
            keys = np.empty((len(queries), targets.shape[1]), np.float32)
            work = len(queries) * targets.size
            run(fill_spatial_block, work, 0, len(queries), self.formula, 1.0, queries, targets, keys)
            keys -= self._error * np.abs(queries).sum(axis=1, keepdims=True)
        return keys

    def _shrunk(self, points: Floats) -> tuple[Singles, Singles]:
        """The copies, and their squared norms less all the rounding error of a product with them."""
        with np.errstate(over="ignore"):
            scaled = ((points - self._centre) * self._shrinkage).astype(np.float32)
            return scaled, np.einsum("ij,ij->i", scaled, scaled) * (1 - self._error)


class ScanIndex:
    """An `Index` that compares each query with every point."""

    shortlist_width = 6

    def __init__(self, points: Floats, formula: int) -> None:
        self.formula, self.points, self.order = formula, points, np.arange(len(points))
        self._bounds = _Bounds(formula, points)

    def neighbours(self, count: int, queries: Floats | None) -> Shortlists:
        rows = self.points if queries is None else queries
        groups = self.order if queries is None else np.full(len(rows), -1)
        return self._search((rows, groups, np.zeros(len(rows))), self.order, np.zeros(len(self.points)), count)

    def search_outside(self, groups: Ints, core: Floats, bounds: Floats, wanted: Bools, lists: Shortlists) -> None:
        rows = np.flatnonzero(wanted & (lists.keys[:, -1] < bounds[groups]))
        queries = self.points[rows], groups[rows], core[rows]
        lists.members[rows], lists.keys[rows] = self._search(queries, groups, core, lists.keys.shape[1])

    def likely_isolated(self, count: int) -> Ints:
        return self.order[:: max(1, len(self.order) // count)]

    def _search(self, queries: Side, groups: Ints, core: Floats, count: int) -> Shortlists:
        lists = empty_shortlists(len(queries[0]), count)
        prepared, targets = self._bounds.prepared(queries[0]), (self.points, groups, core)

        def scan(rows: slice) -> None:
            side = queries[0][rows], queries[1][rows], queries[2][rows]
            found = Shortlists(lists.members[rows], lists.keys[rows])
            for columns in batch:
                tile = self._bounds.tile(prepared[rows], columns)
                run(_sift, tile.size, self.formula, tile, self._bounds.scale, columns.start, side, targets, found)

        stripes = spans(len(self.points), _TILE_COLUMNS)
        with serial_blas():
            for some in spans(len(stripes), _TILES_PER_BATCH):
                batch = stripes[some]
                in_parallel(scan, spans(len(prepared), _TILE_ROWS))
        return lists


@inline
def _sift(
    formula: int, tile: Singles, scale: float, first_column: int, queries: Side, targets: Side, lists: Shortlists
) -> None:
    """Offer each query the points whose lower bound, which is `scale` times a key, does not rule them out."""
    query_points, query_groups, query_core = queries
    points, groups, core = targets
    for row in range(len(tile)):
        worst, group = lists.keys[row, -1], query_groups[row]
        for first in range(0, tile.shape[1], _RUN):
            lower, offset = tile[row, first : first + _RUN], first_column + first
            limit = np.float32(1.000001 * worst * scale + _UNDERFLOW)
            if worst <= query_core[row] or _all_ruled_out(lower, limit, groups[offset : offset + _RUN], group):
                continue
            for place in range(len(lower)):
                point = offset + place
                if groups[point] == group or core[point] >= worst or worst * scale + _UNDERFLOW < lower[place] < np.inf:
                    continue
                key = max(spatial_key(formula, query_points, row, points, point), query_core[row], core[point])
                worst = offer(lists, row, point, key)


@inline
def _all_ruled_out(values: Singles, limit: np.float32, groups: Ints, group: int) -> bool:
    ruled_out = True
    for place in range(len(values)):
        ruled_out &= ((values[place] > limit) & (values[place] < np.float32(np.inf))) | (groups[place] == group)
    return ruled_out
