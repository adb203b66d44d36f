"""Drawing a frame of Beams, with the same block kernel and post-processing as Minesweeper."""

import numpy as np

from gpucomb.compute.draw_types import STYLE
from gpucomb.compute.protocols import Backend
from gpucomb.render.beams import glyphs
from gpucomb.render.beams.view import BeamsView
from gpucomb.render.gl.blocks import GlyphBatch
from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.gl.scene import Scene


class BeamsScene(Scene[BeamsView]):
    """Draws each of a view's layers as one batch of blocks."""

    def __init__(self, canvas: Canvas, view: BeamsView, backend: Backend) -> None:
        super().__init__(canvas, view, backend)
        self._puzzle_styles = backend.asarray(glyphs.styles(view.theme), STYLE)
        self._lettering_styles = backend.asarray(view.theme.styles(), STYLE)

    def _batches(self, now: float) -> list[GlyphBatch]:
        batches = []
        for layer in self._view.layers(now):
            layer_glyphs = self._backend.asarray(layer.glyphs, np.uint8)
            styles = self._lettering_styles if layer.is_lettering else self._puzzle_styles
            batches.append(GlyphBatch(layer_glyphs, styles, layer.grid, layer.ripples))
        return batches

    def _can_use_point_sprites(self) -> bool:
        return False  # point sprites are square, and these blocks are not
