"""What interop needs of OpenGL, which VisPy keeps behind a queue of commands."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL, platform
from vispy import gloo


class GlContext:
    """The VisPy canvas that is current at the first `make_current`, and its OpenGL context.

    The other methods need it to be current.
    """

    def __init__(self) -> None:
        self.canvas: Any = None
        self._handle: object = None

    def make_current(self) -> None:
        """Make the context current, or raise RuntimeError if its canvas is not open."""
        canvas = self.canvas or gloo.get_current_canvas()
        if not self._is_own(platform.GetCurrentContext()):
            with suppress(AttributeError, AssertionError):  # no canvas, or a closed one
                canvas.set_current()
        handle = platform.GetCurrentContext()
        if canvas is None or not self._is_own(handle):
            raise RuntimeError("a SharedBuffer needs its VisPy canvas to be open and current")
        self.canvas = canvas
        self._handle = handle

    def flush(self, buffer: Any) -> None:
        """Run the commands that VisPy has queued, such as those that create and size a buffer."""
        self.canvas.context.glir.associate(buffer.glir)
        self.canvas.context.flush_commands()

    def name_of(self, buffer: Any) -> int:
        """Return OpenGL's name for a buffer that has been flushed. It is not VisPy's `id`."""
        return int(self.canvas.context.shared.parser.get_object(buffer.id).handle)

    def upload(self, buffer: Any, contents: NDArray[np.uint8]) -> None:
        """Copy bytes from the host to the start of a buffer, at once."""
        gloo.buffer.Buffer.set_subdata(buffer, contents)
        self.flush(buffer)

    def download(self, buffer: Any) -> NDArray[np.uint8]:
        """Copy all of a buffer's bytes to the host. VisPy has no command for that."""
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self.name_of(buffer))
        return np.asarray(GL.glGetBufferSubData(GL.GL_ARRAY_BUFFER, 0, buffer.nbytes), np.uint8)

    def _is_own(self, handle: object) -> bool:
        """Whether a handle is this context's. Until it has one, any context will do."""
        if not handle:
            return False
        return not self._handle or handle == self._handle
