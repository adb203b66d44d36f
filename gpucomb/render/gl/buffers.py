"""The vertex buffers and textures that a backend writes, as arrays of its own kind."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from numpy.typing import DTypeLike

from gpucomb.compute.protocols import Backend
from gpucomb.compute.types import Array
from gpucomb.interop import SharedBuffer, SharedTexture
from gpucomb.interop.buffer import map_together


def buffer_for(backend: Backend, dtype: DTypeLike, divisor: int | None = None) -> SharedBuffer:
    """Create a buffer that this backend's kernels can write. Every map must rewrite all of it."""
    with backend.device_context():
        return SharedBuffer(1, dtype, divisor, discard=True, on_host=not backend.is_cuda)


def texture_for(backend: Backend, dtype: DTypeLike, **options: Any) -> SharedTexture:
    """Create a 2-D texture that this backend's kernels can write. Every map must rewrite it all.

    The options are those of SharedTexture.
    """
    with backend.device_context():
        return SharedTexture((1, 1), dtype, discard=True, on_host=not backend.is_cuda, **options)


class BufferWrite(NamedTuple):
    """What a frame has to write to one buffer or texture."""

    buffer: SharedBuffer | SharedTexture
    size: Any  # a buffer's number of elements, or a texture's (height, width)
    launch: Callable[[Array], None]  # runs the kernels that fill the mapped array
    finish: Callable[[], None] | None = None  # OpenGL work that needs the buffer unmapped again


def write_buffers(writes: Sequence[BufferWrite]) -> None:
    """Do all of a frame's writes, in one map.

    Each map makes CUDA wait for OpenGL, and each unmap makes OpenGL wait for CUDA.
    """
    for write in writes:
        write.buffer.resize(write.size)
    with map_together([_buffer_of(write.buffer) for write in writes]) as arrays:
        for write, array in zip(writes, arrays, strict=True):
            write.launch(array)
    for write in writes:
        if write.finish:
            write.finish()


def _buffer_of(shared: SharedBuffer | SharedTexture) -> SharedBuffer:
    return shared.staging_buffer if isinstance(shared, SharedTexture) else shared
