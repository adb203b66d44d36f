"""Accepting a caller's array, on the host or a card, without moving its data."""

import math
from typing import Any

import numpy as np

from gpucomb import dlpack, memory
from gpucomb.compute.types import Array

_MAX_DIMENSIONS = 64  # NumPy's


def as_array(value: Any) -> Array:
    """Return a CuPy array as it is, and anything else as a NumPy array.

    Another library's array on a card must have come through `dlpack.borrowed`.
    """
    if isinstance(value, np.ndarray | np.generic):
        return np.asarray(value)
    if isinstance(value, list | tuple | range):
        # A range, or a list that repeats one row, can stand for far more than the memory it takes.
        memory.require_on_host(8 * math.prod(shape_of(value)), "an array of so many items")
        return _from_sequence(value)
    if dlpack.is_cupy(value):
        return value
    return np.from_dlpack(value) if hasattr(value, "__dlpack__") else np.asarray(value)


def shape_of(value: object) -> tuple[int, ...]:
    """The shape that `as_array` would give. Of nested lists, it looks only at the first items."""
    shape: list[int] = []
    while isinstance(value, list | tuple) and value and len(shape) < _MAX_DIMENSIONS:
        shape.append(len(value))
        value = value[0]
    if isinstance(value, range):  # len() fails from 2**63
        return (*shape, value.index(value[-1]) + 1 if value else 0)
    if isinstance(value, list | tuple):
        return (*shape, len(value))
    with dlpack.borrowed(value) as item:
        return (*shape, *as_array(item).shape)


def without_repeats(array: Array) -> Array:
    """A view in which each axis that a host array was broadcast along has length 1."""
    if not isinstance(array, np.ndarray) or 0 not in array.strides:
        return array
    return array[tuple(slice(None if stride else 1) for stride in array.strides)]


def broadcast_to(array: Array, shape: tuple[int, ...]) -> Array:
    """Broadcast a NumPy or a CuPy array to a shape, as a view."""
    module = np if isinstance(array, np.ndarray) else dlpack.import_cupy()
    return array if array.shape == shape else module.broadcast_to(array, shape)


def _from_sequence(value: Any) -> Array:
    """NumPy alone would make a Python integer of each item of a range."""
    if isinstance(value, range):
        if value and max(abs(value.start), abs(value.stop), abs(value.step)) < 2**31:
            return np.arange(value.start, value.stop, value.step, dtype=np.int64)
    elif value and isinstance(value[0], range):
        return np.asarray([as_array(row) for row in value])
    return np.asarray(value)
