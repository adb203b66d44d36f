"""A frame of Beams: its layers of glyphs, through the same block kernel and film as the mines."""

import numpy as np

from gpucomb.compute.draw_types import STYLE
from gpucomb.compute.protocols import Backend
from gpucomb.render.beams import glyphs
from gpucomb.render.beams.view import BeamsView
from gpucomb.render.gl.blocks import GlyphBatch
from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.gl.scene import Scene


class BeamsScene(Scene[BeamsView]):
    def __init__(self, canvas: Canvas, view: BeamsView, backend: Backend) -> None:
        super().__init__(canvas, view, backend)
        tables = glyphs.styles(view.theme), view.theme.styles()
        self._styles = [backend.asarray(table, STYLE) for table in tables]

    def _batches(self, now: float) -> list[GlyphBatch]:
        return [
            GlyphBatch(
                self._backend.asarray(glyphs, np.uint8), self._styles[is_lettering], sheet, ripples
            )
            for glyphs, is_lettering, sheet, ripples in self._view.layers(now)
        ]

    def _can_use_point_sprites(self) -> bool:
        return False  # a sketch's points are square, and these blocks are not
