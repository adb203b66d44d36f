"""Finding the nearest cell that is provably safe, on a board of any size.

The search applies the two rules of kernels/clue_rules.cuh, since they finish a no-guess board from
any position. It cannot use the kernels, which go on to read the numbers under the cells that they
have proved: what follows from those is not yet provable for the player. So it works on the host,
from what is shown. Where the rules prove nothing, it counts.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.grid import Cell
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.params import Status
from gpucomb.mines.visible import Visible
from gpucomb.solver.counting import BudgetExceeded
from gpucomb.solver.hints import hint_near
from gpucomb.solver.knowledge import Knowledge, Mask
from gpucomb.solver.local import knowledge_of, whole_knowledge
from gpucomb.system import progress

# How far around the starting cell to look, one try after another, before looking everywhere.
_RADII = (32, 128)
# "Everywhere" is read in squares of this side, with a margin. A marathon is one square.
_SQUARE_SIDE = 1024
_MARGIN = 32
# A player is waiting, so these limits are tighter than those of `probabilities`.
_MAX_CELLS_COUNTED = 1 << 20
_COUNTING_STEPS = 300_000

# Two clues that share a cell are at most two apart, so all their neighbours are within three of the
# first. Such cells are the bits of one word: 8 to a row, with the first clue at row 3, column 3.
_REACH = 3
_ROW_BITS = 8
_SECOND_CLUES = [offset for offset in product(range(-2, 3), repeat=2) if offset != (0, 0)]


class Search(NamedTuple):
    """The cell that was found, if any, and whether that answer is certain."""

    cell: Cell | None
    is_certain: bool = True  # if not, a proof may exist that was out of reach


def find_safe_cell(game: Game, near: Cell) -> Search:
    """Find a hidden cell near this one that is provably safe. Marks are not trusted."""
    board = state_of(game)
    if game.status != Status.READY:
        cell = _nearest_by_rules(board, near)
        if cell is not None:
            return Search(cell)
        of_mine = exact_probabilities(board)
        if of_mine is not None:
            return Search(_nearest(np.argwhere(of_mine == 0), near))
    hint = hint_near(game, near, to_win=False)
    if hint is not None and hint.mine_probability == 0:
        return Search((hint.row, hint.column))
    return Search(None, is_certain=game.status == Status.READY)


def exact_probabilities(board: Visible) -> NDArray[np.float64] | None:
    """Each hidden cell's probability of a mine, or None if that would keep a player waiting."""
    if board.shape.cells > _MAX_CELLS_COUNTED or board.total_mines is None:
        return None
    try:
        return whole_knowledge(board).exact(board.total_mines, _COUNTING_STEPS).of_mine
    except BudgetExceeded:
        return None


def _nearest_by_rules(board: Visible, near: Cell) -> Cell | None:
    for radius in _RADII:
        found = _safe_cells_in(board, near, 1, margin=radius)
        if found.size:
            return _nearest(found, near)
        if radius >= max(board.shape.rows, board.shape.columns):
            return None

    best = None
    for distance, corner in _squares_with_clues(board, near):
        if best is not None and distance >= np.hypot(*np.subtract(best, near)):
            break
        found = _safe_cells_in(board, corner, _SQUARE_SIDE, _MARGIN)
        best = _nearest(found if best is None else np.vstack((found, best)), near)
    return best


def _squares_with_clues(board: Visible, near: Cell) -> Iterator[tuple[float, Cell]]:
    """Yield the distance and the corner of each square that has an open cell, the nearest first."""
    tops = range(0, board.shape.rows, _SQUARE_SIDE)
    lefts = range(0, board.shape.columns, _SQUARE_SIDE)
    opened = board.backend.to_host(board.bin_counts(tops, lefts)).astype(float)[..., 0]
    corners = np.argwhere(opened > 0) * _SQUARE_SIDE
    nearest_cells = np.clip(near, corners, corners + _SQUARE_SIDE - 1)
    distances = np.hypot(*(nearest_cells - near).T)
    for done, index in enumerate(distances.argsort(kind="stable")):
        progress.report("Looking for a safe cell", done, len(corners))
        top, left = corners[index].tolist()
        yield float(distances[index]), (top, left)


