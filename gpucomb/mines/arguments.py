"""Checks of the arguments of Game and Batch. An error names the argument and what it accepts."""

import math
import re
from fractions import Fraction
from typing import Any

import numpy as np

from gpucomb import validate
from gpucomb.compute.arrays import as_array, broadcast_to, shape_of, without_repeats
from gpucomb.compute.protocols import Backend
from gpucomb.compute.types import Array
from gpucomb.grid import Shape
from gpucomb.mines.levels import DEFAULT_LEVEL, LEVELS, nearest_count
from gpucomb.mines.params import STARTS, Params
from gpucomb.symbols import Symbol

MARKS = (Symbol.HIDDEN, Symbol.FLAG, Symbol.UNSURE)

# The board checks every cell list. A longer one is checked before it is built, too.
_MOST_CELLS_EXPANDED_UNCHECKED = 1 << 16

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
    _refuse_long_range("row", rows, board.rows)
    _refuse_long_range("column", columns, board.columns)
    row_array = indices("row", rows)
    column_array = indices("column", columns)
    try:
        shape = np.broadcast_shapes(row_array.shape, column_array.shape)
    except ValueError:
        raise ValueError(
            "row and column must have matching shapes, "
            f"not {row_array.shape} and {column_array.shape}"
        ) from None
    if math.prod(shape) > _MOST_CELLS_EXPANDED_UNCHECKED:
        # A cell that is listed again changes nothing.
        row_array = without_repeats(row_array)
        column_array = without_repeats(column_array)
        shape = np.broadcast_shapes(row_array.shape, column_array.shape)
        _refuse_off_board(board, row_array, column_array, shape)
    count = math.prod(shape)
    to_copy = [array for array in (row_array, column_array) if _needs_copy(array, shape, backend)]
    backend.require_memory(8 * count * len(to_copy), "a cell list")

    def flatten(array: Array) -> Array:
        # Moving it before it is broadcast keeps the transfer small.
        broadcast = broadcast_to(backend.asarray(array, np.int64), shape)
        return backend.asarray(broadcast, np.int64).reshape(count)

    return flatten(row_array), flatten(column_array)


def layout(mask: object) -> Array:
    """Check the shape and type of a mask of mines. Its values are checked as it is stored."""
    accepts = "a 2-D array of booleans, or of 0 and 1"
    return table("mask", mask, accepts, kinds="biuf")


def table(name: str, value: object, accepts: str, kinds: str) -> Array:
    """Take a value as a 2-D array that is not empty, and whose dtype is of one of these kinds."""
    shape = shape_of(value)
    is_table = len(shape) == 2 and 0 not in shape
    if is_table or not shape:  # what is no array at all is told by its type
        array = array_of(name, value, accepts)
        if array.dtype.kind not in kinds:
            raise TypeError(validate.error_text(name, accepts, value))
        if is_table:
            return array
    raise ValueError(f"{name} must be {accepts}, with at least one cell, not of shape {shape}")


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
    if isinstance(value, list | tuple | range | int):
        # NumPy would turn True into 1, and a large integer into a float or an object.
        if _holds_boolean(value):
            raise TypeError(validate.error_text(name, accepts, value))
        if array.dtype.kind not in "iu":
            items = np.array(value, object).ravel()
            if all(map(validate.is_integer, items)):
                largest = max(map(int, items), key=abs, default=0)
                if abs(largest) >= 2**63:
                    raise IndexError(f"{name} {validate.brief(largest)} is off the board")
                array = np.array(value, np.int64)
    if array.dtype.kind not in "iu":
        raise TypeError(validate.error_text(name, accepts, value))
    return array


def array_of(name: str, value: object, accepts: str) -> Array:
    """Take a value as an array, on the host or a card."""
    try:
        return as_array(value)
    except ValueError as error:  # a ragged list
        raise ValueError(validate.error_text(name, accepts, value)) from error


def _holds_boolean(value: object) -> bool:
    if not isinstance(value, list | tuple):
        return isinstance(value, bool) or getattr(value, "dtype", None) == np.bool_
    types = set(map(type, value))  # far quicker than a call for each item
    if all(kind is int or issubclass(kind, np.integer) for kind in types):
        return False
    return any(map(_holds_boolean, value))


def _refuse_long_range(name: str, value: object, side: int) -> None:
    """A range never repeats itself, so one that is longer than the board's side must leave it."""
    if isinstance(value, range) and value[side:]:
        outside = value[-1] if 0 <= value[0] < side else value[0]
        raise IndexError(
            f"{name} {validate.brief(outside)} is off the board: {name}s run from 0 to {side - 1}"
        )


def _refuse_off_board(board: Shape, rows: Array, columns: Array, shape: tuple[int, ...]) -> None:
    """Check those index arrays that are on the host, at the cost of their size before broadcast."""
    for array, side in ((rows, board.rows), (columns, board.columns)):
        if isinstance(array, np.ndarray) and (int(array.min()) < 0 or int(array.max()) >= side):
            first = np.unravel_index(((array < 0) | (array >= side)).argmax(), array.shape)
            index = (0,) * (len(shape) - array.ndim) + tuple(map(int, first))
            row, column = (broadcast_to(each, shape)[index] for each in (rows, columns))
            raise validate.off_board(board, row, column)


def _needs_copy(array: Array, shape: tuple[int, ...], backend: Backend) -> bool:
    """Whether the backend cannot use an index array just as it is."""
    is_on_card = not isinstance(array, np.ndarray)
    if is_on_card != backend.is_cuda:
        return True
    return not (array.dtype == np.int64 and array.shape == shape and array.flags.c_contiguous)
