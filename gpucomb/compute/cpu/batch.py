"""Many small games on the host: their arrays, and operations on their planes.

A plane has the shape (rows + 2, games), so that one NumPy call works on a row of every game. Its
first and last rows stay empty, and its words are the narrowest that hold a row. Unlike the kernels,
this keeps a byte for each cell too: most steps change few cells, and unpacking them all each time
would take most of the step.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.batch_types import SEED_STEP, VALUES, BatchParams, Start
from gpucomb.compute.tiling import EVEN_COLUMNS, ceil_div
from gpucomb.grid import Shape
from gpucomb.symbols import Symbol

Plane = NDArray[Any]  # of any unsigned type
Indices = NDArray[np.intp]  # of games

# NumPy is much slower with an enum than with a number of the array's own type.
HIDDEN = np.uint8(Symbol.HIDDEN)
FLAG = np.uint8(Symbol.FLAG)
MINE = np.uint8(Symbol.MINE)
EXPLODED = np.uint8(Symbol.EXPLODED)

_CHUNK_CELLS = 1 << 20  # work on cells is done for this many at a time, to bound its temporaries
_WORKING_BYTES_A_CELL = 200  # of a chunk; the most is in laying a board of one column
_WORKING_BYTES_A_GAME = 128  # of the whole batch: a step's lists of games, and its results


def word_type(shape: Shape) -> np.dtype[Any]:
    """Return the narrowest unsigned type that holds a row."""
    return np.min_scalar_type((1 << shape.columns) - 1)


def games_bytes(params: BatchParams) -> int:
    """Return the memory that games take on the host, with a step's copy and temporaries."""
    shape = params.shape
    planes = 5 * (shape.rows + 2) * word_type(shape).itemsize
    values = sum(np.dtype(dtype).itemsize for dtype in VALUES.values())
    each = planes + 2 * values + 2 * shape.cells + _WORKING_BYTES_A_GAME
    chunk_cells = min(params.count * shape.cells, _CHUNK_CELLS)
    return params.count * each + chunk_cells * _WORKING_BYTES_A_CELL


