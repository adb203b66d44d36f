"""A frame: kernels bring the buffers up to date, if anything has changed, and VisPy draws them."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from gpucomb import progress
from gpucomb.compute.protocols import Backend
from gpucomb.render.gl.blocks import Blocks, GlyphBatch
from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.gl.point_sprites import PointSpriteRenderer
from gpucomb.render.gl.postprocess import PostProcessor
from gpucomb.render.gl.target import Target
from gpucomb.render.view import View

_ATTRIBUTES = 8  # more than any program here has


Shown = TypeVar("Shown", bound=View)


class Scene(ABC, Generic[Shown]):
    """Draws a view of either game in a canvas. Close it before the canvas."""

    def __init__(self, canvas: Canvas, view: Shown, backend: Backend) -> None:
        canvas.set_current()
        self._canvas, self._view, self._backend = canvas, view, backend
        self._postprocessor = PostProcessor(canvas, view.theme, view.quality)
        self._postprocessor.resize(view.camera.size)
        self._blocks = Blocks(backend, view.theme, view.quality)
        self._point_sprites = PointSpriteRenderer(canvas, self._postprocessor, view.theme, view.quality)
        # What the film and the buffers were last made from.
        self._exposed: object = None
        self._written: object = None

    def draw(self, now: float) -> None:
        """Draw into the window."""
        self._canvas.set_current()
        self._draw(now)

    def draw_offscreen(self, now: float) -> None:
        self._canvas.set_current()
        self._print.resize(*self._view.camera.size)
        with self._print.framebuffer:
            self._draw(now)

    def picture(self, now: float) -> NDArray[np.uint8]:
        """Draw, and return the RGB rows from top to bottom."""
        self.draw_offscreen(now)
        with self._print.framebuffer:
            return np.asarray(self._print.framebuffer.read(alpha=False))

    def update(self, now: float) -> None:
        """The kernels' part of a frame. The canvas must be current."""
        moment = self._view.cache_key(now), None if self._view.ripples.is_idle(now) else now
        if moment != self._written:
            self._written = None
            with progress.watched_by(None):  # a watcher may itself be drawing this frame
                self._blocks.write(self._batches(now))
            self._written = moment

    def close(self) -> None:
        self._canvas.set_current()
        self._blocks.close()
        self._postprocessor.close()
        # VisPy leaves them enabled, and some drivers would read on from the deleted buffers.
        for attribute in range(_ATTRIBUTES):
            GL.glDisableVertexAttribArray(attribute)

    @abstractmethod
    def _batches(self, now: float) -> list[GlyphBatch]:
        """Bring any other buffers up to date, and give the glyphs that are drawn as blocks."""

    @abstractmethod
    def _can_use_point_sprites(self) -> bool: ...

    def _draw_geometry(self) -> None:
        self._blocks.draw(self._view.camera)

    @cached_property
    def _print(self) -> Target:
        return Target("rgba8", depth=True)

    def _draw(self, now: float) -> None:
        view = self._view
        self.update(now)
        only_ripples_move = self._exposed == view.cache_key(now) and not view.ripples.is_idle(now)
        if view.quality.uses_point_sprites and only_ripples_move and self._can_use_point_sprites():
            self._point_sprites.draw(self._blocks, view.camera)
            return
        self._exposed = view.cache_key(now)
        self._postprocessor.resize(view.camera.size)
        with self._postprocessor.scene_pass():
            self._draw_geometry()
        self._postprocessor.tonemap()
