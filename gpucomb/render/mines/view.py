"""What is where in the picture of a game: all that drawing and input share, with no OpenGL."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.draw_types import GlyphGrid, Ripples
from gpucomb.glyphs import LETTER_PITCH, spell, spell_time
from gpucomb.grid import CELL_DEPTH, COLUMN_PITCH, ROW_PITCH, Cell
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.params import Status
from gpucomb.render.camera import FRAME_DEPTH, Camera, Vector
from gpucomb.render.mines.picking import Hit, pick_blocks, pick_flat
from gpucomb.render.quality import Quality
from gpucomb.render.ripples import RippleSet
from gpucomb.render.themes import Theme
from gpucomb.render.view import CellSource

# Pixels a block, below which a level of detail would only be noise.
_LEAST_FOR_BLOCKS, _LEAST_FOR_TILES = 2.0, 0.7
# Zoomed out, a ripple's unit of distance is this long on the stage.
_FAR_RIPPLE_UNIT = 0.6
_COUNTER_RISE = 5.5
# The counter hangs this far along the line from the eye, so that no block can cover it.
_COUNTER_NEARNESS = 0.5


class Detail(Enum):
    BLOCKS = "blocks"
    SPRITES = "tiles"
    OVERVIEW = "overview"


class Box(NamedTuple):
    """A rectangle of pixels."""

    left: float
    top: float
    right: float
    bottom: float

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom


@dataclass(frozen=True, eq=False)
class Overlay:
    """Glyphs that are drawn in place of some cells' symbols, until the next move."""

    rows: range
    columns: range
    glyphs: NDArray[np.uint8]
    revision: int


class MinesView:
    def __init__(self, game: Game, theme: Theme, quality: Quality, size: tuple[int, int]) -> None:
        self.game, self.theme, self.quality = game, theme, quality
        self.cells: CellSource = state_of(game)
        self.camera = Camera(self.cells.shape, theme.camera_pose, size)
        self.ripples = RippleSet()
        self.overlay: Overlay | None = None
        self.pressed: Overlay | None = None
        self.cursor: Cell | None = None
        self.seconds: int | None = None  # on the clock, if there is one
        self.paused = False
        self.show_frontier = False  # the hidden cells that touch open ones
        self._styles = theme.styles()

    @property
    def detail(self) -> Detail:
        rows, columns = self.camera.cells_in_view()
        cells, pixels = len(rows) * len(columns), self.camera.pixels_per_block
        # A small board keeps its blocks in however small a window.
        if cells <= self.quality.block_cells and (pixels >= _LEAST_FOR_BLOCKS or cells <= 500):
            return Detail.BLOCKS
        if cells <= self.quality.sprites and pixels >= _LEAST_FOR_TILES:
            return Detail.SPRITES
        return Detail.OVERVIEW

    def sheet(self, rows: range, columns: range, now: float) -> tuple[GlyphGrid, Ripples]:
        """Where these cells, or the bins that start at them, are drawn; and their ripples."""
        shape, scale = self.camera.shape, self.camera.scale
        x, z = columns.start * COLUMN_PITCH + 0.5, rows.start * ROW_PITCH + 0.5
        pitch = COLUMN_PITCH * columns.step, ROW_PITCH * rows.step
        drop = shape.column_offset(columns.start), shape.column_offset(columns.start + columns.step)
        sheet = GlyphGrid(
            len(rows), len(columns), pitch, drop, self.camera.to_world(x, 0, z), scale
        )
        unit = 1 if self.detail is Detail.BLOCKS else max(1, _FAR_RIPPLE_UNIT / scale)
        return sheet, self.ripples.rings(now, (x, z), unit)

    @property
    def counter(self) -> str:
        ending = {Status.WON: "SUCCESS", Status.LOST: "FAILURE"}
        return "PAUSED" if self.paused else ending.get(self.game.status, str(self.game.mines_left))

    @property
    def lettering(self) -> list[int]:
        clock = [] if self.seconds is None else spell("  ") + spell_time(self.seconds)
        return spell(self.counter) + clock

    def cache_key(self, now: float) -> object:
        """Stands for all of a frame but its ripples."""
        dressing = (
            self.overlay,
            self.pressed,
            self.cursor,
            self.seconds,
            self.paused,
            self.show_frontier,
        )
        return self.cells.revision, self.camera.state, dressing

    def is_idle(self, now: float) -> bool:
        return self.ripples.is_idle(now)

    def counter_grid(self) -> GlyphGrid:
        """Above the board, or at the top of the frame where the board goes beyond it."""
        camera, width = self.camera, len(self.lettering) * LETTER_PITCH + 1
        scale = min(1, camera.frame_width / width)
        board_top = camera.to_world(0, 0, 0)[2] if camera.fits else -FRAME_DEPTH / 2
        first_block = np.array(((1 - width) / 2, 0, -_COUNTER_RISE - (CELL_DEPTH - 1) / 2)) * scale
        first_block[2] += board_top
        x, y, z = (camera.eye + (first_block - camera.eye) * _COUNTER_NEARNESS).tolist()
        return GlyphGrid(
            1, len(self.lettering), (LETTER_PITCH, 0), (0, 0), (x, y, z), scale * _COUNTER_NEARNESS
        )

    @property
    def minimap(self) -> Box | None:
        """In the bottom right corner, while some of the board is out of the frame."""
        if self.camera.fits or self.paused:
            return None
        width, height = self.camera.size
        room, margin = 0.22 * min(width, height), 0.02 * min(width, height)
        across, down = (
            (room * self.camera.extent / self.camera.extent.max()).clip(room / 8).tolist()
        )
        return Box(width - margin - across, height - margin - down, width - margin, height - margin)

    def point_on_minimap(self, x: float, y: float) -> Vector | None:
        """The point of the board that a pixel stands for, as if the minimap had no edge."""
        if (box := self.minimap) is None:
            return None
        share = (x - box.left) / (box.right - box.left), (y - box.top) / (box.bottom - box.top)
        return np.array(self.camera.extent * share)

    def pick(self, x: float, y: float) -> Hit | None:
        """The cell that is drawn at a pixel."""
        if not Box(0, 0, *self.camera.size).holds(x, y):
            return None
        if (minimap := self.minimap) and (minimap.holds(x, y) or self._counter_box().holds(x, y)):
            return None
        if self.detail is Detail.BLOCKS:
            return pick_blocks(self.camera, self.game, self._styles, x, y)
        return pick_flat(self.camera, x, y)

    def _counter_box(self) -> Box:
        sheet = self.counter_grid()
        x, y, z = sheet.origin
        half, y = sheet.scale / 2, y + sheet.scale / 2
        top_left = self.camera.pixel_of((x - half, y, z - half))
        return Box(
            *top_left, *self.camera.pixel_of((half - x, y, z - half + CELL_DEPTH * sheet.scale))
        )
