"""The adapter that lets VisPy draw in an OpenGL context made by Qt or by EGL."""

from collections.abc import Callable
from typing import Any

from OpenGL import GL
from OpenGL.GL.ARB import draw_instanced, instanced_arrays
from vispy import gloo

from gpucomb.errors import GraphicsError


class Canvas(gloo.context.FakeCanvas):  # type: ignore[misc]
    """A VisPy canvas over an existing OpenGL context.

    `make_current` makes the context current. `release` lets it go, so that another thread may take
    it.
    """

    def __init__(self, make_current: Callable[[], object], release: Callable[[], object]) -> None:
        gloo.gl.use_gl("gl+")  # instancing needs desktop OpenGL
        self._make_current = make_current
        self._release = release
        make_current()
        self.renderer = GL.glGetString(GL.GL_RENDERER).decode()
        self.version = GL.glGetString(GL.GL_VERSION).decode()
        self._require_instancing()
        super().__init__()

    def set_current(self) -> None:
        """Make this the current context, both for OpenGL and for VisPy."""
        self._make_current()
        gloo.context.set_current_canvas(self)

    def release(self) -> None:
        """Undo `set_current`, once the commands that VisPy has queued have run."""
        self.context.flush_commands()
        gloo.context.forget_canvas(self)
        self._release()

    def gl_handle(self, gloo_object: Any) -> int:
        """Return OpenGL's name for a VisPy object.

        This runs the commands that VisPy has queued, so raw OpenGL calls may follow it.
        """
        self.context.glir.associate(gloo_object.glir)
        self.context.flush_commands()
        return int(self.context.shared.parser.get_object(gloo_object.id).handle)

    def close(self) -> None:
        """Make VisPy forget this canvas. The context is left to its owner."""
        gloo.context.forget_canvas(self)

    def _require_instancing(self) -> None:
        """Before OpenGL 3.3, point VisPy at the instancing extensions, or raise GraphicsError."""
        major_and_minor = self.version.split()[0].split(".")[:2]
        if major_and_minor >= ["3", "3"]:
            return
        # macOS stops at 2.1, but has the extensions.
        if not (instanced_arrays.glInitInstancedArraysARB() and GL.glBlitFramebuffer):
            raise GraphicsError(
                f"OpenGL {self.version} ({self.renderer}) is too old: it has no instancing"
            )
        gloo.gl.glVertexAttribDivisor = instanced_arrays.glVertexAttribDivisorARB
        gloo.gl.glDrawArraysInstanced = draw_instanced.glDrawArraysInstancedARB
        gloo.gl.glDrawElementsInstanced = draw_instanced.glDrawElementsInstancedARB
