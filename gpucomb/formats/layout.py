"""The result of reading a format that holds only mines, and no game in progress."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.errors import FormatError
from gpucomb.grid import Cell


class Layout(NamedTuple):
    """Where a board's mines are, as an MBF, a game ID or a text grid gives them."""

    mines: NDArray[np.bool_]
    grid: str = "square"
    first: Cell | None = None  # a first reveal that comes with the layout


def require_safe_cell(mines: NDArray[np.bool_]) -> None:
    """Raise FormatError if every cell is a mine."""
    if mines.all():
        raise FormatError(f"all {mines.size} cells of the board are mines")
