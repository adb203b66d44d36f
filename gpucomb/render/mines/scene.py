"""Drawing a frame of Minesweeper, at whichever level of detail its view calls for."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from vispy import gloo

from gpucomb.compute.draw_types import NO_RIPPLES, STYLE
from gpucomb.compute.glyphs import CURSOR
from gpucomb.compute.types import Array
from gpucomb.grid import COLUMN_PITCH, Cell
from gpucomb.render.gl.blocks import GlyphBatch
from gpucomb.render.gl.buffers import BufferWrite
from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.gl.point_sprites import PointSpriteRenderer
from gpucomb.render.gl.postprocess import PostProcessor
from gpucomb.render.gl.scene import Scene
from gpucomb.render.mines import artwork
from gpucomb.render.mines.artwork import Marker
from gpucomb.render.mines.decals import DecalBatch, Decals
from gpucomb.render.mines.overview import Minimap, Overview
from gpucomb.render.mines.sector_lines import SectorLines
from gpucomb.render.mines.sprites import Sprites
from gpucomb.render.mines.view import COUNTER_DISTANCE, Detail, MinesView, Overlay

_CURSOR_LIFT = 0.1  # in blocks, so that the cursor shows over a symbol's own raised blocks
_LEAST_PIXELS_FOR_PERCENTAGES = 17  # across a cell


class MinesScene(Scene[MinesView]):
    """Draws the board as blocks, sprites or an overview, and all that lies over it."""

    def __init__(
        self, canvas: Canvas, view: MinesView, postprocessor: PostProcessor | None = None
    ) -> None:
        backend = view.cells.backend
        super().__init__(canvas, view, backend, postprocessor)
        self._sprites = Sprites(backend, view.theme, view.quality)
        self._smooth_cells = Decals(canvas, view, artwork.symbol_atlas, is_overlay=False)
        self._chances = Decals(canvas, view, artwork.chance_atlas, is_overlay=True)
        self._markers = Decals(canvas, view, artwork.marker_atlas, is_overlay=True)
        theme = view.theme
        self._point_sprites = PointSpriteRenderer(canvas, self._postprocessor, theme, view.quality)
        self._scene_pass_key: object = None  # the view's `scene_key` at the last full frame
        self._styles = {
            colour: backend.asarray(theme.styles(colour), STYLE)
            for colour in (theme.lettering, theme.success, theme.failure)
        }
        self._cursor_glyph = backend.asarray(np.array([CURSOR]), np.uint8)
        # Inputs of the kernels, each with its cache key. They are kept until that changes.
        self._kept: dict[str, tuple[object, Array]] = {}

    def show(self, view: MinesView) -> None:
        super().show(view)
        self._drop_maps()
        for decals in self._smooth_cells, self._chances, self._markers:
            decals.view = view
        self._kept.clear()
        self._scene_pass_key = None

    def close(self) -> None:
        """Release the buffers of every level of detail, while the canvas still exists."""
        self._canvas.set_current()
        for part in (self._sprites, self._smooth_cells, self._chances, self._markers):
            part.close()
        self._drop_maps()
        super().close()

    # These three belong to one board. A small one never needs them, so they are made on demand.

    @cached_property
    def _overview(self) -> Overview:
        return Overview(self._view)

    @cached_property
    def _minimap(self) -> Minimap:
        return Minimap(self._view)

    @cached_property
    def _sector_lines(self) -> SectorLines | None:
        sectors = self._view.sectors
        return SectorLines(self._view) if sectors and sectors.exist else None

    def _drop_maps(self) -> None:
        vars(self).pop("_sector_lines", None)
        for name in ("_overview", "_minimap"):
            if part := vars(self).pop(name, None):
                part.close()

    @property
    def _detail(self) -> Detail | None:
        """The level of detail to draw, or None while a pause hides the board."""
        return None if self._view.paused else self._view.detail

    def _plan_writes(self, now: float) -> list[BufferWrite]:
        view = self._view
        detail = self._detail
        writes = []
        batches = []
        smooth_cells = []
        shows_cells = detail in (Detail.BLOCKS, Detail.SPRITES)
        if detail is Detail.OVERVIEW:
            writes.append(self._overview.plan_write(now))
        elif shows_cells:
            rows, columns = view.camera.cells_in_view()
            glyphs = self._cell_glyphs(rows, columns)
            grid, ripples = view.glyph_grid(rows, columns, now)
            if view.theme.is_smooth:
                smooth_cells.append(DecalBatch(glyphs, grid, ripples))
            elif detail is Detail.SPRITES:
                writes.append(self._sprites.plan_write(glyphs, grid, ripples))
            else:
                batches.append(GlyphBatch(glyphs, self._cell_styles, grid, ripples))
        writes += self._smooth_cells.plan_writes(smooth_cells)
        writes += self._chances.plan_writes(self._chance_batches(now) if shows_cells else [])
        writes += self._markers.plan_writes(self._marker_batches(now) if shows_cells else [])
        if view.has_minimap and (minimap_write := self._minimap.plan_write()):
            writes.append(minimap_write)
        if view.cursor is not None and not view.paused and not view.theme.is_smooth:
            batches.append(self._cursor_batch(*view.cursor, now))
        batches.append(self._counter_batch())
        return [*writes, self._blocks.plan_write(batches)]

    def _draw(self, now: float) -> None:
        """Draw a full frame or, on a software renderer while only ripples move, point sprites."""
        view = self._view
        key = view.scene_key
        only_ripples_move = key == self._scene_pass_key and not view.is_idle(now)
        if view.quality.uses_point_sprites and only_ripples_move and self._shows_only_cubes:
            self._point_sprites.draw(self._blocks, view.camera)
            self._chances.draw(on_screen=True)
            self._markers.draw(on_screen=True)
        else:
            self._scene_pass_key = key
            super()._draw(now)

    @property
    def _shows_only_cubes(self) -> bool:
        view = self._view
        return view.detail is Detail.BLOCKS and view.camera.fits and self._sector_lines is None

    def _draw_geometry(self) -> None:
        self._keep_header_clear()
        if self._detail is Detail.OVERVIEW:
            self._overview.draw()
        elif self._detail is Detail.SPRITES and not self._view.theme.is_smooth:
            self._sprites.draw(self._view.camera)
        self._smooth_cells.draw()
        super()._draw_geometry()
        self._chances.draw()
        if self._sector_lines and self._detail is not None:
            self._sector_lines.draw()
        self._markers.draw()
        if self._view.has_minimap:
            self._minimap.draw()

    def _keep_header_clear(self) -> None:
        """Fill the header's depth with that of a plane between the counter and the board."""
        view = self._view
        if view.header_height == 0:
            return
        camera = view.camera
        width, height = camera.size
        behind_counter = camera.eye * (1 - 1.25 * COUNTER_DISTANCE)
        *_, depth, w = np.append(behind_counter, 1) @ camera.matrix()
        gloo.set_state(scissor_test=True)
        gloo.set_scissor(0, height - view.header_height, width, view.header_height)
        gloo.clear(color=False, depth=float(depth / w + 1) / 2)
        gloo.set_clear_depth(1.0)
        gloo.set_state(scissor_test=False)

    @property
    def _cell_styles(self) -> Array:
        return self._styles[self._view.theme.lettering]

    def _keep(self, name: str, key: object, make: Callable[[], Array]) -> Array:
        """Return the array that is cached under `name`. Call `make` for it if `key` has changed."""
        if name not in self._kept or self._kept[name][0] != key:
            self._kept[name] = key, make()
        return self._kept[name][1]

    def _upload(self, name: str, key: object, make: Callable[[], NDArray[np.uint8]]) -> Array:
        """Return a host array's cached copy on the backend. A new `key` uploads it again."""
        return self._keep(name, key, lambda: self._backend.asarray(make(), np.uint8))

    def _cell_glyphs(self, rows: range, columns: range) -> Array:
        """These cells' symbols, with the pressed cells and the sectors, on the backend's side."""
        view = self._view

        def read() -> Array:
            glyphs = view.cells.symbols(rows, columns, view.show_frontier)
            if pressed := self._in_view(view.pressed):
                covered = _overlap(rows, pressed.rows), _overlap(columns, pressed.columns)
                with self._backend.device_context():
                    glyphs[covered] = self._backend.asarray(pressed.glyphs, np.uint8)
            if view.sectors:
                view.sectors.tint(rows, columns, glyphs)
            return glyphs

        key = view.cells.revision, rows, columns, view.show_frontier, view.pressed
        return self._keep("cells", key, read)

    def _in_view(self, overlay: Overlay | None) -> Overlay | None:
        """Return the part of an overlay that is in view, or None. A move ends an overlay."""
        if overlay is None or overlay.revision != self._view.cells.revision:
            return None
        rows, columns = self._view.camera.cells_in_view()
        down = _overlap(overlay.rows, rows)
        across = _overlap(overlay.columns, columns)
        glyphs = overlay.glyphs[down, across]
        part = replace(
            overlay, rows=overlay.rows[down], columns=overlay.columns[across], glyphs=glyphs
        )
        return part if glyphs.size else None

    def _decal_batches(
        self, name: str, overlay: Overlay | None, now: float, as_gauges: bool = False
    ) -> list[DecalBatch]:
        part = self._in_view(overlay)
        if part is None:
            return []
        key = overlay, part.rows, part.columns, as_gauges
        shown = part.glyphs
        pictures = self._upload(name, key, lambda: artwork.AS_GAUGE[shown] if as_gauges else shown)
        return [DecalBatch(pictures, *self._view.glyph_grid(part.rows, part.columns, now))]

    def _chance_batches(self, now: float) -> list[DecalBatch]:
        camera = self._view.camera
        advice = self._view.overlay
        cell_pixels = COLUMN_PITCH * camera.pixels_per_block * camera.stretch
        as_gauges = cell_pixels < _LEAST_PIXELS_FOR_PERCENTAGES
        return self._decal_batches("chances", advice and advice.chances, now, as_gauges)

    def _marker_batches(self, now: float) -> list[DecalBatch]:
        view = self._view
        hint = view.overlay and view.overlay.markers
        cursor = view.cursor if view.theme.is_smooth else None  # other themes make it of blocks
        return [
            *self._decal_batches("hover", self._marker_at(view.hovered, Marker.HOVERED), now),
            *self._decal_batches("hint", hint, now),
            *self._decal_batches("cursor", self._marker_at(cursor, Marker.CURSOR), now),
        ]

    def _marker_at(self, cell: Cell | None, marker: Marker) -> Overlay | None:
        """Return an overlay that marks a cell and, if it is hovered, its neighbours."""
        if cell is None:
            return None
        cells = self._view.cells

        def make() -> Overlay:
            around = cells.shape.neighbours(*cell) if marker is Marker.HOVERED else []
            return Overlay.of(
                dict.fromkeys(around, Marker.NEIGHBOUR) | {cell: marker}, cells.revision
            )

        overlay: Overlay = self._keep(marker.name, (cell, cells.revision), make)
        return overlay

    def _cursor_batch(self, row: int, column: int, now: float) -> GlyphBatch:
        grid, ripples = self._view.glyph_grid(range(row, row + 1), range(column, column + 1), now)
        x, y, z = grid.origin
        lifted = replace(grid, origin=(x, y + _CURSOR_LIFT * grid.scale, z))
        return GlyphBatch(self._cursor_glyph, self._cell_styles, lifted, ripples)

    def _counter_batch(self) -> GlyphBatch:
        view = self._view
        lettering = view.lettering
        glyphs = self._upload("lettering", lettering, lambda: np.array(lettering, np.uint8))
        grid = self._keep("counter", (view.camera.state, len(lettering)), view.counter_grid)
        return GlyphBatch(glyphs, self._styles[view.counter_colour], grid, NO_RIPPLES)


def _overlap(indexed: range, other: range) -> slice:
    """The slice of an array over `indexed` that `other` covers too."""
    return slice(max(0, other.start - indexed.start), max(0, other.stop - indexed.start))
