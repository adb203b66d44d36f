"""Checks of the arguments of Game and Batch. An error names the argument and what it accepts."""

import math
import re
from fractions import Fraction
from typing import Any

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

# Such as "18%" or "20.6 %". The digits are limited so that no string takes long to convert.
_PERCENTAGE = re.compile(r"\s*([0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})\s*%\s*")


class _Default(int):
    """A default number. A signature shows its value, yet it differs from one that is given."""


class _DefaultName(str):
    """The same for a name."""


DEFAULT_ROWS: int = _Default(LEVELS[DEFAULT_LEVEL].rows)
DEFAULT_COLUMNS: int = _Default(LEVELS[DEFAULT_LEVEL].columns)
DEFAULT_START: str = _DefaultName("opening")
DEFAULT_LIVES: int = _Default(1)


def board(
    grid: object,
    rows: object,
    columns: object,
    mines: object,
    level: object,
    density: object = None,
) -> tuple[Shape, int]:
    """Check the arguments that describe a board, and return its shape and its number of mines.

    An argument that was not given is None or, for the size, DEFAULT_ROWS or DEFAULT_COLUMNS. Two
    that set the same thing are refused, even if they happen to agree.
    """
    if level is not None:
        chosen = LEVELS[validate.choice("level", level, tuple(LEVELS))]
        given = {
            "rows": rows is not DEFAULT_ROWS,
            "columns": columns is not DEFAULT_COLUMNS,
            "mines": mines is not None,
            "density": density is not None,
        }
        for name, is_given in given.items():
            if is_given:
                raise ValueError(
                    f"level and {name} cannot both be given: level={level!r} already means "
                    f"{chosen.rows:,} x {chosen.columns:,} cells with {chosen.mines:,} mines"
                )
        return validate.shape(grid, chosen.rows, chosen.columns), chosen.mines

    shape = validate.shape(grid, rows, columns)
    if density is None:
        return shape, mine_count(mines, shape.cells)
    if mines is not None:
        raise ValueError("density and mines cannot both be given: each sets the number of mines")
    return shape, _count_for_density(density, shape.cells)


def params(shape: Shape, mines: object, seed: object, start: object, life_count: object) -> Params:
    """Check all that a new game of this shape is made with."""
    return Params(
        mine_count(mines, shape.cells),
        validate.seed(seed),
        validate.choice("start", start, STARTS),
        lives(life_count),
    )


def mine_count(mines: object, cells: int) -> int:
    """Turn a count, a density such as "18%", or None for the default density, into a count."""
    if mines is None:
        return LEVELS[DEFAULT_LEVEL].mines_for(cells)
    accepts = f'a count from 0 to {cells - 1:,} or a density such as "18%"'
    if not isinstance(mines, str):
        return validate.integer("mines", mines, accepts, 0, cells - 1)
    match = _PERCENTAGE.fullmatch(mines)
    if match is None:
        raise ValueError(validate.error_text("mines", accepts, mines))
    count = nearest_count(Fraction(match[1]) / 100, cells)
    if count >= cells:
        raise ValueError(
            f"{validate.error_text('mines', accepts, mines)}, which leaves no safe cell"
        )
    return count


def lives(value: object) -> int | None:
    """Check a number of lives. None means no limit."""
    if value is None:
        return None
    return validate.integer("lives", value, "an integer of 1 or more, or None for no limit", 1)


def mark(value: object) -> Symbol:
    """Check the mark that `Game.mark` is to set."""
    accepts = "Symbol.HIDDEN, Symbol.FLAG, Symbol.UNSURE or None"
    return Symbol(validate.integer("to", value, accepts, min(MARKS), max(MARKS)))


def cell_lists(
    backend: Backend, board: Shape, rows: object, columns: object
) -> tuple[Array, Array]:
    """Broadcast index arrays together, into two flat int64 arrays on the backend's side."""
    row_array = indices("row", rows)
    column_array = indices("column", columns)
    try:
        shape = np.broadcast_shapes(row_array.shape, column_array.shape)
    except ValueError:
        raise ValueError(
            "row and column must have matching shapes, "
            f"not {row_array.shape} and {column_array.shape}"
        ) from None
    count = math.prod(shape)
    backend.require_memory(16 * count, "a cell list")

    def flatten(array: Array) -> Array:
        # Moving it before it is broadcast keeps the transfer small.
        broadcast = broadcast_to(backend.asarray(array, np.int64), shape)
        return backend.asarray(broadcast, np.int64).reshape(count)

    return flatten(row_array), flatten(column_array)


def layout(mask: object) -> Array:
    """Check the shape and type of a mask of mines. Its values are checked as it is stored."""
    accepts = "a 2-D array of booleans, or of 0 and 1"
    return table("mask", mask, accepts, kinds="biuf")


def table(name: str, value: object, accepts: str, kinds: str, axes: int = 2) -> Array:
    """Take a value as an array that is not empty, and whose dtype is of one of these kinds."""
    array = array_of(name, value, accepts)
    if array.dtype.kind not in kinds:
        raise TypeError(validate.error_text(name, accepts, value))
    if array.ndim != axes or array.size == 0:
        raise ValueError(
            f"{name} must be {accepts}, with a cell or more, not of shape {array.shape}"
        )
    return array


def _count_for_density(density: Any, cells: int) -> int:
    """Turn a density such as 0.12 into the count that "12%" gives."""
    accepts = "a fraction that is at least 0 and below 1, such as 0.12 for 12%"
    is_float = isinstance(density, float | np.floating)
    if not (is_float or validate.is_integer(density) or isinstance(density, Fraction)):
        raise TypeError(validate.error_text("density", accepts, density))
    if not 0 <= density < 1:  # NaN fails this too
        raise ValueError(validate.error_text("density", accepts, density))
    # A float is read as the decimal that was written. Its binary value is a little off: 0.15 is
    # just under 15%, and on 10 cells would round to 1 mine where "15%" rounds to 2.
    written = np.format_float_positional(density) if is_float else str(density)
    count = nearest_count(Fraction(written), cells)
    if count >= cells:
        raise ValueError(f"density {density} leaves no safe cell on a board of {cells:,}")
    return count


def indices(name: str, value: object) -> Array:
    """Check one index, or many, and return an array of integers on the host or a card."""
    accepts = "an integer or an array of integers"
    array = array_of(name, value, accepts)
    if array.size == 0:  # NumPy makes floats of an empty list
        return np.zeros(array.shape, np.int64)
    if array.dtype.kind not in "iu":
        raise TypeError(validate.error_text(name, accepts, value))
    return array


def array_of(name: str, value: object, accepts: str) -> Array:
    """Take a value as an array, on the host or a card."""
    try:
        return as_array(value)
    except ValueError as error:  # a ragged list
        raise ValueError(validate.error_text(name, accepts, value)) from error
