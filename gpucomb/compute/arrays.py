"""Accepting a caller's array, on the host or a card, without moving its data."""

from typing import Any

import numpy as np

from gpucomb.compute.types import Array
from gpucomb.errors import BackendError

# DLPack's codes for memory on a CUDA card: plain, and managed.
_DLPACK_CUDA = (2, 13)


def as_array(value: Any) -> Array:
    """Return a NumPy array if the data is on the host, and a CuPy array if it is on a card."""
    if isinstance(value, np.ndarray | np.generic):
        return np.asarray(value)
    if hasattr(value, "__dlpack_device__"):
        kind, device = value.__dlpack_device__()
        if kind not in _DLPACK_CUDA:
            return np.from_dlpack(value)
        cupy = _import_cupy()
        if isinstance(value, cupy.ndarray):
            return value
        with cupy.cuda.Device(device):
            return cupy.from_dlpack(value)
    if hasattr(value, "__cuda_array_interface__"):
        return _import_cupy().asarray(value)
    return np.asarray(value)


def broadcast_to(array: Array, shape: tuple[int, ...]) -> Array:
    """Broadcast a NumPy or a CuPy array to a shape, as a view."""
    module = np if isinstance(array, np.ndarray) else _import_cupy()
    return array if array.shape == shape else module.broadcast_to(array, shape)


def _import_cupy() -> Any:
    try:
        import cupy
    except ImportError as error:
        raise BackendError(
            "an array on a card can only be read with CuPy; "
            "install gpucomb's cuda13 or cuda12 extra, or pass a NumPy array"
        ) from error
    return cupy
