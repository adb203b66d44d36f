"""Helpers for working on one card, which leave the caller's current card as it was."""

from typing import Any

import cupy
import numpy as np

from gpucomb.compute.types import Array
from gpucomb.errors import BackendError

CUDA_ERRORS = (cupy.cuda.runtime.CUDARuntimeError, cupy.cuda.driver.CUDADriverError)
_OUT_OF_MEMORY = 2  # in the runtime and in the driver alike


class OnDevice:
    """Makes a card current inside a `with`, and raises its errors as MemoryError or BackendError.

    Every launch enters one, so it is a class, which is quicker than a generator. And it sets a card
    only if that is a change: setting one opens a context on it, which `with cupy.cuda.Device(n)`
    would do to the previous card on the way out.

    Before it goes back to another card, it waits. CuPy orders a DLPack export after the current
    card's stream alone, so the reader of a result from this card would otherwise come too early.
    """

    def __init__(self, device: int) -> None:
        self._device = device
        self._outer = device

    def __enter__(self) -> None:
        try:
            self._outer = cupy.cuda.runtime.getDevice()
            if self._outer != self._device:
                cupy.cuda.runtime.setDevice(self._device)
        except CUDA_ERRORS as error:
            raise self._translated(error) from error

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._outer != self._device:
            try:
                cupy.cuda.get_current_stream().synchronize()
            except CUDA_ERRORS as failure:
                error = failure
            finally:
                cupy.cuda.runtime.setDevice(self._outer)
        if isinstance(error, CUDA_ERRORS):
            raise self._translated(error) from error

    def _translated(self, error: Any) -> Exception:
        if error.status == _OUT_OF_MEMORY:
            return MemoryError(f"card {self._device} ran out of memory ({error})")
        return BackendError(
            f"card {self._device} failed ({error}); "
            "check it with nvidia-smi, or use the cpu backend"
        )


def copy_into(target: Array, source: Array) -> None:
    """Copy an array from the host or the current card into one there. It waits.

    Host memory that is pinned, as a PyTorch tensor's may be, is read only when the card gets to it.
    """
    # As bytes, because cupy.copyto takes no structured dtype.
    target_bytes = target.view("u1")
    source_bytes = source.view("u1")
    if isinstance(source, np.ndarray):
        target_bytes.set(source_bytes)
    else:
        cupy.copyto(target_bytes, source_bytes)
    cupy.cuda.get_current_stream().synchronize()
