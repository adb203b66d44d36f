"""Reading a puzzle's clues from an array. The array's size is checked before its values."""

import numpy as np
from numpy.typing import ArrayLike

from gpucomb.grid import Cell
from gpucomb.system import memory

_ACCEPTS = "clues must be a 2-D array of integers, with -1 where there is no emitter"
# Each cell takes this much as Python objects: an emitter at once, and any other when it is covered.
_BYTES_A_CELL = 200


def read_clues(clues: ArrayLike) -> tuple[int, int, dict[Cell, int]]:
    """Return an array's rows, columns and clues. Raises ValueError if it is malformed."""
    try:
        array = np.asarray(clues)
    except ValueError:
        raise ValueError(f"{_ACCEPTS}, but its rows differ in length") from None
    if array.ndim != 2 or array.size == 0 or array.dtype.kind not in "iu":
        raise ValueError(f"{_ACCEPTS}, not of shape {array.shape} and type {array.dtype}")
    rows, columns = array.shape
    # A view, such as a broadcast or a mapped file, can be far larger than memory.
    memory.require_on_host(_BYTES_A_CELL * array.size, f"a puzzle of {rows:,} x {columns:,} cells")
    if array.min() < -1:
        raise ValueError(f"{_ACCEPTS}, but it holds {array.min()}")

    is_emitter = array >= 0
    energies = array[is_emitter].tolist()  # Python's integers, whose sum cannot overflow
    emitter_rows, emitter_columns = (indices.tolist() for indices in is_emitter.nonzero())
    emitters = zip(emitter_rows, emitter_columns, strict=True)
    return rows, columns, dict(zip(emitters, energies, strict=True))
