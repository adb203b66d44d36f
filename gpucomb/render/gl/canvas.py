"""An OpenGL context that someone else made, as a canvas that VisPy draws in."""

from collections.abc import Callable
from typing import Any

from OpenGL import GL
from OpenGL.GL.ARB import draw_instanced, instanced_arrays
from vispy import gloo

from gpucomb.errors import GraphicsError


class Canvas(gloo.context.FakeCanvas):  # type: ignore[misc]
    def __init__(self, make_current: Callable[[], object]) -> None:
        gloo.gl.use_gl("gl+")
        self._make_current = make_current
        make_current()
        self.renderer = GL.glGetString(GL.GL_RENDERER).decode()
        self.version = GL.glGetString(GL.GL_VERSION).decode()
        self._require_features()
        super().__init__()

    def set_current(self) -> None:
        self._make_current()
        gloo.context.set_current_canvas(self)

    def gl_handle(self, thing: Any) -> int:
        """OpenGL's name for a VisPy object. Queued commands are run, so raw calls may follow."""
        self.context.glir.associate(thing.glir)
        self.context.flush_commands()
        return int(self.context.shared.parser.get_object(thing.id).handle)

    def close(self) -> None:
        gloo.context.forget_canvas(self)

    def _require_features(self) -> None:
        version = self.version.split()[0].split(".")[:2]
        if version < ["3", "3"]:  # macOS stops at 2.1, and has instancing as extensions
            if not (instanced_arrays.glInitInstancedArraysARB() and GL.glBlitFramebuffer):
                raise GraphicsError(
                    f"OpenGL {self.version} ({self.renderer}) is too old: it has no instancing"
                )
            gloo.gl.glVertexAttribDivisor = instanced_arrays.glVertexAttribDivisorARB
            gloo.gl.glDrawArraysInstanced = draw_instanced.glDrawArraysInstancedARB
            gloo.gl.glDrawElementsInstanced = draw_instanced.glDrawElementsInstancedARB
