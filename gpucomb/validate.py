"""Checks of the arguments that many functions take.

Each returns the value in its plain Python type. It raises TypeError for a value of the wrong type
and ValueError for one out of range, and the message names the argument and what it accepts.
"""

import math
import os
import reprlib
import secrets
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gpucomb.grid import GRIDS, Cell, Shape


def is_integer(value: object) -> bool:
    """Whether a value is a Python or NumPy integer, and not a bool or a time, which pass as one."""
    if type(value) is int:  # every click asks, and the tests below are slow
        return True
    return isinstance(value, int | np.integer) and not isinstance(value, bool | np.timedelta64)


def integer(name: str, value: Any, accepts: str, least: int, most: float = math.inf) -> int:
    """Check an integer against its limits. `accepts` puts those in words."""
    if not is_integer(value):
        raise TypeError(error_text(name, accepts, value))
    if not least <= int(value) <= most:
        raise ValueError(error_text(name, accepts, int(value)))
    return int(value)


def choice(name: str, value: object, choices: Sequence[str]) -> str:
    """Check that a value is one of some strings."""
    if isinstance(value, str) and value in choices:
        return str(value)
    accepts = ", ".join(map(repr, choices[:-1])) + f" or {choices[-1]!r}"
    error = ValueError if isinstance(value, str) else TypeError
    raise error(error_text(name, accepts, value))


def boolean(name: str, value: object) -> bool:
    """Check that a value is True or False."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(error_text(name, "True or False", value))
    return bool(value)


def instance(name: str, value: object, kind: type) -> None:
    """Check that a value is of a class."""
    if not isinstance(value, kind):
        raise TypeError(error_text(name, f"a {kind.__name__}", value))


def seconds(name: str, value: Any) -> float:
    """Check a finite time that is not negative."""
    accepts = "a finite number of seconds, 0 or more"
    if not (is_integer(value) or isinstance(value, float | np.floating)):
        raise TypeError(error_text(name, accepts, value))
    if not 0 <= value <= sys.float_info.max:
        raise ValueError(error_text(name, accepts, value))
    return float(value)


def seed(value: object) -> int:
    """Check a seed or, given None, draw one."""
    if value is None:
        return secrets.randbits(64)
    return integer("seed", value, "an integer from 0 to 2**64 - 1, or None", 0, 2**64 - 1)


def path(value: object) -> Path:
    """Check the name of a file."""
    if not isinstance(value, str | os.PathLike):
        raise TypeError(error_text("path", "a string or a path", value))
    return Path(os.fsdecode(value))


def require_png(picture: Path) -> None:
    """Check the name of a picture that is to be written."""
    if picture.suffix.lower() != ".png":
        raise ValueError(f"a picture's name must end in .png, and {str(picture)!r} does not")


def shape(grid: object, rows: object, columns: object) -> Shape:
    """Check a board's grid and size."""
    return Shape(
        choice("grid", grid, GRIDS),
        integer("rows", rows, "an integer of 1 or more", 1),
        integer("columns", columns, "an integer of 1 or more", 1),
    )


def cell(board: Shape, row: Any, column: Any, accepts: str = "an integer") -> Cell:
    """Check a cell. One that is off the board raises IndexError."""
    if not is_integer(row):
        raise TypeError(error_text("row", accepts, row))
    if not is_integer(column):
        raise TypeError(error_text("column", accepts, column))
    checked = int(row), int(column)
    if checked not in board:
        raise off_board(board, row, column)
    return checked


def slice_to_range(name: str, value: object, size: int) -> range:
    """Check a slice of `size` rows or columns, and return those that it picks."""
    if not isinstance(value, slice):
        raise TypeError(error_text(name, "a slice, such as slice(0, 10)", value))
    if not all(part is None or is_integer(part) for part in (value.start, value.stop, value.step)):
        raise TypeError(error_text(name, "a slice of integers", value))
    if value.step == 0:
        raise ValueError(error_text(name, "a slice whose step is not 0", value))
    picked = range(size)[value]
    if len(picked) <= 1:  # its step is never taken, and may be too large for a kernel
        return range(picked.start, picked.start + len(picked))
    return picked


def off_board(board: Shape, row: Any, column: Any) -> IndexError:
    """The error for a cell that is off the board."""
    return IndexError(
        f"cell ({row}, {column}) is off the board: "
        f"rows run from 0 to {board.rows - 1} and columns from 0 to {board.columns - 1}"
    )


def error_text(name: str, accepts: str, value: Any) -> str:
    """The message for an argument that is not what it must be."""
    if getattr(value, "ndim", 0):  # printing a device array would copy it to the host
        return f"{name} must be {accepts}, not an array of {value.dtype}"
    return f"{name} must be {accepts}, not {reprlib.repr(value)}"