def _safe_cells_in(board: Visible, corner: Cell, side: int, margin: int) -> NDArray[np.intp]:
    """List the cells that the rules prove safe in a square and its margin."""
    top = max(0, corner[0] - margin)
    left = max(0, corner[1] - margin) // 2 * 2  # a Knowledge starts in an even column
    rows = range(top, min(board.shape.rows, corner[0] + side + margin))
    columns = range(left, min(board.shape.columns, corner[1] + side + margin))
    safe = _proved_safe(knowledge_of(board, rows, columns))
    cells: NDArray[np.intp] = np.argwhere(safe) + np.array((top, left))
    return cells


def _nearest(cells: NDArray[np.intp], near: Cell) -> Cell | None:
    if cells.size == 0:
        return None
    row, column = cells[np.hypot(*(cells - near).T).argmin()].tolist()
    return row, column


def _proved_safe(knowledge: Knowledge) -> Mask:
    """Apply the two rules until they have proved some cell safe, or can prove no more mines."""
    of_mine, unknown, mines = knowledge.apply_single_clues()
    safe: Mask = (of_mine == 0) & ~unknown
    while True:
        new_mines, new_safe = _apply_rules(knowledge, unknown, mines)
        safe |= new_safe
        if safe.any() or not new_mines.any():
            return safe
        mines = mines | new_mines
        unknown = unknown & ~new_mines


def _apply_rules(knowledge: Knowledge, unknown: Mask, mines: Mask) -> tuple[Mask, Mask]:
    """The unknown cells that one or two clues prove to be mines, and those they prove safe."""
    clues = np.argwhere(knowledge.is_clue & (knowledge.neighbour_sums(unknown) > 0))
    rows, columns = clues.T
    remainders = (knowledge.shown - knowledge.neighbour_sums(mines))[rows, columns]
    cells = _unknown_neighbours(knowledge, unknown, clues)

    mine_bits = np.where(remainders == np.bitwise_count(cells), cells, 0)
    safe_bits = np.where(remainders == 0, cells, 0)
    clue_at = np.full(np.add(unknown.shape, 2 * _REACH), -1, np.int32)
    clue_at[rows + _REACH, columns + _REACH] = np.arange(len(clues))
    for down, across in _SECOND_CLUES:
        others = clue_at[rows + _REACH + down, columns + _REACH + across]
        first = np.flatnonzero(others >= 0)
        second = others[first]
        shift = down * _ROW_BITS + across
        second_cells = cells[second] << shift if shift > 0 else cells[second] >> -shift
        only_first = cells[first] & ~second_cells
        decides = remainders[first] - remainders[second] == np.bitwise_count(only_first)
        mine_bits[first] |= np.where(decides, only_first, 0)
        safe_bits[first] |= np.where(decides, second_cells & ~cells[first], 0)
    return _as_mask(mine_bits, clues, unknown), _as_mask(safe_bits, clues, unknown)


def _unknown_neighbours(
    knowledge: Knowledge, unknown: Mask, clues: NDArray[np.intp]
) -> NDArray[np.int64]:
    """A word for each clue, with a bit for each of its neighbours that is unknown."""
    rows, columns = clues.T
    padded = np.pad(unknown, 1)
    words = np.zeros(len(clues), np.int64)
    for down, across in product((-1, 0, 1), repeat=2):
        is_set = padded[rows + 1 + down, columns + 1 + across]
        if knowledge.shape.grid == "hex" and down and across:
            # An even column touches the row below at its sides, and an odd one the row above.
            is_set &= (columns % 2 == 0) == (down > 0)
        words |= is_set.astype(np.int64) << ((_REACH + down) * _ROW_BITS + _REACH + across)
    return words


def _as_mask(words: NDArray[np.int64], clues: NDArray[np.intp], like: Mask) -> Mask:
    """The cells whose bits are set in the clues' words."""
    used = np.flatnonzero(words)
    bits = np.unpackbits(words[used, None].astype("<i8").view(np.uint8), axis=1, bitorder="little")
    which, bit = bits.nonzero()
    rows, columns = clues[used[which]].T
    mask = np.zeros_like(like)
    mask[rows + bit // _ROW_BITS - _REACH, columns + bit % _ROW_BITS - _REACH] = True
    return mask
