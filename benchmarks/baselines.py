"""Other ways to flood a board. Each gets the counts for free, and only its fill is timed.

The image libraries find the zeros that open, and are spared opening the numbers around them.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.grid import Cell


class Case(NamedTuple):
    grid: str
    counts: NDArray[np.uint8]
    first: Cell


class Fill(NamedTuple):
    run: Callable[[], Any]
    count: Callable[[Any], int] = int  # the cells that a result opens, which is not timed
    zeros_only: bool = True


def numba_stack(case: Case) -> Fill | None:
    from benchmarks import serial

    steps = serial.steps_for(case.grid)
    return Fill(lambda: serial.flooded(case.counts, steps, *case.first), zeros_only=False)


def scipy_label(case: Case) -> Fill | None:
    from scipy import ndimage

    return _labelling(ndimage, *_as_image(case))


def cupyx_label(case: Case) -> Fill | None:
    import cupy
    from cupyx.scipy import ndimage

    zeros, touching, first = _as_image(case)
    return _labelling(ndimage, cupy.asarray(zeros), touching, first)


def opencv_flood_fill(case: Case) -> Fill | None:
    import cv2

    if case.grid != "square":
        return None
    zeros = (case.counts == 0).view(np.uint8)
    return Fill(lambda: cv2.floodFill(zeros.copy(), None, case.first[::-1], 2, flags=8)[0])


HOST_PEERS = {
    "Numba, serial": numba_stack,
    "scipy.ndimage.label": scipy_label,
    "OpenCV floodFill": opencv_flood_fill,
}
CARD_PEERS = {"cupyx.scipy.ndimage.label": cupyx_label}


def _labelling(ndimage: Any, zeros: Any, touching: NDArray[np.int_], first: Cell) -> Fill:
    return Fill(
        lambda: ndimage.label(zeros, touching)[0],
        lambda labels: int((labels == labels[first]).sum()),
    )


def _as_image(case: Case) -> tuple[NDArray[np.bool_], NDArray[np.int_], Cell]:
    """The zeros, which pixels touch, and the first cell. Hex is sheared to one rule."""
    zeros, (row, column) = case.counts == 0, case.first
    if case.grid == "square":
        return zeros, np.ones((3, 3), int), case.first
    rows, columns = zeros.shape
    sheared = np.zeros((columns, rows + columns // 2 + 1), bool)
    for at, cells in enumerate(np.ascontiguousarray(zeros.T)):
        sheared[at, at // 2 :][:rows] = cells
    return sheared, np.array([(1, 1, 0), (1, 1, 1), (0, 1, 1)]), (column, row + column // 2)
