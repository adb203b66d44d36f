"""Analysing small areas of a board that is too large, or too tangled, to count as a whole.

An area is 32 x 32 cells, and is counted together with a margin of the clues around it. What those
clues prove is true of the whole board. Any other probability is an estimate.

The board may hold billions of cells on a card, so areas are found without reading it all. The
backend sums it up in about 32 x 32 bins. The promising bins are then summed up in the same way, one
at a time, until a bin is the size of an area.
"""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.grid import Cell, neighbour_sums
from gpucomb.mines.levels import DEFAULT_LEVEL, LEVELS
from gpucomb.mines.visible import Visible
from gpucomb.solver.counting import BudgetExceeded
from gpucomb.solver.evidence import naming_conflicts
from gpucomb.solver.knowledge import CutEdges, Knowledge, Mask, Probabilities
from gpucomb.symbols import Symbol

# A power of two, as a bin's side must be.
_AREA_SIDE = 32
# Even, because a Knowledge must start in an even column.
_MARGIN = 6
# The bins along each side, at each level of the search.
_MAX_BINS = 32
# These two bound the time that a hint takes.
_MAX_AREAS_PER_ORDER = 12
_AREA_STEPS = 40_000


class _Order(Enum):
    """Which areas to look at, and in what order."""

    NEAREST = auto()  # those on or beside the frontier, the nearest first
    LONGEST_FRONTIER = auto()  # those on the frontier, the most evenly open and hidden first
    ANYWHERE = auto()  # all with a cell that is not open, the nearest first


class LocalAnalysis(NamedTuple):
    """An area and its margin, with probabilities that are estimates unless they are 0 or 1."""

    corner: Cell  # of the margin, on the board
    knowledge: Knowledge
    probabilities: Probabilities
    inner: Mask  # the area without its margin, where enough clues are in sight to judge a cell

    def on_board(self, cell: Cell) -> Cell:
        """Convert a cell of `knowledge` to a cell of the board."""
        return self.corner[0] + cell[0], self.corner[1] + cell[1]


def knowledge_of(
    board: Visible, rows: range, columns: range, *, trust_flags: bool = False
) -> Knowledge:
    """Read a cell range as its player sees it. Flags count as mines only with `trust_flags`."""
    symbols = board.symbols(rows, columns, show_ending=False)
    shown = board.backend.to_host(symbols).astype(np.uint8)
    mines = shown == Symbol.EXPLODED
    if trust_flags:
        mines |= shown == Symbol.FLAG
    shown[shown > Symbol.EIGHT] = Symbol.HIDDEN
    shown[mines] = Symbol.FLAG
    cut = CutEdges(
        top=rows.start > 0,
        bottom=rows.stop < board.shape.rows,
        left=columns.start > 0,
        right=columns.stop < board.shape.columns,
    )
    return Knowledge(shown, board.shape.grid, cut)


def whole_knowledge(board: Visible) -> Knowledge:
    """Read a whole board as its player sees it."""
    return knowledge_of(board, range(board.shape.rows), range(board.shape.columns))


def density_of(board: Visible) -> float:
    """The share of a board's cells that are mines or, with no total, that of the default level."""
    if board.total_mines is None:
        usual = LEVELS[DEFAULT_LEVEL]
        return usual.mines / (usual.rows * usual.columns)
    return board.total_mines / board.shape.cells


def local_analyses(
    board: Visible, near: Cell, *, trust_flags: bool = False
) -> Iterator[LocalAnalysis]:
    """Analyse a few areas that each have a cell to reveal. A game in play has at least one.

    The areas nearest to `near` come first. Those may all be pockets where logic has stalled, so
    some with a long frontier follow.
    """

    def analyses(order: _Order, limit: int | None) -> Iterator[LocalAnalysis]:
        corners = _candidate_areas(
            board, range(board.shape.rows), range(board.shape.columns), near, order
        )
        for corner in islice(corners, limit):
            analysis = _analyse(board, corner, trust_flags)
            if (analysis.inner & (analysis.probabilities.of_mine < 1)).any():
                yield analysis

    found = False
    for order in (_Order.NEAREST, _Order.LONGEST_FRONTIER):
        for analysis in analyses(order, _MAX_AREAS_PER_ORDER):
            found = True
            yield analysis
    if not found:
        yield from islice(analyses(_Order.ANYWHERE, limit=None), 1)


def _analyse(board: Visible, corner: Cell, trust_flags: bool) -> LocalAnalysis:
    """Analyse the area with this corner, with fewer and fewer clues until they can be counted."""
    top, left = corner
    rows = range(max(0, top - _MARGIN), min(board.shape.rows, top + _AREA_SIDE + _MARGIN))
    columns = range(max(0, left - _MARGIN), min(board.shape.columns, left + _AREA_SIDE + _MARGIN))
    knowledge = knowledge_of(board, rows, columns, trust_flags=trust_flags)
    inner = np.zeros(knowledge.shown.shape, bool)
    inner[top - rows.start :, left - columns.start :][:_AREA_SIDE, :_AREA_SIDE] = True
    corner = rows.start, columns.start
    while True:
        try:
            with naming_conflicts(knowledge, board.total_mines, corner):
                probabilities = knowledge.estimated(density_of(board), _AREA_STEPS)
        except BudgetExceeded:
            knowledge.drop_half_of_the_clues()
        else:
            return LocalAnalysis(corner, knowledge, probabilities, inner)


def _candidate_areas(
    board: Visible, rows: range, columns: range, near: Cell, order: _Order
) -> Iterator[Cell]:
    """Yield the corners of the areas in a cell range that are worth analysing, the best first."""
    side = _AREA_SIDE
    while side * _MAX_BINS < max(len(rows), len(columns)):
        side *= 2
    tops = _bin_starts(rows, side, board.shape.rows)
    lefts = _bin_starts(columns, side, board.shape.columns)
    fractions = board.backend.to_host(board.bin_counts(tops, lefts)).astype(float)

    row_distances = abs(np.array(tops) + side // 2 - near[0])
    column_distances = abs(np.array(lefts) + side // 2 - near[1])
    distances = row_distances[:, None] + column_distances
    for row, column in _ranked_bins(fractions, distances, order):
        top = tops[row]
        left = lefts[column]
        if top not in rows or left not in columns:
            continue
        if side == _AREA_SIDE:
            yield top, left
        else:
            bin_rows = range(top, top + side)
            bin_columns = range(left, left + side)
            yield from _candidate_areas(board, bin_rows, bin_columns, near, order)


def _bin_starts(cells: range, side: int, board_size: int) -> range:
    """Bins that cover a range, with one more at each end to show what lies beside it."""
    start = max(0, cells.start - side) // side * side
    return range(start, min(board_size, cells.stop + side), side)


def _ranked_bins(
    fractions: NDArray[np.float64], distances: NDArray[np.int_], order: _Order
) -> list[Cell]:
    """The bins that an order asks for, the best first. See `Board.bin_counts` for `fractions`."""
    opened, _, flagged, hidden = np.moveaxis(fractions, -1, 0)
    ranks = distances
    if order is _Order.NEAREST:
        is_beside_open = neighbour_sums("square", opened) > 0
        wanted = (hidden > 0) & ((opened > 0) | is_beside_open)
    elif order is _Order.LONGEST_FRONTIER:
        wanted = (hidden > 0) & (opened > 0)
        ranks = -hidden * opened
    else:  # the other orders take flagged cells as done, but a player's flag may be wrong
        wanted = hidden + flagged > 0
    ranked = np.argwhere(wanted)[ranks[wanted].argsort(kind="stable")]
    return [(row, column) for row, column in ranked.tolist()]
