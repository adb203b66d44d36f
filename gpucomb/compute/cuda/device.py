"""Helpers for working on one card, which leave the caller's current card as it was."""

from collections.abc import Iterator
from contextlib import contextmanager

import cupy
import numpy as np

from gpucomb.compute.types import Array
from gpucomb.errors import BackendError

CUDA_ERRORS = (cupy.cuda.runtime.CUDARuntimeError, cupy.cuda.driver.CUDADriverError)
_OUT_OF_MEMORY = 2  # in the runtime and in the driver alike


@contextmanager
def on_device(device: int) -> Iterator[None]:
    """Make a card current inside a `with`, and raise its errors as MemoryError or BackendError."""
    try:
        with cupy.cuda.Device(device):
            yield
    except CUDA_ERRORS as error:
        if error.status == _OUT_OF_MEMORY:
            raise MemoryError(f"card {device} ran out of memory ({error})") from error
        raise BackendError(
            f"card {device} failed ({error}); check it with nvidia-smi, or use the cpu backend"
        ) from error


def copy_into(target: Array, source: Array) -> None:
    """Copy an array from the host or a card into one on the current card."""
    # As bytes, because cupy.copyto takes no structured dtype.
    target_bytes = target.view("u1")
    source_bytes = source.view("u1")
    if isinstance(source, np.ndarray):
        target_bytes.set(source_bytes)
    else:
        cupy.copyto(target_bytes, source_bytes)
