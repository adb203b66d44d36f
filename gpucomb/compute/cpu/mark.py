"""Setting the mark of many cells at once."""

import numpy as np

from gpucomb.compute.cpu.board import Indices, Planes, in_batches
from gpucomb.symbols import Symbol


def mark(board: Planes, rows: Indices, columns: Indices, to: Symbol) -> None:
    for _, down, across in in_batches(rows, columns):
        words, bits = board.locate(down, across)
        bits &= ~(board.flag[words] & board.unsure[words])
        for plane, symbol in ((board.flag, Symbol.FLAG), (board.unsure, Symbol.UNSURE)):
            if to == symbol:
                np.bitwise_or.at(plane, words, bits)
            else:
                np.bitwise_and.at(plane, words, ~bits)
