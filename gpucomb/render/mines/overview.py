"""The far level of detail, and the minimap: a texture with one texel for a square bin of cells.

The board counts what each bin holds, and the overview kernels turn those counts into colours. They
write them to a shared texture, so they never leave the card.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gpucomb.compute.draw_types import NO_RIPPLES, GlyphGrid, Ripples
from gpucomb.compute.types import Array
from gpucomb.grid import COLUMN_PITCH, ROW_PITCH, Shape
from gpucomb.render.gl import shaders
from gpucomb.render.gl.buffers import BufferWrite, texture_for
from gpucomb.render.mines.view import MinesView

_PITCH = np.array((COLUMN_PITCH, ROW_PITCH))
_MAX_TEXTURE_SIDE = 8192
_MIN_BOARD_PIXELS = 3.0  # so that a board of one row cannot vanish between two rows of pixels
_LEAST_MARK_PIXELS = 12
_MINIMAP_BINS = 160  # at most, along the board's longer side
_FRONTIER_BRIGHTNESS = 8  # how much brighter the edge of the open cells is with `show_frontier`
_MARGIN_DIVISOR = 12  # each margin is a twelfth of the bins in view


class Bins(NamedTuple):
    """A rectangle of bins, as the first row and column of each. Both steps are a bin's side."""

    rows: range
    columns: range

    @classmethod
    def over(cls, rows: range, columns: range, side: int) -> "Bins":
        """Return the bins of this side that cover a range of cells."""
        top = rows.start // side * side
        left = columns.start // side * side
        return cls(range(top, rows.stop, side), range(left, columns.stop, side))

    def covers(self, other: "Bins") -> bool:
        """Whether every one of the other bins is among these."""
        return all(
            ours.step == theirs.step and theirs[0] in ours and theirs[-1] in ours
            for ours, theirs in zip(self, other, strict=True)
        )

    def widened(self, shape: Shape) -> "Bins":
        """Return these bins with a margin, so that a pan need not count again in every frame."""

        def widen(bins: range, size: int) -> range:
            margin = len(bins) // _MARGIN_DIVISOR * bins.step
            return range(max(0, bins.start - margin), min(size, bins.stop + margin), bins.step)

        return Bins(widen(self.rows, shape.rows), widen(self.columns, shape.columns))


class _BinTexture(ABC):
    """What the overview and the minimap share: the counts, the texture, and a quad to show it."""

    def __init__(self, view: MinesView, fragment: str) -> None:
        self._view = view
        self._backend = view.cells.backend
        self._texture = texture_for(
            self._backend, (np.float32, 4), internalformat="rgba16f", interpolation="linear"
        )
        self._program = shaders.program("overview", fragment, view.quality)
        self._program["corner"] = np.array([(0, 0), (1, 0), (0, 1), (1, 1)], np.float32)
        self._program["bins"] = self._texture
        # The last colours, the bins that they are of, and their cache key.
        self._colours: Array = None
        self._bins = Bins(range(0), range(0))
        self._colours_key: object = None
        self._uniforms_key: object = None

    def close(self) -> None:
        """Release the texture."""
        self._texture.close()

    def _count(self, wanted: Bins) -> None:
        """Count and colour these bins, unless the last colours still serve."""
        view = self._view
        key = view.cells.revision, view.show_frontier
        if key == self._colours_key and self._bins.covers(wanted):
            return
        palette = view.theme.overview
        if view.show_frontier:
            red, green, blue = (_FRONTIER_BRIGHTNESS * value for value in palette.boundary)
            palette = palette._replace(boundary=(red, green, blue))
        bins = wanted.widened(view.cells.shape)
        fractions = view.cells.bin_counts(*bins)
        outcomes = view.sectors.bin_outcomes(*bins) if view.sectors else None
        first_diagonal = (bins.rows.start + bins.columns.start) // bins.rows.step
        self._colours = self._backend.draw.colour_bins(
            fractions, outcomes, palette, view.has_few_hidden_cells, first_diagonal
        )
        self._bins = bins
        self._colours_key = key

    def _plan_texture(
        self, grid: GlyphGrid, ripples: Ripples, on_written: Callable[[], None] = lambda: None
    ) -> BufferWrite:
        """Return the write of the last colours, under these ripples, into the texture."""

        def launch(texels: Array) -> None:
            palette = self._view.theme.overview
            self._backend.draw.overview(
                self._colours, palette, grid, ripples, texels.reshape(-1, 4)
            )

        def finish() -> None:
            key = self._bins, self._view.camera.state
            if key != self._uniforms_key:  # VisPy takes longer to set them than the kernels to run
                self._program["texture_size"] = grid.columns, grid.rows
                self._place_quad(grid)
                self._uniforms_key = key
            on_written()

        return BufferWrite(self._texture, (grid.rows, grid.columns), launch, finish)

    @abstractmethod
    def _place_quad(self, grid: GlyphGrid) -> None:
        """Set the uniforms that lay the texture over its part of the board."""


