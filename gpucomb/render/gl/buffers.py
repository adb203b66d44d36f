"""The vertex buffer that a backend writes: shared with CUDA, or filled from a NumPy array."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from vispy import gloo

from gpucomb.compute.protocols import Backend
from gpucomb.interop import SharedBuffer


class HostBuffer(gloo.VertexBuffer):  # type: ignore[misc]
    """The NumPy backend's twin of SharedBuffer, which uploads its array after each map.

    Unlike a SharedBuffer, it must be bound to a program again after a resize.
    """

    def __init__(self, size: int, dtype: DTypeLike, divisor: int | None) -> None:
        self._array = np.zeros(size, dtype)
        super().__init__(self._array, divisor=divisor)

    @contextmanager
    def map(self) -> Iterator[NDArray[Any]]:
        """Lend the array for writing inside a `with`, and then upload it."""
        yield self._array
        self.set_subdata(self._array)

    def resize(self, size: int) -> None:
        """Change how many elements it holds. If that does change, the contents are lost."""
        if size != len(self._array):
            self._array = np.empty((size, *self._array.shape[1:]), self._array.dtype)
            self.resize_bytes(self._array.nbytes)

    def close(self) -> None:
        """Delete the OpenGL buffer."""
        self.delete()

    def __getitem__(self, field: str) -> Any:
        view = super().__getitem__(field)
        view.divisor = self.divisor  # VisPy's views forget it
        return view


def buffer_for(
    backend: Backend, dtype: DTypeLike, divisor: int | None = None
) -> HostBuffer | SharedBuffer:
    """Create a buffer that this backend's kernels can write. Every map must rewrite all of it."""
    if not backend.is_cuda:
        return HostBuffer(1, dtype, divisor)
    with backend.device_context():
        return SharedBuffer(1, dtype, divisor, discard=True)
