"""Euclidean searches in high dimension, by matrix products: n steps for each query, at the speed of BLAS.

A single-precision product gives a lower bound on every key of a tile. It only rules pairs out: the plain formula
measures those that remain.
"""

import numpy as np
from numpy.typing import NDArray

from mathilda.cluster.arrays import Bools, Floats, Ints
from mathilda.cluster.formulas import SQUARED, spatial_key
from mathilda.cluster.kernels import inline, run
from mathilda.cluster.search.index import Shortlists, empty_shortlists, offer
from mathilda.cluster.threads import in_parallel, serial_blas, spans

Singles = NDArray[np.float32]
Side = tuple[Floats, Ints, Floats]  # points, their groups and their core keys

_TILE_ROWS, _TILE_COLUMNS, _RUN = 256, 2048, 64
_TILES_PER_BATCH = 64
_UNDERFLOW = 1e-30


class ProductIndex:
    """An `Index` that compares each query with every point."""

    formula = SQUARED
    shortlist_width = 6

    def __init__(self, points: Floats) -> None:
        self.points, self.order = points, np.arange(len(points))
        self._centre = points.mean(axis=0)
        self._scale = 1 / (float(np.abs(points - self._centre).max()) or 1.0)
        scaled, norms = self._shrunk(points)
        self._factors = np.column_stack([-2 * scaled, np.ones_like(norms), norms])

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

    def _shrunk(self, points: Floats) -> tuple[Singles, Singles]:
        """Points near the unit cube, and their squared norms less all the rounding error of a product with them."""
        with np.errstate(over="ignore"):
            scaled = ((points - self._centre) * self._scale).astype(np.float32)
            norms = np.einsum("ij,ij->i", scaled, scaled)
        return scaled, norms * np.float32(1 - (2 * points.shape[1] + 16) * np.finfo(np.float32).eps)

    def _search(self, queries: Side, groups: Ints, core: Floats, count: int) -> Shortlists:
        lists = empty_shortlists(len(queries[0]), count)
        scaled, norms = self._shrunk(queries[0])
        factors = np.column_stack([scaled, norms, np.ones_like(norms)])

        def scan(rows: slice) -> None:
            side = queries[0][rows], queries[1][rows], queries[2][rows]
            found = Shortlists(lists.members[rows], lists.keys[rows])
            for columns in batch:
                with np.errstate(over="ignore", invalid="ignore"):
                    tile = factors[rows] @ self._factors[columns].T
                run(_sift, tile.size, tile, self._scale**2, columns.start, side, (self.points, groups, core), found)

        stripes = spans(len(self.points), _TILE_COLUMNS)
        with serial_blas():
            for some in spans(len(stripes), _TILES_PER_BATCH):
                batch = stripes[some]
                in_parallel(scan, spans(len(factors), _TILE_ROWS))
        return lists


@inline
def _sift(tile: Singles, scale: float, first_column: int, queries: Side, targets: Side, lists: Shortlists) -> None:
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
                key = max(spatial_key(SQUARED, query_points, row, points, point), query_core[row], core[point])
                worst = offer(lists, row, point, key)


@inline
def _all_ruled_out(values: Singles, limit: np.float32, groups: Ints, group: int) -> bool:
    ruled_out = True
    for place in range(len(values)):
        ruled_out &= ((values[place] > limit) & (values[place] < np.float32(np.inf))) | (groups[place] == group)
    return ruled_out
