"""Reading a puzzle's clues from an array. Its size is checked before any of it is read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpucomb import validate
from gpucomb.beams.state import require_sum
from gpucomb.grid import Cell
from gpucomb.system import memory

_ACCEPTS = "clues must be a 2-D array of integers, with -1 where there is no emitter"
# Each cell takes this much as Python objects: an emitter at once, and any other when it is covered.
_BYTES_A_CELL = 200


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
    _require_memory(rows, columns)
    if array.min() < -1:
        raise ValueError(f"{_ACCEPTS}, but it holds {array.min()}")

    is_emitter = array >= 0
    energies = array[is_emitter].tolist()  # Python's integers, whose sum cannot overflow
    require_sum(sum(energies), other_cells=array.size - len(energies))
    emitter_rows, emitter_columns = (indices.tolist() for indices in is_emitter.nonzero())
    emitters = zip(emitter_rows, emitter_columns, strict=True)
    return rows, columns, dict(zip(emitters, energies, strict=True))


def _check_sequence(clues: object) -> None:
    """Refuse a sequence by its shape, since NumPy would first go through it item by item."""
    if not isinstance(clues, list | tuple | range) or not clues:
        return
    if validate.is_integer(clues[0]):
        raise ValueError(f"{_ACCEPTS}, not a flat sequence")
    columns = _length(clues[0])
    _require_memory(len(clues), columns)
    for row in clues:
        if _length(row) != columns:
            raise ValueError(f"{_ACCEPTS}, but its rows differ in length")
        if columns and isinstance(row, Sequence | np.ndarray) and _length(row[0]):
            raise ValueError(f"{_ACCEPTS}, but its rows hold sequences")


def _length(item: Any) -> int:
    """How many items NumPy would find in this one: 0 if it is a number or a text."""
    if isinstance(item, list | tuple | range):
        return len(item)
    return len(item) if np.ndim(item) > 0 else 0


def _require_memory(rows: int, columns: int) -> None:
    purpose = f"a puzzle of {rows:,} x {columns:,} cells"
    memory.require_on_host(_BYTES_A_CELL * rows * columns, purpose)
