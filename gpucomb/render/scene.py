"""A frame: kernels bring the buffers up to date, if anything has changed, and VisPy draws them."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from gpucomb import progress
from gpucomb.compute.records import STYLE, Array, Ending, Ripples
from gpucomb.glyphs import CURSOR
from gpucomb.mines.game import inside
from gpucomb.render.blocks import Blocks, Run
from gpucomb.render.canvas import Canvas
from gpucomb.render.chart import Minimap, Overview
from gpucomb.render.film import Film
from gpucomb.render.sketch import Sketch
from gpucomb.render.target import Target
from gpucomb.render.tiles import Tiles
from gpucomb.render.view import Detail, Overlay, View

_ATTRIBUTES = 8  # more than any program here has


class Scene:
    """Draws a view in a canvas. Close it before the canvas."""

    def __init__(self, canvas: Canvas, view: View) -> None:
        canvas.set_current()
        self._canvas, self._view = canvas, view
        self._backend = backend = inside(view.game).backend
        self._film = Film(canvas, view.theme, view.quality)
        self._blocks = Blocks(backend, view.theme, view.quality)
        self._film.resize(view.camera.size)
        self._sketch = Sketch(canvas, self._film, view.theme, view.quality)
        self._tiles = Tiles(backend, view.theme, view.quality)
        self._overview, self._minimap = Overview(canvas, view), Minimap(canvas, view)
        self._styles = {
            backed: backend.adopt(view.theme.styles(backed), STYLE) for backed in (False, True)
        }
        # What the film, the buffers and the symbols were last made from.
        self._exposed: object = None
        self._written: object = None
        self._read: object = None
        self._symbols: Array = None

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
        view = self._view
        moment = self._still_life, None if view.pond.is_still(now) else now
        if moment == self._written:
            return
        self._written, runs = None, []
        with progress.watched_by(None):  # a watcher may itself be drawing this frame
            if self._detail is Detail.OVERVIEW:
                self._overview.write(now)
            elif self._detail:
                cells = view.camera.cells_in_view()
                symbols, (sheet, ripples) = self._symbols_of(*cells), view.sheet(*cells, now)
                if view.detail is Detail.TILES:
                    self._tiles.write(symbols, sheet, ripples)
                else:
                    runs.append(Run(symbols, self._styles[False], sheet, ripples))
            self._blocks.write([*runs, *self._cursor(now), self._counter()])
            if view.minimap:
                self._minimap.write()
        self._written = moment

    def close(self) -> None:
        self._canvas.set_current()
        for part in (self._blocks, self._tiles, self._overview, self._minimap, self._film):
            part.close()
        # VisPy leaves them enabled, and some drivers would read on from the deleted buffers.
        for attribute in range(_ATTRIBUTES):
            GL.glDisableVertexAttribArray(attribute)

    @cached_property
    def _print(self) -> Target:
        return Target("rgba8", depth=True)

    @property
    def _detail(self) -> Detail | None:
        return None if self._view.paused else self._view.detail

    @property
    def _still_life(self) -> object:
        """Stands for all of a frame but its ripples."""
        view = self._view
        return inside(view.game).revision, view.camera.state, view.dressing

    def _draw(self, now: float) -> None:
        view = self._view
        self.update(now)
        only_ripples_move = self._exposed == self._still_life and not view.pond.is_still(now)
        only_blocks = view.detail is Detail.BLOCKS and not view.minimap
        if view.quality.sketches_ripples and only_ripples_move and only_blocks:
            self._sketch.draw(self._blocks, view.camera)
        else:
            self._expose()
            self._film.develop()

    def _expose(self) -> None:
        view, self._exposed = self._view, self._still_life
        self._film.resize(view.camera.size)
        with self._film.exposing():
            if self._detail is Detail.OVERVIEW:
                self._overview.draw()
            elif self._detail is Detail.TILES:
                self._tiles.draw(view.camera)
            self._blocks.draw(view.camera)
            if view.minimap:
                self._minimap.draw()

    def _symbols_of(self, rows: range, columns: range) -> Array:
        view = self._view
        _, board, ending, revision = inside(view.game)
        if view.shows_front and ending == Ending.UNDECIDED:
            ending = Ending.SOLVING
        if (wanted := (revision, rows, columns, ending, view.overlay, view.pressed)) != self._read:
            self._symbols, self._read = board.symbols(rows, columns, ending), wanted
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
            with self._backend.current():
                self._symbols[covered] = self._backend.adopt(glyphs, np.uint8)

    def _cursor(self, now: float) -> list[Run]:
        view = self._view
        if view.cursor is None or view.paused:
            return []
        row, column = view.cursor
        sheet, ripples = view.sheet(range(row, row + 1), range(column, column + 1), now)
        x, y, z = sheet.origin
        above = replace(sheet, origin=(x, y + 0.1 * sheet.scale, z))  # a symbol's own blocks
        return [
            Run(
                self._backend.adopt(np.array([CURSOR]), np.uint8),
                self._styles[False],
                above,
                ripples,
            )
        ]

    def _counter(self) -> Run:
        view = self._view
        glyphs = self._backend.adopt(np.array(view.lettering), np.uint8)
        return Run(glyphs, self._styles[not view.camera.fits], view.counter_sheet(), Ripples())
