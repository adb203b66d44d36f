"""What interop needs of OpenGL, which VisPy keeps behind a queue of commands."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL, platform
from vispy import gloo

# OpenGL's names for the type of a texel's channels, and for their number.
TEXEL_TYPES: dict[np.dtype[Any], int] = {
    np.dtype(np.float32): GL.GL_FLOAT,
    np.dtype(np.uint8): GL.GL_UNSIGNED_BYTE,
    np.dtype(np.uint16): GL.GL_UNSIGNED_SHORT,
}
_TEXEL_FORMATS = {1: GL.GL_RED, 2: GL.GL_RG, 3: GL.GL_RGB, 4: GL.GL_RGBA}
_DEFAULT_ALIGNMENT = 4  # of a texture's rows, in bytes. VisPy counts on finding it so.


@contextmanager
def keeping_canvas() -> Iterator[None]:
    """Make the caller's canvas current again after a `with`. The caller may be drawing in it."""
    outer = gloo.get_current_canvas()
    try:
        yield
    finally:
        if outer is not gloo.get_current_canvas() and hasattr(outer, "set_current"):
            outer.set_current()


def require_room_for(sides: tuple[int, ...]) -> None:
    """Raise ValueError if a texture is larger than the current context allows."""
    name = GL.GL_MAX_TEXTURE_SIZE if len(sides) == 2 else GL.GL_MAX_3D_TEXTURE_SIZE
    if max(sides) > (limit := int(GL.glGetIntegerv(name))):
        raise ValueError(f"a texture of {sides} is too large: OpenGL allows {limit} a side here")


class GlContext:
    """A VisPy canvas and its OpenGL context.

    The first `make_current` adopts whichever canvas is current. Every other method needs the
    context to be current.
    """

    def __init__(self) -> None:
        self.canvas: Any = None
        self._handle: object = None

    def make_current(self) -> None:
        """Make the context current, or raise RuntimeError if its canvas is not open."""
        canvas = self.canvas or gloo.get_current_canvas()
        handle = platform.GetCurrentContext()
        if not self._is_own(handle):
            with suppress(AttributeError, AssertionError):  # no canvas, or a closed one
                canvas.set_current()
            handle = platform.GetCurrentContext()
        if canvas is None or not self._is_own(handle):
            raise RuntimeError("sharing with CUDA needs its VisPy canvas to be open and current")
        self.canvas = canvas
        self._handle = handle

    def flush(self, buffer: Any) -> None:
        """Run the commands that VisPy has queued, such as those that create and size a buffer."""
        self.canvas.context.glir.associate(buffer.glir)
        self.canvas.context.flush_commands()

    def name_of(self, buffer: Any) -> int:
        """Return OpenGL's name for a buffer or texture, once flushed. It is not VisPy's `id`."""
        return int(self.canvas.context.shared.parser.get_object(buffer.id).handle)

    def upload(self, buffer: Any, contents: NDArray[np.uint8]) -> None:
        """Copy bytes from the host to the start of a buffer, at once."""
        gloo.buffer.Buffer.set_subdata(buffer, contents)
        self.flush(buffer)

    def download(self, buffer: Any) -> NDArray[np.uint8]:
        """Copy all of a buffer's bytes to the host. VisPy has no command for that."""
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self.name_of(buffer))
        return np.asarray(GL.glGetBufferSubData(GL.GL_ARRAY_BUFFER, 0, buffer.nbytes), np.uint8)

    def download_texture(self, texture: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
        """Copy a texture's first channel to the host."""
        texels = np.empty(texture.shape[:-1], dtype)
        target = GL.GL_TEXTURE_2D if texels.ndim == 2 else GL.GL_TEXTURE_3D
        self.flush(texture)
        GL.glBindTexture(target, self.name_of(texture))
        GL.glPixelStorei(GL.GL_PACK_ALIGNMENT, 1)
        GL.glGetTexImage(target, 0, GL.GL_RED, TEXEL_TYPES[dtype], texels)
        GL.glPixelStorei(GL.GL_PACK_ALIGNMENT, _DEFAULT_ALIGNMENT)
        return texels

    def copy_to_buffer(self, source: Any, destination: Any) -> None:
        """Fill a buffer from the start of another, on the card."""
        self.flush(destination)
        GL.glBindBuffer(GL.GL_COPY_READ_BUFFER, self.name_of(source))
        GL.glBindBuffer(GL.GL_COPY_WRITE_BUFFER, self.name_of(destination))
        GL.glCopyBufferSubData(
            GL.GL_COPY_READ_BUFFER, GL.GL_COPY_WRITE_BUFFER, 0, 0, destination.nbytes
        )
        # A buffer that is still bound would keep its memory after it is deleted.
        GL.glBindBuffer(GL.GL_COPY_READ_BUFFER, 0)
        GL.glBindBuffer(GL.GL_COPY_WRITE_BUFFER, 0)

    def copy_to_texture(self, buffer: Any, texture: Any, dtype: np.dtype[Any]) -> None:
        """Fill a texture from the start of a buffer. As a pixel buffer, it stays on the card."""
        *sides, channels = texture.shape
        if len(sides) == 2:
            target, copy = GL.GL_TEXTURE_2D, GL.glTexSubImage2D
        else:
            target, copy = GL.GL_TEXTURE_3D, GL.glTexSubImage3D
        origin = [0] * len(sides)
        self.flush(texture)
        GL.glBindTexture(target, self.name_of(texture))
        GL.glBindBuffer(GL.GL_PIXEL_UNPACK_BUFFER, self.name_of(buffer))
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)  # an array's rows are not padded
        try:
            copy(
                target, 0, *origin, *sides[::-1], _TEXEL_FORMATS[channels], TEXEL_TYPES[dtype], None
            )
        finally:
            GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, _DEFAULT_ALIGNMENT)
            GL.glBindBuffer(GL.GL_PIXEL_UNPACK_BUFFER, 0)

    def _is_own(self, handle: object) -> bool:
        """Return whether a handle is this context's. Before one is adopted, any context counts."""
        if not handle:
            return False
        return not self._handle or handle == self._handle
