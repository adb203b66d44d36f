"""Checks of what a caller passes to Game. Each names the argument and what it accepts."""

import math
import os
import re
import reprlib
import secrets
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from gpucomb.compute.arrays import as_array, broadcast_to
from gpucomb.compute.backend import Backend
from gpucomb.compute.records import Array
from gpucomb.glyphs import Symbol
from gpucomb.grid import GRIDS, Cell, Shape
from gpucomb.mines.levels import DEFAULT_LEVEL, LEVELS, nearest_count

MARKS = (Symbol.HIDDEN, Symbol.FLAG, Symbol.UNSURE)


def is_integer(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool | np.timedelta64)


def integer(name: str, value: Any, accepts: str, least: int, most: float = math.inf) -> int:
    if not is_integer(value):
        raise TypeError(_refusal(name, accepts, value))
    if not least <= int(value) <= most:
        raise ValueError(_refusal(name, accepts, int(value)))
    return int(value)


def choice(name: str, value: object, choices: Sequence[str]) -> str:
    accepts = ", ".join(map(repr, choices[:-1])) + f" or {choices[-1]!r}"
    if not isinstance(value, str):
        raise TypeError(_refusal(name, accepts, value))
    if value not in choices:
        raise ValueError(_refusal(name, accepts, value))
    return str(value)


def shape(grid: object, rows: object, columns: object) -> Shape:
    return Shape(
        choice("grid", grid, GRIDS),
        integer("rows", rows, "an integer of 1 or more", 1),
        integer("columns", columns, "an integer of 1 or more", 1),
    )


def mine_count(mines: object, cells: int) -> int:
    if mines is None:
        return LEVELS[DEFAULT_LEVEL].mines_for(cells)
    accepts = f'a count from 0 to {cells - 1:,} or a density such as "18%"'
    if not isinstance(mines, str):
        return integer("mines", mines, accepts, 0, cells - 1)
    match = re.fullmatch(r"\s*([0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})\s*%\s*", mines)
    if match is None:
        raise ValueError(_refusal("mines", accepts, mines))
    count = nearest_count(Fraction(match[1]) / 100, cells)
    if count >= cells:
        raise ValueError(f"{_refusal('mines', accepts, mines)}, which leaves no safe cell")
    return count


def seed(value: object) -> int:
    if value is None:
        return secrets.randbits(64)
    return integer("seed", value, "an integer from 0 to 2**64 - 1, or None", 0, 2**64 - 1)


def lives(value: object) -> int | None:
    if value is None:
        return None
    return integer("lives", value, "an integer of 1 or more, or None for no limit", 1)


def mark(value: object) -> Symbol:
    accepts = "Symbol.HIDDEN, Symbol.FLAG, Symbol.UNSURE or None"
    return Symbol(integer("to", value, accepts, min(MARKS), max(MARKS)))


def instance(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise TypeError(_refusal(name, f"a {kind.__name__}", value))


def path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(_refusal("path", "a string or a path", value))
    return Path(os.fsdecode(value))


def switch(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(_refusal(name, "True or False", value))
    return bool(value)


def seconds(name: str, value: Any) -> float:
    accepts = "a number of seconds, 0 or more"
    if not (is_integer(value) or isinstance(value, float | np.floating)):
        raise TypeError(_refusal(name, accepts, value))
    if not 0 <= value < math.inf:
        raise ValueError(_refusal(name, accepts, value))
    return float(value)


def lattice(name: str, value: object, size: int) -> range:
    """The rows or columns that a slice picks."""
    if not isinstance(value, slice):
        raise TypeError(_refusal(name, "a slice, such as slice(0, 10)", value))
    if not all(part is None or is_integer(part) for part in (value.start, value.stop, value.step)):
        raise TypeError(_refusal(name, "a slice of integers", value))
    if value.step == 0:
        raise ValueError(_refusal(name, "a slice whose step is not 0", value))
    picked = range(size)[value]
    # An unused step may be too large for a kernel.
    return picked if len(picked) > 1 else range(picked.start, picked.start + len(picked))


def cell(board: Shape, row: Any, column: Any, accepts: str = "an integer") -> Cell:
    for name, value in (("row", row), ("column", column)):
        if not is_integer(value):
            raise TypeError(_refusal(name, accepts, value))
    if (int(row), int(column)) not in board:
        raise off_board(board, row, column)
    return int(row), int(column)


def off_board(board: Shape, row: Any, column: Any) -> IndexError:
    return IndexError(
        f"cell ({int(row)}, {int(column)}) is off the board: rows run from 0 to {board.rows - 1} "
        f"and columns from 0 to {board.columns - 1}"
    )


def cell_lists(backend: Backend, rows: object, columns: object) -> tuple[Array, Array]:
    """Index arrays, broadcast together, as two flat int64 arrays on the backend's side."""
    arrays = _indices("row", rows), _indices("column", columns)
    try:
        common = np.broadcast_shapes(arrays[0].shape, arrays[1].shape)
    except ValueError:
        raise ValueError(
            f"row and column must have matching shapes, not {arrays[0].shape} and {arrays[1].shape}"
        ) from None
    count = math.prod(common)
    backend.require(8 * count * sum(_is_copied(a, common, backend) for a in arrays), "a cell list")
    here = (broadcast_to(backend.adopt(array, np.int64), common) for array in arrays)
    down, across = (backend.adopt(array, np.int64).reshape(count) for array in here)
    return down, across


def layout(mask: object) -> Array:
    """A mask of the right shape and type. Its values are checked as it is stored."""
    accepts = "a 2-D array of booleans, or of 0 and 1"
    array = _array("mask", mask, accepts)
    if array.dtype.kind not in "biuf":
        raise TypeError(_refusal("mask", accepts, mask))
    if array.ndim != 2 or array.size == 0:
        raise ValueError(
            f"mask must be {accepts}, with at least one cell, not of shape {array.shape}"
        )
    return array


def _indices(name: str, value: object) -> Array:
    accepts = "an integer or an array of integers"
    array = _array(name, value, accepts)
    if isinstance(value, list | tuple | int):
        # NumPy would turn True into 1, and a large integer into a float or an object.
        items = np.array(value, object).ravel()
        if any(isinstance(item, bool | np.bool_) for item in items):
            raise TypeError(_refusal(name, accepts, value))
        if array.dtype.kind not in "iu" and all(map(is_integer, items)):
            if any(abs(int(item)) >= 2**63 for item in items):
                raise IndexError(f"{name} {max(items, key=abs)} is off the board")
            array = np.array(value, np.int64)
    if array.dtype.kind not in "iu":
        raise TypeError(_refusal(name, accepts, value))
    return array


def _array(name: str, value: object, accepts: str) -> Array:
    try:
        return as_array(value)
    except ValueError as error:  # a ragged list
        raise ValueError(_refusal(name, accepts, value)) from error


def _is_copied(array: Array, common: tuple[int, ...], backend: Backend) -> bool:
    same_side = isinstance(array, np.ndarray) == (backend.device is None)
    ready = array.dtype == np.int64 and array.shape == common and array.flags.c_contiguous
    return not (same_side and ready)


def _refusal(name: str, accepts: str, value: Any) -> str:
    if getattr(value, "ndim", 0):  # printing a device array would copy it to the host
        return f"{name} must be {accepts}, not an array of {value.dtype}"
    return f"{name} must be {accepts}, not {reprlib.repr(value)}"
