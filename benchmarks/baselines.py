"""Other ways to flood a board. Each gets the counts for free, and only its fill is timed.

The image libraries find the zeros that open, and are spared opening the numbers around them.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb import Game, Symbol
from gpucomb.grid import Cell, neighbour_sums


class Case(NamedTuple):
    """A board to flood."""

    grid: str
    counts: NDArray[np.uint8]  # each cell's number, or more than 8 on a mine
    first: Cell

    @classmethod
    def of(cls, game: Game, first: Cell) -> "Case":
        """The layout of a game whose mines are placed."""
        mines = game.mine_mask()
        counts = neighbour_sums(game.grid, mines).view(np.uint8)
        counts[mines] = Symbol.MINE
        return cls(game.grid, counts, first)


class Fill(NamedTuple):
    """One method's flood of one case, ready to be timed."""

    run: Callable[[], Any]
    count: Callable[[Any], int] = int  # the cells that run's result opens; this is not timed
    zeros_only: bool = True  # whether it leaves out the numbers around the zeros


# It gives None for a case that it cannot do. Each imports its own library, which may be missing.
Baseline = Callable[[Case], Fill | None]


def numba_stack(case: Case) -> Fill:
    """Flood with the textbook's stack, compiled by Numba."""
    from benchmarks import serial

    steps = serial.steps_for(case.grid)
    return Fill(lambda: serial.flooded(case.counts, steps, *case.first), zeros_only=False)


def scipy_label(case: Case) -> Fill:
    """Label the connected components of the zeros with SciPy."""
    from scipy import ndimage

    return _labelling(ndimage, *_as_image(case))


def cupyx_label(case: Case) -> Fill:
    """Label the connected components of the zeros with CuPy, on the card."""
    import cupy
    from cupyx.scipy import ndimage

    zeros, connectivity, first = _as_image(case)
    return _labelling(ndimage, cupy.asarray(zeros), connectivity, first)


def opencv_flood_fill(case: Case) -> Fill | None:
    """Fill the zeros with OpenCV, which knows only the square grid."""
    import cv2

    if case.grid != "square":
        return None
    zeros = (case.counts == 0).view(np.uint8)
    row, column = case.first
    return Fill(lambda: cv2.floodFill(zeros.copy(), None, (column, row), 2, flags=8)[0])


HOST_BASELINES: dict[str, Baseline] = {
    "Numba, serial": numba_stack,
    "scipy.ndimage.label": scipy_label,
    "OpenCV floodFill": opencv_flood_fill,
}
CARD_BASELINES: dict[str, Baseline] = {"cupyx.scipy.ndimage.label": cupyx_label}


def _labelling(ndimage: Any, zeros: Any, connectivity: NDArray[np.int_], first: Cell) -> Fill:
    return Fill(
        run=lambda: ndimage.label(zeros, connectivity)[0],
        count=lambda labels: int((labels == labels[first]).sum()),
    )


def _as_image(case: Case) -> tuple[NDArray[np.bool_], NDArray[np.int_], Cell]:
    """The zeros as an image, the 3 x 3 mask of a pixel's neighbours, and the first pixel.

    A hex cell's neighbours depend on whether its column is even, which one mask cannot express.
    So a hex board is transposed and sheared into axial coordinates, where they do not.
    """
    zeros = case.counts == 0
    if case.grid == "square":
        return zeros, np.ones((3, 3), int), case.first
    rows, columns = zeros.shape
    sheared = np.zeros((columns, rows + columns // 2 + 1), bool)
    for column, cells in enumerate(np.ascontiguousarray(zeros.T)):
        shift = column // 2
        sheared[column, shift : shift + rows] = cells
    connectivity = np.array([(1, 1, 0), (1, 1, 1), (0, 1, 1)])
    first_row, first_column = case.first
    return sheared, connectivity, (first_column, first_row + first_column // 2)
