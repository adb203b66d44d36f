"""The far level of detail, and the minimap: a texture with one texel for a square bin of cells."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from OpenGL import GL
from vispy import gloo

from gpucomb.compute.draw_types import GlyphGrid, Ripples
from gpucomb.compute.types import Array
from gpucomb.grid import COLUMN_PITCH, ROW_PITCH, Shape
from gpucomb.render.gl import shaders
from gpucomb.render.gl.buffers import buffer_for
from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.mines.view import MinesView

_PITCH = np.array((COLUMN_PITCH, ROW_PITCH))
_LONGEST_TEXTURE = 8192
_THINNEST_PIXELS = 3.0
_MINIMAP_BINS = 160
_FRONT_GLOW = 8


class Bins(NamedTuple):
    """The first cells of a rectangle of bins. Both steps are a bin's side."""

    rows: range
    columns: range

    @classmethod
    def over(cls, rows: range, columns: range, side: int) -> "Bins":
        return cls(
            *(range(cells.start // side * side, cells.stop, side) for cells in (rows, columns))
        )

    def covers(self, other: "Bins") -> bool:
        return all(
            ours.step == theirs.step and theirs[0] in ours and theirs[-1] in ours
            for ours, theirs in zip(self, other, strict=True)
        )

    def widened(self, shape: Shape) -> "Bins":
        """With a margin, so that a pan does not count the board again in every frame."""

        def widen(bins: range, size: int) -> range:
            margin = len(bins) // 12 * bins.step
            return range(max(0, bins.start - margin), min(size, bins.stop + margin), bins.step)

        return Bins(widen(self.rows, shape.rows), widen(self.columns, shape.columns))


class _BinTexture:
    def __init__(self, canvas: Canvas, view: MinesView, fragment: str) -> None:
        self._canvas, self._view = canvas, view
        self._backend = view.cells.backend
        self._texels = buffer_for(self._backend, (np.float32, 4))
        self._texture = gloo.Texture2D(
            shape=(1, 1, 4), internalformat="rgba16f", interpolation="linear"
        )
        self._program = shaders.program("overview", fragment, view.quality)
        self._program["corner"] = np.array([(0, 0), (1, 0), (0, 1), (1, 1)], np.float32)
        self._program["bins"] = self._texture
        self._bins = Bins(range(0), range(0))
        self._revision = -1
        self._shares: Array = None

    def close(self) -> None:
        self._texels.close()

    def _count(self, wanted: Bins) -> bool:
        """Summarise the board, unless the last summary still serves. Tell whether it was new."""
        cells = self._view.cells
        revision = cells.revision
        if revision == self._revision and self._bins.covers(wanted):
            return False
        bins = wanted.widened(cells.shape)
        self._shares, self._bins, self._revision = cells.bin_counts(*bins), bins, revision
        return True

    def _paint(self, sheet: GlyphGrid, ripples: Ripples) -> None:
        palette = self._view.theme.overview
        if self._view.show_frontier:
            red, green, blue = (_FRONT_GLOW * value for value in palette.boundary)
            palette = replace(palette, boundary=(red, green, blue))
        self._texels.resize(sheet.rows * sheet.columns)
        with self._texels.map() as texels:
            self._backend.draw.overview(self._shares, palette, sheet, ripples, texels)
        size = self._program["texture_size"] = sheet.columns, sheet.rows
        if self._texture.shape[1::-1] != size:
            self._texture.resize((*size[::-1], 4), internalformat="rgba16f")
        # From the buffer to the texture, without leaving the card.
        buffer, texture = (
            self._canvas.gl_handle(self._texels),
            self._canvas.gl_handle(self._texture),
        )
        GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
        GL.glBindBuffer(GL.GL_PIXEL_UNPACK_BUFFER, buffer)
        GL.glTexSubImage2D(GL.GL_TEXTURE_2D, 0, 0, 0, *size, GL.GL_RGBA, GL.GL_FLOAT, None)
        GL.glBindBuffer(GL.GL_PIXEL_UNPACK_BUFFER, 0)


class Overview(_BinTexture):
    def __init__(self, canvas: Canvas, view: MinesView) -> None:
        super().__init__(canvas, view, "overview")

    def write(self, now: float) -> None:
        # The front glows where a bin holds both open and closed cells, which one cell cannot.
        camera, side = self._view.camera, 2 if self._view.show_frontier else 1
        cells = camera.cells_in_view()
        while self._too_fine(bins := Bins.over(*cells, side)):
            side *= 2
        self._count(bins)
        sheet, ripples = self._view.sheet(*self._bins, now)
        self._paint(sheet, ripples)

        rows, columns = self._bins
        least = np.array((columns.start, rows.start)) * _PITCH
        greatest = np.minimum(
            least + np.array((len(columns), len(rows))) * _PITCH * side, camera.extent
        )
        self._program["covered"] = (greatest - least) / (_PITCH * side)
        self._program["drop"] = np.array(sheet.column_offset) / ROW_PITCH * (side == 1)
        # A board of one row must not vanish between two rows of pixels.
        padding = (_THINNEST_PIXELS / camera.pixels_per_block - (greatest - least)).clip(0) / 2
        corners = np.array((least - padding, greatest + padding))
        self._program["rectangle"] = ((corners - camera.focus) * camera.scale).ravel()

    def draw(self) -> None:
        self._program["to_clip"] = self._view.camera.matrix()
        self._program.draw("triangle_strip")

    def _too_fine(self, bins: Bins) -> bool:
        rows, columns = map(len, bins)
        pixels = bins.rows.step * COLUMN_PITCH * self._view.camera.pixels_per_block
        too_many = rows * columns > self._view.quality.bins or max(rows, columns) > _LONGEST_TEXTURE
        return pixels < 1 or too_many


class Minimap(_BinTexture):
    def __init__(self, canvas: Canvas, view: MinesView) -> None:
        super().__init__(canvas, view, "minimap")
        self._program["ink"] = np.array(view.theme.lettering) / max(view.theme.lettering)

    def write(self) -> None:
        shape = self._view.camera.shape
        side = 1 << (max(shape.rows, shape.columns) // _MINIMAP_BINS).bit_length()
        if self._count(Bins.over(range(shape.rows), range(shape.columns), side)):
            self._paint(self._view.sheet(*self._bins, 0)[0], Ripples())
            self._program["covered"] = shape.columns / side, shape.rows / side

    def draw(self) -> None:
        camera, box = self._view.camera, self._view.minimap
        assert box is not None
        width, height = camera.size
        to_clip = np.zeros((4, 4), np.float32)
        to_clip[0, 0], to_clip[2, 1], to_clip[3] = 2 / width, -2 / height, (-1, 1, -0.999, 1)
        self._program["to_clip"], self._program["rectangle"] = to_clip, tuple(box)
        line = max(1, height / 720) / np.array((box.right - box.left, box.bottom - box.top))
        in_view = (np.array(camera.bounds()) / camera.extent).clip(2 * line, 1 - 2 * line)
        self._program["line"], self._program["in_view"] = line, in_view.ravel()
        self._program.draw("triangle_strip")