class GameArrays:
    """The state of many small games. See kernels/batch.cuh for the arrays that a card has too."""

    def __init__(self, params: BatchParams) -> None:
        self.params = params
        self.shape = shape = params.shape
        self.word = word_type(shape).type
        self.all_columns = self.word((1 << shape.columns) - 1)
        self.even_columns = self.word(EVEN_COLUMNS & int(self.all_columns))
        self.odd_columns = self.all_columns ^ self.even_columns
        self.mine = self.new_plane(params.count)
        self.open = self.new_plane(params.count)
        self.seeds = np.zeros(params.count, VALUES["seeds"])
        self.first_cell: NDArray[Any] = np.zeros(params.count, VALUES["first_cell"])
        self.revealed: NDArray[Any] = np.zeros(params.count, VALUES["revealed"])
        self.steps: NDArray[Any] = np.zeros(params.count, VALUES["steps"])
        self.won = np.zeros(params.count, bool)
        self.lost = np.zeros(params.count, bool)

        # These follow from the above. The first two mean nothing while a game is ready.
        self.zeros = self.new_plane(params.count)  # the cells that would open as 0
        self.contents = np.zeros((params.count, shape.cells), np.uint8)  # a number, or MINE
        self.shown = np.zeros((params.count, shape.cells), np.uint8)

    def new_plane(self, games: int) -> Plane:
        """Return an empty plane for this many games."""
        return np.zeros((self.shape.rows + 2, games), self.word)

    def chunks(self, games: Indices) -> Iterator[Indices]:
        """Cut a list of games into pieces of a bounded number of cells."""
        size = _CHUNK_CELLS // self.shape.cells
        return (games[start : start + size] for start in range(0, games.size, size))

    def truncated(self) -> NDArray[np.bool_]:
        """Tell which games have had their most steps."""
        if self.params.max_steps == 0:
            return np.zeros(self.params.count, bool)
        return self.steps >= self.params.max_steps

    def ended(self) -> NDArray[np.bool_]:
        """Tell which games are won, lost or truncated."""
        return self.won | self.lost | self.truncated()

    def reset(self, games: Indices | slice) -> None:
        """Make some games ready, with their next seeds."""
        if self.params.start != Start.GIVEN:
            self.mine[:, games] = 0
        self.open[:, games] = 0
        self.seeds[games] += np.uint64(SEED_STEP)
        for values in (self.first_cell, self.revealed, self.steps, self.won, self.lost):
            values[games] = 0
        self.shown[games] = HIDDEN

    # Operations on any plane

    def sideways(self, cells: Plane) -> Plane:
        """See `sideways` in kernels/counts.cuh. The result lacks the two empty rows."""
        above, middle, below = cells[:-2], cells[1:-1], cells[2:]
        if self.shape.grid == "square":
            return above | middle | below
        beside: Plane = (above & self.even_columns) | middle | (below & self.odd_columns)
        return beside

    def dilate(self, cells: Plane) -> Plane:
        """Return the cells that are set or touch a set cell."""
        beside = self.sideways(cells)
        touched = (beside + beside) | (beside >> 1)  # adding is NumPy's quickest shift
        touched |= beside if self.shape.grid == "square" else cells[:-2] | cells[1:-1] | cells[2:]
        result = np.zeros(cells.shape, cells.dtype)
        np.bitwise_and(touched, self.all_columns, out=result[1:-1])
        return result

    def pack(self, mask: NDArray[np.bool_]) -> Plane:
        """Turn a mask of shape (games, rows, columns) into a plane."""
        plane = self.new_plane(len(mask))
        packed = np.zeros((*mask.shape[:2], plane.itemsize), np.uint8)
        packed[..., : ceil_div(self.shape.columns, 8)] = np.packbits(mask, 2, bitorder="little")
        plane[1:-1] = packed.view(plane.dtype.newbyteorder("<"))[..., 0].T
        return plane

    def unpack(self, cells: Plane) -> NDArray[np.uint8]:
        """Turn a plane into 0 or 1 for each cell, in the shape (games, cells)."""
        words = np.ascontiguousarray(cells[1:-1].T, cells.dtype.newbyteorder("<"))
        rows = words.view(np.uint8).reshape(-1, words.itemsize)
        bits = np.unpackbits(rows, axis=1, count=self.shape.columns, bitorder="little")
        return bits.reshape(-1, self.shape.cells)

    # Keeping the derived arrays true

    def set_mines(self, games: Indices, mines: Plane) -> None:
        """Give some games their layouts."""
        self.mine[:, games] = mines
        zeros = self.dilate(mines)
        zeros[1:-1] ^= self.all_columns
        self.zeros[:, games] = zeros
        self.contents[games] = self._contents_of(self.unpack(mines))

    def show_open(self, games: Indices, is_open: Plane) -> None:
        """Show some games' open cells, and hide all the others."""
        shown = self.contents[games]
        shown -= HIDDEN  # this is np.where, which takes ten times as long
        shown *= self.unpack(is_open)
        shown += HIDDEN
        self.shown[games] = shown

    def show_won(self, games: Indices) -> None:
        """Flag the mines of games that are won."""
        self.shown[games] = np.minimum(self.contents[games], FLAG)

    def show_lost(self, games: Indices) -> None:
        """Show the mines of games that are lost. One that shows EXPLODED keeps that."""
        mines = (self.contents[games] == MINE).view(np.uint8) * MINE
        self.shown[games] = np.maximum(self.shown[games], mines, out=mines)

    def show_all(self, games: Indices) -> None:
        """Work out afresh what some games show."""
        self.show_open(games, self.open.take(games, 1))
        shown = self.shown[games]
        shown[shown == MINE] = EXPLODED
        self.shown[games] = shown
        self.show_won(games[self.won[games]])
        self.show_lost(games[self.lost[games]])

    def _contents_of(self, is_mine: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Count each cell's neighbouring mines, or give it MINE.

        A game's cells are one row of the array, so that NumPy's inner loops are long. A neighbour
        is then an offset along it, and masks keep a board's sides apart.
        """
        columns = self.shape.columns
        column = np.arange(self.shape.cells) % columns
        vertical = is_mine.copy()
        vertical[:, columns:] += is_mine[:, :-columns]
        vertical[:, :-columns] += is_mine[:, columns:]
        beside = vertical  # what each cell adds to the cells left and right of it
        if self.shape.grid == "hex":
            is_odd = (column & 1).astype(np.uint8)
            beside = is_mine.copy()
            beside[:, columns:] += (is_mine * (1 - is_odd))[:, :-columns]
            beside[:, :-columns] += (is_mine * is_odd)[:, columns:]
        to_right = beside * (column != columns - 1).view(np.uint8)
        to_left = beside * (column != 0).view(np.uint8)
        counts = vertical.reshape(-1)
        counts[1:] += to_right.reshape(-1)[:-1]
        counts[:-1] += to_left.reshape(-1)[1:]
        np.maximum(vertical, is_mine * MINE, out=vertical)
        return vertical
