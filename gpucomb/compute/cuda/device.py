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

    Every launch enters an OnDevice, so this is a class, which is quicker than a generator.

    The card is set only if it is not current already, because setting a card opens a context on it.
    `with cupy.cuda.Device(n)` would open one on the previous card, on the way out.

    Going back to another card waits for this one. CuPy orders a DLPack export only after the
    current card's stream, so a result from this card could otherwise be read too early.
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
    """Copy an array from the host or the current card into an array on the current card.

    Waits for the card. Pinned host memory, such as a PyTorch tensor's, would otherwise be read
    after the call had returned.
    """
    # As bytes, because cupy.copyto takes no structured dtype.
    target_bytes = target.view("u1")
    source_bytes = source.view("u1")
    if isinstance(source, np.ndarray):
        target_bytes.set(source_bytes)
    else:
        cupy.copyto(target_bytes, source_bytes)
    cupy.cuda.get_current_stream().synchronize()
