"""Reading a puzzle's clues from an array. Each step checks its size before it does its work."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpucomb import memory, validate
from gpucomb.beams.state import require_sum
from gpucomb.grid import Cell

_ACCEPTS = "clues must be a 2-D array of integers, with -1 where there is no emitter"
_BYTES_AN_EMITTER = 200  # as Python objects


def read_clues(clues: ArrayLike) -> tuple[int, int, dict[Cell, int]]:
    """Return an array's rows, columns and clues. Raises ValueError if it is malformed."""
    _check_sequence(clues)
    try:
        array = np.asarray(clues)
    except ValueError:
        raise ValueError(f"{_ACCEPTS}, but its rows differ in length") from None
    if array.ndim != 2 or array.size == 0 or array.dtype.kind not in "iu":
        raise ValueError(f"{_ACCEPTS}, not of shape {array.shape} and type {array.dtype}")
    rows, columns = array.shape
    # A view, such as a broadcast or a mapped file, can be far larger than memory.
    memory.require_on_host(array.size, _purpose(rows, columns))
    if array.min() < -1:
        raise ValueError(f"{_ACCEPTS}, but it holds {array.min()}")

    is_emitter = array >= 0
    count = int(np.count_nonzero(is_emitter))
    memory.require_on_host(_BYTES_AN_EMITTER * count, _purpose(rows, columns))
    energies = array[is_emitter].tolist()  # Python's integers, whose sum cannot overflow
    require_sum(sum(energies), other_cells=array.size - count)
    emitter_rows, emitter_columns = (indices.tolist() for indices in is_emitter.nonzero())
    emitters = zip(emitter_rows, emitter_columns, strict=True)
    return rows, columns, dict(zip(emitters, energies, strict=True))


def _check_sequence(clues: object) -> None:
    """Refuse a flat or a vast sequence, which NumPy would first go through item by item."""
    if not isinstance(clues, list | tuple | range) or not clues:
        return
    first_row: Any = clues[0]
    if validate.is_integer(first_row):
        raise ValueError(f"{_ACCEPTS}, not a flat sequence")
    if isinstance(first_row, list | tuple | range) or np.ndim(first_row) > 0:
        rows, columns = len(clues), len(first_row)
        item_bytes = first_row.itemsize if isinstance(first_row, np.ndarray) else 8
        memory.require_on_host(item_bytes * rows * columns, _purpose(rows, columns))


def _purpose(rows: int, columns: int) -> str:
    return f"a puzzle of {rows:,} x {columns:,} cells"
