"""Where a view of Minesweeper looks: near enough to play, or where it did when it was saved."""

import math
from collections.abc import Iterable
from itertools import product

import numpy as np

from gpucomb.compute.tiling import SECTOR_SIDE
from gpucomb.grid import CELL_DEPTH, CELL_WIDTH, COLUMN_PITCH, ROW_PITCH, Cell
from gpucomb.render.camera import FRAME_DEPTH, SURFACE_HEIGHT, Camera
from gpucomb.render.mines.view import Box, MinesView

_CLOSE_UP_COLUMNS = 25


def close_up_columns(view: MinesView) -> int:
    """Return how many columns a close-up shows: on a board with sectors, enough for a whole one."""
    if not (view.sectors and view.sectors.exist):
        return _CLOSE_UP_COLUMNS
    depth = (SECTOR_SIDE + 1) * ROW_PITCH
    return max(
        SECTOR_SIDE + 2, math.ceil(depth * view.camera.frame_width / FRAME_DEPTH / COLUMN_PITCH)
    )


def is_in_view(view: MinesView, cell: Cell) -> bool:
    """Tell whether a cell's middle is in the picture, and under neither counter nor minimap."""
    camera, minimap = view.camera, view.minimap
    rows, columns = camera.cells_in_view()
    if cell[0] not in rows or cell[1] not in columns:
        return False
    x, z = camera.shape.centre(*cell)
    pixel = camera.pixel_of(camera.to_world(x, SURFACE_HEIGHT, z))
    is_covered = minimap is not None and minimap.contains(*pixel)
    return Box(0, view.header_height, *camera.size).contains(*pixel) and not is_covered


def show_close_up(view: MinesView, cell: Cell) -> None:
    """Put a cell in the middle, near enough to play. A tiny window shows fewer columns."""
    for columns in range(close_up_columns(view), 0, -1):
        view.camera.centre_on(*cell, columns)
        if view.is_readable:
            return


def can_be_read(view: MinesView, cells: Iterable[Cell]) -> bool:
    """Return whether these cells are large enough, and clear of the edges, counter and minimap."""
    if not view.is_readable:
        return False
    camera = view.camera
    if camera.fits:
        return True
    picture = Box(0, view.header_height, *camera.size)
    minimap = view.minimap
    for cell, across, down in product(cells, (0, CELL_WIDTH), (0, CELL_DEPTH)):
        x, z = camera.shape.corner(*cell)
        pixel = camera.pixel_of(camera.to_world(x + across, SURFACE_HEIGHT, z + down))
        if not picture.contains(*pixel) or (minimap and minimap.contains(*pixel)):
            return False
    return True


def viewpoint_of(camera: Camera) -> list[float]:
    """Return the camera's place for an autosave, or [] if the board fits.

    The place is [across, down, scale]. The first two are fractions of the board.
    """
    if camera.fits:
        return []
    return [*(camera.focus / camera.extent).tolist(), float(camera.scale)]


def restore_viewpoint(camera: Camera, stored: object) -> None:
    """Go back to what `viewpoint_of` gave. Anything else leaves the camera where it is."""
    match stored:
        case []:
            camera.fit()
        case [float(across), float(down), float(scale)]:
            if 0 <= across <= 1 and 0 <= down <= 1 and 0 < scale < math.inf:
                width, height = camera.size
                camera.zoom(scale / camera.scale, width / 2, height / 2)  # within its limits
                if camera.scale > camera.fitting_scale:
                    camera.look_at(camera.extent * np.array((across, down)))
