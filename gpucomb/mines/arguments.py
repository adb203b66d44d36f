"""Checks of what a caller passes to Game. Each names the argument and what it accepts."""

import math
import re
from fractions import Fraction

import numpy as np

from gpucomb import validate
from gpucomb.compute.arrays import as_array, broadcast_to
from gpucomb.compute.protocols import Backend
from gpucomb.compute.types import Array
from gpucomb.grid import Shape
from gpucomb.mines.levels import DEFAULT_LEVEL, LEVELS, nearest_count
from gpucomb.mines.params import STARTS, Params
from gpucomb.symbols import Symbol

MARKS = (Symbol.HIDDEN, Symbol.FLAG, Symbol.UNSURE)


def params(shape: Shape, mines: object, seed: object, start: object, life_count: object) -> Params:
    """Check all that a new game of this shape is made with."""
    return Params(
        mine_count(mines, shape.cells),
        validate.seed(seed),
        validate.choice("start", start, STARTS),
        lives(life_count),
    )


def mine_count(mines: object, cells: int) -> int:
    if mines is None:
        return LEVELS[DEFAULT_LEVEL].mines_for(cells)
    accepts = f'a count from 0 to {cells - 1:,} or a density such as "18%"'
    if not isinstance(mines, str):
        return validate.integer("mines", mines, accepts, 0, cells - 1)
    match = re.fullmatch(r"\s*([0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})\s*%\s*", mines)
    if match is None:
        raise ValueError(validate.error_text("mines", accepts, mines))
    count = nearest_count(Fraction(match[1]) / 100, cells)
    if count >= cells:
        raise ValueError(
            f"{validate.error_text('mines', accepts, mines)}, which leaves no safe cell"
        )
    return count


def lives(value: object) -> int | None:
    if value is None:
        return None
    return validate.integer("lives", value, "an integer of 1 or more, or None for no limit", 1)


def mark(value: object) -> Symbol:
    accepts = "Symbol.HIDDEN, Symbol.FLAG, Symbol.UNSURE or None"
    return Symbol(validate.integer("to", value, accepts, min(MARKS), max(MARKS)))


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
    backend.require_memory(
        8 * count * sum(_is_copied(a, common, backend) for a in arrays), "a cell list"
    )
    here = (broadcast_to(backend.asarray(array, np.int64), common) for array in arrays)
    down, across = (backend.asarray(array, np.int64).reshape(count) for array in here)
    return down, across


def layout(mask: object) -> Array:
    """A mask of the right shape and type. Its values are checked as it is stored."""
    accepts = "a 2-D array of booleans, or of 0 and 1"
    array = _array("mask", mask, accepts)
    if array.dtype.kind not in "biuf":
        raise TypeError(validate.error_text("mask", accepts, mask))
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
            raise TypeError(validate.error_text(name, accepts, value))
        if array.dtype.kind not in "iu" and all(map(validate.is_integer, items)):
            if any(abs(int(item)) >= 2**63 for item in items):
                raise IndexError(f"{name} {max(items, key=abs)} is off the board")
            array = np.array(value, np.int64)
    if array.dtype.kind not in "iu":
        raise TypeError(validate.error_text(name, accepts, value))
    return array


def _array(name: str, value: object, accepts: str) -> Array:
    try:
        return as_array(value)
    except ValueError as error:  # a ragged list
        raise ValueError(validate.error_text(name, accepts, value)) from error


def _is_copied(array: Array, common: tuple[int, ...], backend: Backend) -> bool:
    same_side = isinstance(array, np.ndarray) != backend.is_cuda
    ready = array.dtype == np.int64 and array.shape == common and array.flags.c_contiguous
    return not (same_side and ready)
