"""What is where in the picture of Minesweeper: all that drawing and input share. No OpenGL."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.draw_types import Colour, GlyphGrid, Ripples
from gpucomb.compute.glyphs import LETTER_PITCH, spell, spell_time
from gpucomb.grid import CELL_DEPTH, COLUMN_PITCH, ROW_PITCH, Cell
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.params import Status
from gpucomb.mines.position import Position
from gpucomb.mines.sectors import Sectors
from gpucomb.mines.visible import Visible, visible_of
from gpucomb.render.camera import Camera, Vector
from gpucomb.render.mines.artwork import Outline
from gpucomb.render.mines.picking import Hit, pick_blocks, pick_flat, pick_outlined
from gpucomb.render.quality import Quality
from gpucomb.render.ripples import RippleSet
from gpucomb.render.styles import Theme
from gpucomb.symbols import Symbol

# The pixels for each block below which a level of detail would only be noise.
_MIN_PIXELS_FOR_BLOCKS = 2.0
_MIN_PIXELS_FOR_SPRITES = 0.7
_MIN_PIXELS_TO_READ = 1.0
_MAX_LAST_CELLS = 2000
_SMALL_BOARD_CELLS = 500  # this few are drawn as blocks, however small the picture is
# Zoomed out, a ripple's unit of distance is this long in world space, so that it stays visible.
_FAR_RIPPLE_UNIT = 0.6
_COUNTER_OFFSET = 5.5  # in blocks, from the board's top edge to the counter's middle
# The counter is moved this far along the line from the eye, and shrunk to match. It looks the
# same, but no block can cover it.
COUNTER_DISTANCE = 0.5
_HEADER_HEIGHT = 0.06  # as a fraction of the picture's
# These are fractions of the picture's shorter side.
_MINIMAP_SIZE = 0.22
_MINIMAP_MARGIN = 0.02
_MINIMAP_MAX_ASPECT = 8  # a thinner board is stretched, so that it can still be clicked

_ENDINGS = {Status.WON: "SUCCESS", Status.LOST: "FAILURE"}


class Detail(Enum):
    """The levels of detail, from near to far."""

    BLOCKS = "blocks"  # 35 cubes for each cell
    SPRITES = "sprites"  # one quad for each cell
    OVERVIEW = "overview"  # one texel for each bin of cells


class Box(NamedTuple):
    """A rectangle of pixels."""

    left: float
    top: float
    right: float
    bottom: float

    def contains(self, x: float, y: float) -> bool:
        """Whether a pixel lies inside."""
        return self.left <= x < self.right and self.top <= y < self.bottom


@dataclass(frozen=True, eq=False)
class Overlay:
    """Glyphs or decals for a rectangle of cells, which are drawn until the next move."""

    rows: range
    columns: range
    glyphs: NDArray[np.uint8]
    revision: int  # of the board that they were made for

    @classmethod
    def of(cls, by_cell: Mapping[Cell, int], revision: int) -> "Overlay":
        """Return the smallest overlay that holds these cells' values. Its other cells are 0."""
        cells = np.array(list(by_cell))
        top, left = cells.min(axis=0).tolist()
        bottom, right = (cells.max(axis=0) + 1).tolist()
        glyphs = np.zeros((bottom - top, right - left), np.uint8)
        glyphs[cells[:, 0] - top, cells[:, 1] - left] = list(by_cell.values())
        return cls(range(top, bottom), range(left, right), glyphs, revision)


class Advice(NamedTuple):
    """What the solver has drawn over the board. See artwork.py for their pictures."""

    markers: Overlay | None  # a hint's cell, and the clues that prove it
    chances: Overlay | None


