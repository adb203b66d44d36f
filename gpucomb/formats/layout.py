"""What an exchanged board holds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.errors import FormatError
from gpucomb.grid import Cell


class Layout(NamedTuple):
    mines: NDArray[np.bool_]
    grid: str = "square"
    first: Cell | None = None  # a click that comes with it


def with_a_safe_cell(mines: NDArray[np.bool_]) -> NDArray[np.bool_]:
    if mines.all():
        raise FormatError(f"all {mines.size} cells of the board are mines")
    return mines
