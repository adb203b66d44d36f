"""Drawing one frame: kernels rewrite the buffers, if anything has changed, and VisPy draws them."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from gpucomb.compute.protocols import Backend
from gpucomb.render.gl.blocks import Blocks
from gpucomb.render.gl.buffers import BufferWrite, write_buffers
from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.gl.postprocess import PostProcessor
from gpucomb.render.gl.target import Target
from gpucomb.render.view import View
from gpucomb.system import progress

_MAX_ATTRIBUTES = 8  # more than any program here has

ViewT = TypeVar("ViewT", bound=View)


class Scene(ABC, Generic[ViewT]):
    """Draws a view of either game in a canvas. Close the scene before the canvas.

    Every `now` is a time in seconds, on the clock that started the view's animations. A given
    `postprocessor` must match the view's theme and quality, and the caller closes it.
    """

    def __init__(
        self,
        canvas: Canvas,
        view: ViewT,
        backend: Backend,
        postprocessor: PostProcessor | None = None,
    ) -> None:
        canvas.set_current()
        self._canvas = canvas
        self._view = view
        self._backend = backend
        self._owns_postprocessor = postprocessor is None
        self._postprocessor = postprocessor or PostProcessor(canvas, view.theme, view.quality)
        self._postprocessor.resize(view.camera.size)
        self._blocks = Blocks(backend, view.theme, view.quality)
        self._buffers_key: object = None  # the cache key of what the vertex buffers hold

    def show(self, view: ViewT) -> None:
        """Go on with another view, which has the same theme, quality, backend and grid."""
        self._postprocessor.resize(view.camera.size)
        self._view = view
        self._buffers_key = None

    def draw(self, now: float) -> None:
        """Draw a frame into the window."""
        self._canvas.set_current()
        self.update(now)
        self._draw(now)

    def draw_offscreen(self, now: float) -> None:
        """Draw a frame into a texture, and do not read it back."""
        self._canvas.set_current()
        self._offscreen.resize(*self._view.camera.size)
        with self._offscreen.framebuffer:
            self.update(now)
            self._draw(now)

    def picture(self, now: float) -> NDArray[np.uint8]:
        """Draw a frame offscreen, and return its RGB rows from top to bottom."""
        self.draw_offscreen(now)
        with self._offscreen.framebuffer:
            return np.asarray(self._offscreen.framebuffer.read(alpha=False))

    def update(self, now: float) -> None:
        """Run a frame's kernels, unless the buffers are up to date. Nothing is drawn.

        The canvas must be current.
        """
        ripple_time = None if self._view.ripples.is_idle(now) else now
        key = self._view.cache_key(now), ripple_time
        if key == self._buffers_key:
            return
        self._buffers_key = None  # in case the write fails midway
        with progress.watched_by(None):  # a watcher may itself be drawing this frame
            write_buffers(self._plan_writes(now))
        self._buffers_key = key

    def close(self) -> None:
        """Release the buffers, while the canvas still exists."""
        self._canvas.set_current()
        self._blocks.close()
        if self._owns_postprocessor:
            self._postprocessor.close()
        # VisPy leaves attributes enabled, and some drivers would read on from the deleted buffers.
        for attribute in range(_MAX_ATTRIBUTES):
            GL.glDisableVertexAttribArray(attribute)

    @abstractmethod
    def _plan_writes(self, now: float) -> list[BufferWrite]:
        """Upload the kernels' inputs, and return a write for each buffer that the frame needs."""

    def _draw_geometry(self) -> None:
        """Issue the draw calls of the scene pass."""
        self._blocks.draw(self._view.camera)

    @cached_property
    def _offscreen(self) -> Target:
        return Target("rgba8", depth=True)

    def _draw(self, now: float) -> None:
        """Draw the buffers, which are up to date, into the current framebuffer."""
        self._postprocessor.resize(self._view.camera.size)
        with self._postprocessor.scene_pass():
            self._draw_geometry()
        self._postprocessor.tonemap()