class MinesView:
    """The View of Minesweeper. Input sets its attributes, and a MinesScene draws it.

    The renderer reads the board only through `cells`. It uses `game` only for the counter.
    """

    def __init__(
        self, game: Game | Position, theme: Theme, quality: Quality, size: tuple[int, int]
    ) -> None:
        self.game = game
        self.theme = theme
        self.quality = quality
        self.cells: Visible = visible_of(game)
        self.sectors = Sectors(state_of(game)) if isinstance(game, Game) else None
        self.outline = Outline.of(theme, game.grid)
        self.camera = Camera(self.cells.shape, theme.camera_pose, size, self.outline.stretch)
        self.ripples = RippleSet()
        self.overlay: Advice | None = None
        self.pressed: Overlay | None = None  # the cells that a mouse button holds down
        self.cursor: Cell | None = None  # the keyboard's
        self.hovered: Cell | None = None  # the cell under the pointer
        self.seconds: int | None = None  # on the clock, if there is one
        self.paused = False
        self.show_frontier = False  # the hidden cells that touch open ones
        self.min_pixels_for_sprites = _MIN_PIXELS_FOR_SPRITES
        self._styles = theme.styles()

    def take_place_of(self, old: "MinesView") -> None:
        """Keep the camera, the cursor and the overlay of another view of the same board."""
        self.cursor = old.cursor
        self.overlay = old.overlay
        if not old.camera.fits:
            self.camera.look_at(old.camera.focus)
            self.camera.scale = max(old.camera.scale, self.camera.fitting_scale)

    @property
    def detail(self) -> Detail:
        """The finest level of detail that can be made out, and that the quality can afford."""
        rows, columns = self.camera.cells_in_view()
        cells = len(rows) * len(columns)
        pixels = self.camera.pixels_per_block
        blocks_are_worthwhile = pixels >= _MIN_PIXELS_FOR_BLOCKS or cells <= _SMALL_BOARD_CELLS
        has_blocks = not self.theme.is_smooth
        if has_blocks and cells <= self.quality.block_cells and blocks_are_worthwhile:
            return Detail.BLOCKS
        sprites_are_worthwhile = (
            pixels >= self.min_pixels_for_sprites or cells <= _SMALL_BOARD_CELLS
        )
        if cells <= self.quality.sprites and sprites_are_worthwhile:
            return Detail.SPRITES
        return Detail.OVERVIEW

    @property
    def is_readable(self) -> bool:
        """Whether a cell is drawn large enough to read, and so to play."""
        is_small_board = self.cells.shape.cells <= _SMALL_BOARD_CELLS
        is_large_enough = self.camera.pixels_per_block >= _MIN_PIXELS_TO_READ
        return is_small_board or (is_large_enough and self.detail is not Detail.OVERVIEW)

    @property
    def has_few_hidden_cells(self) -> bool:
        """Whether so few unflagged cells are hidden that the overview should light each one up."""
        if isinstance(self.game, Position):
            return False
        cells = self.cells.shape.cells
        hidden = cells - sum(state_of(self.game).counts)
        return hidden <= min(_MAX_LAST_CELLS, cells // 1000)

    def centre_on(self, cell: Cell, columns: int) -> None:
        """Put a cell in the middle, with this many columns across the frame."""
        self.camera.centre_on(*cell, columns)

    def cache_key(self, now: float) -> object:
        return self.scene_key, self.hovered

    @property
    def scene_key(self) -> object:
        """A cache key for the frame without its ripples and the pointer's marker.

        That marker is too dim to change the bloom, so moving it needs no full frame.
        """
        ui_state = (
            self.overlay,
            self.pressed,
            self.cursor,
            self.seconds,
            self.paused,
            self.show_frontier,
        )
        return self.cells.revision, self.camera.state, ui_state

    def is_idle(self, now: float) -> bool:
        return self.ripples.is_idle(now)

    def glyph_grid(self, rows: range, columns: range, now: float) -> tuple[GlyphGrid, Ripples]:
        """Return where a rectangle of cells is drawn, and the ripples over it.

        With a step above 1, the ranges give the first cell of each bin.
        """
        shape = self.camera.shape
        scale = self.camera.scale
        # The centre of the first block.
        x = columns.start * COLUMN_PITCH + 0.5
        z = rows.start * ROW_PITCH + 0.5
        origin = self.camera.to_world(x, 0, z)
        pitch = COLUMN_PITCH * columns.step, ROW_PITCH * rows.step
        first_offset = shape.column_offset(columns.start)
        second_offset = shape.column_offset(columns.start + columns.step)
        grid = GlyphGrid(
            len(rows), len(columns), pitch, (first_offset, second_offset), origin, scale
        )
        unit = 1 if self.detail is Detail.BLOCKS else max(1, _FAR_RIPPLE_UNIT / scale)
        return grid, self.ripples.rings(now, (x, z), unit)

    @property
    def counter(self) -> str:
        """The text above the board: the mines that are left, the ending, or "PAUSED"."""
        if self.paused:
            return "PAUSED"
        if isinstance(self.game, Position):
            return self._mines_left_in_position
        return _ENDINGS.get(self.game.status, f"{self.game.mines_left:,}")

    @property
    def counter_colour(self) -> Colour:
        """The counter's colour, which tells a win from a loss at a glance."""
        colours = {"SUCCESS": self.theme.success, "FAILURE": self.theme.failure}
        return colours.get(self.counter, self.theme.lettering)

    @cached_property
    def _mines_left_in_position(self) -> str:
        if self.game.mines is None:
            return " "
        marked = np.isin(self.game.symbols(), (Symbol.FLAG, Symbol.WRONG_FLAG, Symbol.EXPLODED))
        return f"{self.game.mines - np.count_nonzero(marked):,}"

    @property
    def lettering(self) -> list[int]:
        """The glyphs of the counter, followed by those of the clock if there is one."""
        glyphs = spell(self.counter)
        if self.seconds is not None:
            glyphs += spell("  ") + spell_time(self.seconds)
        return glyphs

    @property
    def header_height(self) -> int:
        """The pixels at the top that are kept clear for the counter, unless the board fits."""
        return 0 if self.camera.fits else max(1, round(_HEADER_HEIGHT * self.camera.size[1]))

    def counter_grid(self) -> GlyphGrid:
        """Place the lettering above the board, or in the header if the board does not fit."""
        camera = self.camera
        letters = len(self.lettering)
        width = letters * LETTER_PITCH + 1
        scale = min(1, camera.frame_width / width)
        if camera.fits:
            middle = camera.to_world(0, 0, 0)[2] - _COUNTER_OFFSET * scale
        else:
            top, bottom = (self._world_depth_at(y) for y in (0, self.header_height))
            middle = (top + bottom) / 2
            scale = min(scale, (bottom - top) / (CELL_DEPTH + 1))
        first_block = np.array(((1 - width) / 2 * scale, 0, middle - (CELL_DEPTH - 1) / 2 * scale))
        x, y, z = (camera.eye + (first_block - camera.eye) * COUNTER_DISTANCE).tolist()
        pitch = LETTER_PITCH, 0
        return GlyphGrid(1, letters, pitch, (0, 0), (x, y, z), scale * COUNTER_DISTANCE)

    def _world_depth_at(self, y: float) -> float:
        """The z in world space that a row of pixels shows, at a height of 0."""
        _, direction = self.camera.ray(0, y)
        eye = self.camera.eye
        return float(eye[2] - direction[2] * eye[1] / direction[1])

    @property
    def has_minimap(self) -> bool:
        """Whether the minimap shows, as it does while the board does not fit."""
        return not (self.paused or self.camera.fits)

    @property
    def minimap(self) -> Box | None:
        """The minimap's pixels, at the bottom right, if it shows."""
        if not self.has_minimap:
            return None
        camera = self.camera
        width, height = camera.size
        longer_side = _MINIMAP_SIZE * min(width, height)
        sides = longer_side * camera.extent / camera.extent.max()
        across, down = sides.clip(longer_side / _MINIMAP_MAX_ASPECT).tolist()
        margin = _MINIMAP_MARGIN * min(width, height)
        right = width - margin
        bottom = height - margin
        return Box(right - across, bottom - down, right, bottom)

    def point_on_minimap(self, x: float, y: float) -> Vector | None:
        """Return the board's point for a pixel of the minimap, or None if there is no minimap.

        A pixel beyond the minimap's edge gives a point beyond the board's.
        """
        box = self.minimap
        if box is None:
            return None
        across = (x - box.left) / (box.right - box.left)
        down = (y - box.top) / (box.bottom - box.top)
        return np.array(self.camera.extent * (across, down))

    def pick(self, x: float, y: float) -> Hit | None:
        """Return the cell that is drawn at a pixel and the point that was hit, or None."""
        if not Box(0, self.header_height, *self.camera.size).contains(x, y):
            return None
        minimap = self.minimap
        if minimap and minimap.contains(x, y):
            return None
        if self.theme.is_smooth:
            return pick_outlined(self.camera, self.outline, x, y)
        if self.detail is Detail.BLOCKS:
            return pick_blocks(self.camera, self.cells, self._styles, x, y)
        return pick_flat(self.camera, x, y)
