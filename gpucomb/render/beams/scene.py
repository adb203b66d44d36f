"""Drawing a frame of Beams, with the same block kernel and post-processing as Minesweeper."""

import numpy as np

from gpucomb.compute.draw_types import STYLE, Ripples
from gpucomb.compute.protocols import Backend
from gpucomb.render.beams import glyphs
from gpucomb.render.beams.view import BeamsView, Layer
from gpucomb.render.gl.blocks import GlyphBatch
from gpucomb.render.gl.buffers import BufferWrite
from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.gl.postprocess import PostProcessor
from gpucomb.render.gl.scene import Scene


class BeamsScene(Scene[BeamsView]):
    """Draws each of a view's layers as one batch of blocks."""

    def __init__(
        self,
        canvas: Canvas,
        view: BeamsView,
        backend: Backend,
        postprocessor: PostProcessor | None = None,
    ) -> None:
        super().__init__(canvas, view, backend, postprocessor)
        self._puzzle_styles = backend.asarray(glyphs.styles(view.theme), STYLE)
        self._lettering_styles = backend.asarray(glyphs.lettering_styles(view.theme), STYLE)
        # The layers on the backend's side, which are kept while only ripples move.
        self._batches: list[GlyphBatch] = []
        self._batches_key: object = None

    def show(self, view: BeamsView) -> None:
        super().show(view)
        self._batches_key = None

    def _plan_writes(self, now: float) -> list[BufferWrite]:
        key = self._view.cache_key(now)
        if key != self._batches_key:
            self._batches = [self._batch(layer) for layer in self._view.layers(now)]
            self._batches_key = key
        board, *over_board = self._batches
        rippling_board = board._replace(ripples=self._view.board_ripples(now))
        return [self._blocks.plan_write([rippling_board, *over_board])]

    def _batch(self, layer: Layer) -> GlyphBatch:
        layer_glyphs = self._backend.asarray(layer.glyphs, np.uint8)
        styles = self._lettering_styles if layer.is_lettering else self._puzzle_styles
        return GlyphBatch(layer_glyphs, styles, layer.grid, Ripples())