class Overview(_BinTexture):
    """Draws the cells in view as one textured quad, with bins about as small as a pixel."""

    def __init__(self, view: MinesView) -> None:
        super().__init__(view, "overview")
        self._wanted = self._bins  # those in view
        self._wanted_key: object = None

    def plan_write(self, now: float) -> BufferWrite:
        """Return the write that brings the texture and its place up to date."""
        key = self._view.camera.state, self._view.show_frontier
        if key != self._wanted_key:
            self._wanted, self._wanted_key = self._finest_bins(), key
        self._count(self._wanted)
        grid, ripples = self._view.glyph_grid(self._bins.rows, self._bins.columns, now)
        return self._plan_texture(grid, ripples)

    def draw(self) -> None:
        """Draw what was last written into the current framebuffer."""
        self._program["to_clip"] = self._view.camera.matrix()
        self._program.draw("triangle_strip")

    def _finest_bins(self) -> Bins:
        """The smallest bins over the cells in view that are worth drawing."""
        rows, columns = self._view.camera.cells_in_view()
        # The frontier glows where a bin holds both open and hidden cells, which one cell cannot.
        side = 2 if self._view.show_frontier else 1
        while self._is_too_fine(Bins.over(rows, columns, side)):
            side *= 2
        return Bins.over(rows, columns, side)

    def _is_too_fine(self, bins: Bins) -> bool:
        rows = len(bins.rows)
        columns = len(bins.columns)
        pixels_per_bin = bins.rows.step * COLUMN_PITCH * self._view.camera.pixels_per_block
        return (
            pixels_per_bin < 1
            or rows * columns > self._view.quality.bins
            or max(rows, columns) > _MAX_TEXTURE_SIDE
        )

    def _place_quad(self, grid: GlyphGrid) -> None:
        camera = self._view.camera
        rows, columns = self._bins
        side = rows.step
        bin_size = _PITCH * side
        least = np.array((columns.start, rows.start)) * _PITCH
        greatest = np.minimum(least + np.array((len(columns), len(rows))) * bin_size, camera.extent)
        self._program["covered"] = (greatest - least) / bin_size
        # A larger bin holds both even and odd columns, so only single cells are staggered.
        column_offset = grid.column_offset if side == 1 else (0, 0)
        self._program["column_offset"] = np.array(column_offset) / ROW_PITCH
        padding = (_MIN_BOARD_PIXELS / camera.pixels_per_block - (greatest - least)).clip(0) / 2
        corners = np.array((least - padding, greatest + padding))
        self._program["rectangle"] = ((corners - camera.focus) * camera.scale).ravel()


class Minimap(_BinTexture):
    """Draws the whole board in a corner of the picture, and outlines the part that is in view."""

    def __init__(self, view: MinesView) -> None:
        super().__init__(view, "minimap")
        self._program["outline_colour"] = np.array(view.theme.lettering) / max(
            1, *view.theme.lettering
        )
        self._texture_key: object = None  # the cache key of what the texture holds
        shape = view.camera.shape
        side = 1 << (max(shape.rows, shape.columns) // _MINIMAP_BINS).bit_length()  # a power of 2
        self._all_bins = Bins.over(range(shape.rows), range(shape.columns), side)
        # With no ripples, the kernel uses only the grid's size.
        self._grid, _ = view.glyph_grid(*self._all_bins, now=0)

    def plan_write(self) -> BufferWrite | None:
        """Return the write of the texture, or None if it is up to date."""
        key = self._view.cells.revision, self._view.show_frontier
        if key == self._texture_key:
            return None
        self._count(self._all_bins)

        def on_written() -> None:
            self._texture_key = key  # only now, since a frame may fail before it has written

        return self._plan_texture(self._grid, NO_RIPPLES, on_written)

    def _place_quad(self, grid: GlyphGrid) -> None:
        shape = self._view.camera.shape
        side = self._all_bins.rows.step
        self._program["covered"] = shape.columns / side, shape.rows / side

    def draw(self) -> None:
        """Draw the minimap in front of everything else. The view must have a minimap."""
        camera = self._view.camera
        box = self._view.minimap
        assert box is not None
        width, height = camera.size
        # The quad's x and z are pixels here. The matrix is transposed, as OpenGL takes it.
        to_clip = np.zeros((4, 4), np.float32)
        to_clip[0, 0] = 2 / width
        to_clip[2, 1] = -2 / height
        to_clip[3] = -1, 1, -0.999, 1  # the top left corner, just behind the near plane
        self._program["to_clip"] = to_clip
        self._program["rectangle"] = tuple(box)

        pixel = max(1, height / 720) / np.array((box.right - box.left, box.bottom - box.top))
        least, greatest = np.array(camera.bounds()) / camera.extent
        # On a large board the view is a speck, so its mark has a least size.
        half = np.maximum((greatest - least) / 2, _LEAST_MARK_PIXELS / 2 * pixel)
        in_view = (least + greatest) / 2 + np.array([-half, half])
        self._program["line_width"] = pixel
        self._program["in_view"] = in_view.clip(3 * pixel, 1 - 3 * pixel).ravel()
        self._program.draw("triangle_strip")
