"""What each cell of a range shows."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.board import Planes
from gpucomb.compute.cpu.counts import count_mines, count_neighbours
from gpucomb.compute.glyphs import FRONTIER
from gpucomb.compute.tiling import bands
from gpucomb.compute.types import Ending
from gpucomb.symbols import Symbol
from gpucomb.system import progress

# A cell's state is flag + 2 * unsure + 4 * mine, from its bits in those planes.
_OPEN_SAFE = 3

# What each state shows. An open safe cell is ZERO here, and then has its count added.
_SHOWN_BY_STATE = (
    # undecided, won, lost: the order of Ending
    (Symbol.HIDDEN, Symbol.FLAG, Symbol.HIDDEN),  # safe, hidden
    (Symbol.FLAG, Symbol.FLAG, Symbol.WRONG_FLAG),  # safe, flagged
    (Symbol.UNSURE, Symbol.FLAG, Symbol.UNSURE),  # safe, unsure
    (Symbol.ZERO, Symbol.ZERO, Symbol.ZERO),  # safe, open
    (Symbol.HIDDEN, Symbol.FLAG, Symbol.MINE),  # mine, hidden
    (Symbol.FLAG, Symbol.FLAG, Symbol.FLAG),  # mine, flagged
    (Symbol.UNSURE, Symbol.FLAG, Symbol.MINE),  # mine, unsure
    (Symbol.EXPLODED, Symbol.EXPLODED, Symbol.EXPLODED),  # mine, open
)
_SHOWN_BY_ENDING = np.array(_SHOWN_BY_STATE, np.uint8).T.copy()


def symbols(
    board: Planes, rows: range, columns: range, ending: Ending, show_frontier: bool = False
) -> NDArray[np.uint8]:
    """Return each cell's Symbol, its number, or FRONTIER."""
    table = _SHOWN_BY_ENDING[ending]

    def is_open(rows: range, columns: range) -> NDArray[np.uint8]:
        return board.read(board.flag, rows, columns) & board.read(board.unsure, rows, columns)

    shown = np.empty((len(rows), len(columns)), np.uint8)
    for down, across in bands(*shown.shape):
        progress.report("Reading the board", down.start, len(rows))
        band = (rows[down], columns[across])
        state = board.read(board.flag, *band)
        state += board.read(board.unsure, *band) * 2
        state += board.read(board.mine, *band) * 4
        shown[down, across] = table.take(state)
        has_number = state == _OPEN_SAFE
        if has_number.any():
            # Multiplying by the mask avoids a branch for each cell.
            shown[down, across] += count_mines(board, *band) * has_number
        if show_frontier:
            is_hidden = table[state] == Symbol.HIDDEN.value
            touches_open = count_neighbours(board, is_open, *band) != 0
            shown[down, across][is_hidden & touches_open] = FRONTIER
    return shown
