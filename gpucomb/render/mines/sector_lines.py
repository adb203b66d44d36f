"""The outlines of the sectors in view."""

import numpy as np
from numpy.typing import NDArray
from vispy import gloo

from gpucomb.compute.tiling import SECTOR_SIDE
from gpucomb.grid import COLUMN_PITCH, ROW_PITCH
from gpucomb.render.camera import SURFACE_HEIGHT
from gpucomb.render.gl import shaders
from gpucomb.render.gl.blending import blending
from gpucomb.render.mines.view import MinesView

# The lines fade in between these widths of a sector, in pixels. Finer, they would only be noise.
_FADE_PIXELS = 10, 80
_LEAST_HALF_WIDTH_PIXELS = 0.5
_HALF_WIDTH = 0.22  # in blocks
# How far a border strays from a straight line, in blocks, where hexagons interlock.
_WOBBLE = 1.1
_TWO_TRIANGLES = np.array([(0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1)])


class SectorLines:
    """Draws a narrow strip along each border, in which the shader finds the line itself."""

    def __init__(self, view: MinesView) -> None:
        self._view = view
        shape = view.cells.shape
        hexagons = int(view.theme.is_smooth and shape.grid == "hex")
        self._program = shaders.program(
            "sector_lines", "sector_lines", view.quality, TRUE_HEXAGONS=hexagons
        )
        self._program["stagger"] = shape.column_offset(0)
        self._program["stretch"] = view.camera.stretch
        self._points = gloo.VertexBuffer(np.zeros((1, 2), np.float32))

    def draw(self) -> None:
        """Draw the lines into the HDR target, unless they would be too close together."""
        camera = self._view.camera
        pixels = camera.pixels_per_block
        alpha = float(np.interp(SECTOR_SIDE * COLUMN_PITCH * pixels, _FADE_PIXELS, (0, 1)))
        if alpha == 0:
            return
        rows, columns = camera.cells_in_view()
        # Positions count from a sector's corner that is near, so that float32 holds them.
        top = rows.start // SECTOR_SIDE * SECTOR_SIDE
        left = columns.start // SECTOR_SIDE * SECTOR_SIDE
        half_width = max(_HALF_WIDTH, _LEAST_HALF_WIDTH_PIXELS / pixels)
        strips = self._strips(rows.stop - top, columns.stop - left, half_width + _WOBBLE)
        if len(strips) == 0:
            return
        points = strips[:, None, 0] + _TWO_TRIANGLES * (strips[:, None, 1] - strips[:, None, 0])
        self._points.set_data(points.reshape(-1, 2).astype(np.float32))

        program = self._program
        program["point"] = self._points
        program["origin"] = camera.to_world(left * COLUMN_PITCH, SURFACE_HEIGHT, top * ROW_PITCH)
        program["scale"] = camera.scale
        program["half_width"] = half_width, half_width
        program["line_colour"] = *self._view.theme.sector_outline, alpha
        program["world_to_clip"] = camera.matrix()
        with blending():
            program.draw("triangles")

    def _strips(self, rows: int, columns: int, reach: float) -> NDArray[np.float64]:
        """The least and the greatest corner of each strip, over this many rows and columns."""
        stagger = self._view.cells.shape.column_offset(0)
        width = columns * COLUMN_PITCH - 1
        depth = rows * ROW_PITCH - 1 + stagger
        strips: list[list[tuple[float, float]]] = []
        for column in range(SECTOR_SIDE, columns, SECTOR_SIDE):
            x = column * COLUMN_PITCH - 0.5
            strips.append([(x - reach, stagger), (x + reach, depth - stagger)])
        for row in range(SECTOR_SIDE, rows, SECTOR_SIDE):
            z = row * ROW_PITCH - 0.5
            strips.append([(0, z - reach), (width, z + stagger + reach)])
        return np.array(strips)
