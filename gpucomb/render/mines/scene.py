"""A frame of Minesweeper, at whichever level of detail its view calls for."""

from dataclasses import replace

import numpy as np

from gpucomb.compute.draw_types import STYLE, Ripples
from gpucomb.compute.types import Array
from gpucomb.glyphs import CURSOR
from gpucomb.render.gl.blocks import GlyphBatch
from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.gl.scene import Scene
from gpucomb.render.mines.overview import Minimap, Overview
from gpucomb.render.mines.sprites import Sprites
from gpucomb.render.mines.view import Detail, MinesView, Overlay


class MinesScene(Scene[MinesView]):
    def __init__(self, canvas: Canvas, view: MinesView) -> None:
        super().__init__(canvas, view, backend := view.cells.backend)
        self._tiles = Sprites(backend, view.theme, view.quality)
        self._overview, self._minimap = Overview(canvas, view), Minimap(canvas, view)
        self._styles = {
            backed: backend.asarray(view.theme.styles(backed), STYLE) for backed in (False, True)
        }
        self._read: object = None  # what the symbols were last read from
        self._symbols: Array = None

    def close(self) -> None:
        self._canvas.set_current()
        for part in (self._tiles, self._overview, self._minimap):
            part.close()
        super().close()

    @property
    def _detail(self) -> Detail | None:
        return None if self._view.paused else self._view.detail

    def _batches(self, now: float) -> list[GlyphBatch]:
        view, runs = self._view, []
        if self._detail is Detail.OVERVIEW:
            self._overview.write(now)
        elif self._detail:
            cells = view.camera.cells_in_view()
            symbols, (sheet, ripples) = self._symbols_of(*cells), view.sheet(*cells, now)
            if view.detail is Detail.SPRITES:
                self._tiles.write(symbols, sheet, ripples)
            else:
                runs.append(GlyphBatch(symbols, self._styles[False], sheet, ripples))
        if view.minimap:
            self._minimap.write()
        return [*runs, *self._cursor(now), self._counter()]

    def _can_use_point_sprites(self) -> bool:
        return self._view.detail is Detail.BLOCKS and not self._view.minimap

    def _draw_geometry(self) -> None:
        if self._detail is Detail.OVERVIEW:
            self._overview.draw()
        elif self._detail is Detail.SPRITES:
            self._tiles.draw(self._view.camera)
        super()._draw_geometry()
        if self._view.minimap:
            self._minimap.draw()

    def _symbols_of(self, rows: range, columns: range) -> Array:
        view = self._view
        revision = view.cells.revision
        wanted = revision, rows, columns, view.show_frontier, view.overlay, view.pressed
        if wanted != self._read:
            self._symbols = view.cells.symbols(rows, columns, view.show_frontier)
            self._read = wanted
            for overlay in (view.overlay, view.pressed):
                if overlay and overlay.revision == revision:
                    self._lay_over(overlay, rows, columns)
        return self._symbols

    def _lay_over(self, overlay: Overlay, rows: range, columns: range) -> None:
        def part_of(first: range, second: range) -> slice:
            return slice(max(0, second.start - first.start), max(0, second.stop - first.start))

        glyphs = overlay.glyphs[part_of(overlay.rows, rows), part_of(overlay.columns, columns)]
        if glyphs.size:
            covered = part_of(rows, overlay.rows), part_of(columns, overlay.columns)
            with self._backend.device_context():
                self._symbols[covered] = self._backend.asarray(glyphs, np.uint8)

    def _cursor(self, now: float) -> list[GlyphBatch]:
        view = self._view
        if view.cursor is None or view.paused:
            return []
        row, column = view.cursor
        sheet, ripples = view.sheet(range(row, row + 1), range(column, column + 1), now)
        x, y, z = sheet.origin
        above = replace(sheet, origin=(x, y + 0.1 * sheet.scale, z))  # a symbol's own blocks
        return [
            GlyphBatch(
                self._backend.asarray(np.array([CURSOR]), np.uint8),
                self._styles[False],
                above,
                ripples,
            )
        ]

    def _counter(self) -> GlyphBatch:
        view = self._view
        glyphs = self._backend.asarray(np.array(view.lettering), np.uint8)
        return GlyphBatch(
            glyphs, self._styles[not view.camera.fits], view.counter_grid(), Ripples()
        )
