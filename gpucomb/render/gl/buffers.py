"""The vertex buffers that a backend writes: shared with CUDA, or filled from a NumPy array."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray
from vispy import gloo

from gpucomb.compute.protocols import Backend
from gpucomb.compute.types import Array
from gpucomb.interop.buffer import SharedBuffer, map_together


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


class BufferWrite(NamedTuple):
    """What a frame has to write to one buffer."""

    buffer: HostBuffer | SharedBuffer
    size: int  # in elements
    launch: Callable[[Array], None]  # runs the kernels that fill the mapped array
    finish: Callable[[], None] | None = None  # OpenGL work that needs the buffer unmapped again


def write_buffers(writes: Sequence[BufferWrite]) -> None:
    """Do all of a frame's writes, in one map.

    Each map makes CUDA wait for OpenGL, and each unmap makes OpenGL wait for CUDA.
    """
    for write in writes:
        write.buffer.resize(write.size)
    with _mapped([write.buffer for write in writes]) as arrays:
        for write, array in zip(writes, arrays, strict=True):
            write.launch(array)
    for write in writes:
        if write.finish:
            write.finish()


@contextmanager
def _mapped(buffers: Sequence[HostBuffer | SharedBuffer]) -> Iterator[list[Array]]:
    """Map some buffers of one backend, and yield an array for each."""
    if isinstance(buffers[0], SharedBuffer):
        with map_together(buffers) as arrays:
            yield arrays
    else:
        with ExitStack() as stack:
            yield [stack.enter_context(buffer.map()) for buffer in buffers]
