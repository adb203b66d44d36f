"""What the cells in a window show."""

import numpy as np
from numpy.typing import NDArray

from gpucomb import progress
from gpucomb.compute.cpu.board import Planes
from gpucomb.compute.cpu.counts import count_mines, count_neighbours
from gpucomb.compute.tiling import bands
from gpucomb.compute.types import Ending
from gpucomb.glyphs import FRONTIER
from gpucomb.symbols import Symbol

_HIDDEN, _FLAG, _UNSURE, _MINE, _EXPLODED, _WRONG = range(Symbol.HIDDEN, len(Symbol))

# By flag + 2 * unsure + 4 * mine. An open safe cell is 0 here, and gets its count added.
_SHOWN = {
    Ending.UNDECIDED: (_HIDDEN, _FLAG, _UNSURE, 0, _HIDDEN, _FLAG, _UNSURE, _EXPLODED),
    Ending.WON: (_FLAG, _FLAG, _FLAG, 0, _FLAG, _FLAG, _FLAG, _EXPLODED),
    Ending.LOST: (_HIDDEN, _WRONG, _UNSURE, 0, _MINE, _FLAG, _MINE, _EXPLODED),
}


def symbols(
    board: Planes, rows: range, columns: range, ending: Ending, show_frontier: bool = False
) -> NDArray[np.uint8]:
    table = np.array(_SHOWN[ending], np.uint8)

    def is_open(*window: range) -> NDArray[np.uint8]:
        return board.read(board.flag, *window) & board.read(board.unsure, *window)

    shown = np.empty((len(rows), len(columns)), np.uint8)
    for down, across in bands(*shown.shape):
        progress.report("Reading the board", down.start, len(rows))
        window = rows[down], columns[across]
        state = board.read(board.flag, *window)
        state += board.read(board.unsure, *window) * 2
        state += board.read(board.mine, *window) * 4
        shown[down, across] = table[state]
        if (numbered := state == 3).any():
            shown[down, across] += count_mines(board, *window) * numbered
        if show_frontier:
            front = (table[state] == _HIDDEN) & (count_neighbours(board, is_open, *window) != 0)
            shown[down, across][front] = FRONTIER
    return shown
