"""Drawing a frame of Minesweeper, at whichever level of detail its view calls for."""

from dataclasses import replace

import numpy as np

from gpucomb.compute.draw_types import STYLE, Ripples
from gpucomb.compute.types import Array
from gpucomb.glyphs import CURSOR
from gpucomb.render.gl.blocks import GlyphBatch
from gpucomb.render.gl.buffers import BufferWrite
from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.gl.scene import Scene
from gpucomb.render.mines.overview import Minimap, Overview
from gpucomb.render.mines.sprites import Sprites
from gpucomb.render.mines.view import Detail, MinesView, Overlay

_CURSOR_LIFT = 0.1  # in blocks, so that the cursor shows over a symbol's own raised blocks


class MinesScene(Scene[MinesView]):
    """Draws the board as blocks, sprites or an overview, with the cursor, counter and minimap."""

    def __init__(self, canvas: Canvas, view: MinesView) -> None:
        backend = view.cells.backend
        super().__init__(canvas, view, backend)
        self._sprites = Sprites(backend, view.theme, view.quality)
        self._overview = Overview(view)
        self._minimap = Minimap(view)
        self._styles = backend.asarray(view.theme.styles(), STYLE)
        self._backed_styles = backend.asarray(view.theme.styles(backed=True), STYLE)
        self._cursor_glyph = backend.asarray(np.array([CURSOR]), np.uint8)
        # The glyphs of the cells in view and of the lettering, which are kept until they change.
        self._glyphs: Array = None
        self._glyphs_key: object = None
        self._lettering: Array = None
        self._lettering_key: object = None

    def close(self) -> None:
        """Release the buffers of every level of detail, while the canvas still exists."""
        self._canvas.set_current()
        self._sprites.close()
        self._overview.close()
        self._minimap.close()
        super().close()

    @property
    def _detail(self) -> Detail | None:
        """The level of detail to draw, or None while a pause hides the board."""
        return None if self._view.paused else self._view.detail

    def _plan_writes(self, now: float) -> list[BufferWrite]:
        view = self._view
        detail = self._detail
        writes = []
        batches = []
        if detail is Detail.OVERVIEW:
            writes.append(self._overview.plan_write(now))
        elif detail is not None:
            rows, columns = view.camera.cells_in_view()
            glyphs = self._cell_glyphs(rows, columns)
            grid, ripples = view.glyph_grid(rows, columns, now)
            if detail is Detail.SPRITES:
                writes.append(self._sprites.plan_write(glyphs, grid, ripples))
            else:
                batches.append(GlyphBatch(glyphs, self._styles, grid, ripples))
        if view.minimap and (minimap_write := self._minimap.plan_write()):
            writes.append(minimap_write)
        if view.cursor is not None and not view.paused:
            batches.append(self._cursor_batch(*view.cursor, now))
        batches.append(self._counter_batch())
        return [*writes, self._blocks.plan_write(batches)]

    def _can_use_point_sprites(self) -> bool:
        return self._view.detail is Detail.BLOCKS and not self._view.minimap

    def _draw_geometry(self) -> None:
        if self._detail is Detail.OVERVIEW:
            self._overview.draw()
        elif self._detail is Detail.SPRITES:
            self._sprites.draw(self._view.camera)
        super()._draw_geometry()
        if self._view.minimap:
            self._minimap.draw()

    def _cell_glyphs(self, rows: range, columns: range) -> Array:
        """These cells' symbols with the overlays applied, on the backend's side."""
        view = self._view
        revision = view.cells.revision
        key = revision, rows, columns, view.show_frontier, view.overlay, view.pressed
        if key != self._glyphs_key:
            self._glyphs = view.cells.symbols(rows, columns, view.show_frontier)
            self._glyphs_key = key
            for overlay in (view.overlay, view.pressed):
                if overlay and overlay.revision == revision:
                    self._apply_overlay(overlay, rows, columns)
        return self._glyphs

    def _apply_overlay(self, overlay: Overlay, rows: range, columns: range) -> None:
        """Copy the part of an overlay that lies in these cells over their glyphs."""
        glyphs = overlay.glyphs[_overlap(overlay.rows, rows), _overlap(overlay.columns, columns)]
        if glyphs.size:
            covered = _overlap(rows, overlay.rows), _overlap(columns, overlay.columns)
            with self._backend.device_context():
                self._glyphs[covered] = self._backend.asarray(glyphs, np.uint8)

    def _cursor_batch(self, row: int, column: int, now: float) -> GlyphBatch:
        grid, ripples = self._view.glyph_grid(range(row, row + 1), range(column, column + 1), now)
        x, y, z = grid.origin
        lifted = replace(grid, origin=(x, y + _CURSOR_LIFT * grid.scale, z))
        return GlyphBatch(self._cursor_glyph, self._styles, lifted, ripples)

    def _counter_batch(self) -> GlyphBatch:
        view = self._view
        lettering = view.lettering
        if lettering != self._lettering_key:
            self._lettering = self._backend.asarray(np.array(lettering), np.uint8)
            self._lettering_key = lettering
        # Unless the board fits, the counter lies over cells, and needs a dark backing.
        styles = self._styles if view.camera.fits else self._backed_styles
        return GlyphBatch(self._lettering, styles, view.counter_grid(), Ripples())


def _overlap(indexed: range, other: range) -> slice:
    """The slice of an array over `indexed` that `other` covers too."""
    return slice(max(0, other.start - indexed.start), max(0, other.stop - indexed.start))
