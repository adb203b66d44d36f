"""Converting between the mine plane and a mask of one boolean a cell."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.board import Planes, count_bits
from gpucomb.compute.tiling import STRIP_COLUMNS, bands, ceil_div
from gpucomb.system import progress


def pack(board: Planes, top: int, left: int, mask: NDArray[np.bool_]) -> int:
    """Store a mask whose left edge is a strip's, and count its mines."""
    rows, columns = mask.shape
    strips = ceil_div(columns, STRIP_COLUMNS)
    packed = np.zeros((rows, 8 * strips), np.uint8)
    packed[:, : ceil_div(columns, 8)] = np.packbits(mask, axis=1, bitorder="little")
    words = packed.view("<u8")
    plane = board.mine.reshape(board.strips, board.rows)
    plane[left // STRIP_COLUMNS :, top:][:strips, :rows] = words.T
    return count_bits(words)


def unpack(board: Planes, rows: range, columns: range) -> NDArray[np.bool_]:
    """Return whether each cell of a range is a mine."""
    mask = np.empty((len(rows), len(columns)), bool)
    for down, across in bands(*mask.shape):
        progress.report("Reading the board", down.start, len(rows))
        mask[down, across] = board.read(board.mine, rows[down], columns[across]).view(bool)
    return mask
