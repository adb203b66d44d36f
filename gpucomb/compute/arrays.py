"""Accepting a caller's array, on the host or a card, without moving its data."""

from typing import Any

import numpy as np

from gpucomb.compute.types import Array
from gpucomb.system import dlpack, memory


def as_array(value: Any) -> Array:
    """Return a CuPy array as it is, and anything else as a NumPy array.

    Another library's array on a card must have come through `dlpack.borrowed`.
    """
    if isinstance(value, np.ndarray | np.generic | list | tuple):
        return np.asarray(value)
    if isinstance(value, range):  # NumPy would make a Python integer of each item
        memory.require_on_host(8 * len(value), "an array of so many items")
        return np.arange(value.start, value.stop, value.step)
    if dlpack.is_cupy(value):
        return value
    return np.from_dlpack(value) if hasattr(value, "__dlpack__") else np.asarray(value)


def broadcast_to(array: Array, shape: tuple[int, ...]) -> Array:
    """Broadcast a NumPy or a CuPy array to a shape, as a view."""
    module = np if isinstance(array, np.ndarray) else dlpack.import_cupy()
    return array if array.shape == shape else module.broadcast_to(array, shape)
