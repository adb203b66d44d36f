"""A Beams puzzle as glyphs for the block kernel, and where they go. It needs no OpenGL.

A glyph is 5 x 7 blocks and a cell must be square, so the camera draws blocks 7/5 as wide. A place
is a row and a column with fractions, counted from the puzzle's top left corner.

Only the cells that are in the picture become glyphs, so a frame of a zoomed puzzle is cheap.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.beams.hints import BeamHint
from gpucomb.beams.puzzle import Beams, state_of
from gpucomb.beams.state import cell_of
from gpucomb.compute.draw_types import GlyphGrid, Ripples
from gpucomb.compute.glyphs import LETTER_PITCH, spell, spell_time
from gpucomb.grid import CELL_DEPTH, CELL_WIDTH, COLUMN_PITCH, Cell, Shape
from gpucomb.render.beams import glyphs
from gpucomb.render.beams.gates import Gates
from gpucomb.render.camera import FRAME_DEPTH, Camera, Vector
from gpucomb.render.quality import Quality
from gpucomb.render.ripples import RippleSet
from gpucomb.render.styles import Theme

_CELL_SIDE = CELL_DEPTH  # in board space, where a cell is square
_WIDENING = CELL_DEPTH / CELL_WIDTH
_MAX_CELLS = 20_000  # Beams has no levels of detail, so every cell is always 35 blocks
_RECENT_EMITTERS = 60  # how many earlier emitters are looked at to choose a colour
_LONG_NUMBER_HEIGHT = 1.6  # in blocks, which is just above an emitter
_EMITTER_TOP = 0.9  # the height of an emitter's plain blocks, where the floor's is 0

_MIN_PIXELS_TO_READ = 2.0  # for each block
_CLOSE_UP_SCALE = FRAME_DEPTH / (15 * _CELL_SIDE)  # at which 15 rows fill the frame


class Layer(NamedTuple):
    """A rectangle of glyphs on the host, and where it is drawn."""

    glyphs: NDArray[np.uint8]
    is_lettering: bool  # if so, its glyphs are those of gpucomb.compute.glyphs, and not of Beams
    grid: GlyphGrid


class _BorderedShape(Shape):
    """A shape whose extent is that of square cells, with a border of one cell all round."""

    @property
    def extent(self) -> tuple[int, int]:
        return (self.columns + 2) * _CELL_SIDE, (self.rows + 2) * _CELL_SIDE


class _WideCamera(Camera):
    """A camera that stretches all that it draws along x, so that a glyph comes out square."""

    def matrix(self) -> NDArray[np.float32]:
        matrix = super().matrix()
        matrix[0] *= _WIDENING
        return matrix


class BeamsView:
    """The View of Beams. Input sets its cursor and its hint, and a BeamsScene draws its layers."""

    def __init__(
        self, puzzle: Beams, theme: Theme, quality: Quality, size: tuple[int, int]
    ) -> None:
        require_drawable(puzzle)
        state = state_of(puzzle)
        self.puzzle = puzzle
        self.theme = theme
        self.quality = quality
        shape = _BorderedShape("square", state.shape.rows, state.shape.columns)
        self.camera: Camera = _WideCamera(shape, theme.camera_pose, size)
        self.ripples = RippleSet()
        self.cursor: Cell | None = None
        self.hint: BeamHint | None = None
        self.seconds: int | None = None  # on the clock, if there is one
        self._colours = _assign_colours(state.shape, list(state.energies))
        self._gates = Gates(state)

    def take_place_of(self, old: "BeamsView") -> None:
        """Keep the camera, the cursor, the hint and the gates of another view of this puzzle."""
        self.cursor = old.cursor
        self.hint = old.hint
        self._gates = old._gates
        if not old.camera.fits:
            self.camera.look_at(old.camera.focus)
            self.camera.scale = old.camera.scale

    def position_at(self, x: float, y: float) -> tuple[float, float]:
        """Return the row and column that are drawn at a pixel, with their fractions."""
        eye, direction = self.camera.ray(x, y)

        def position_at_height(height: float) -> tuple[float, float]:
            across, _, down = (eye + direction * (height - eye[1]) / direction[1]).tolist()
            return down / _CELL_SIDE - 1, across / _CELL_SIDE - 1

        # An emitter stands above the floor, and so hides a strip of the cell behind it.
        row, column = position_at_height(_EMITTER_TOP)
        if (math.floor(row), math.floor(column)) in state_of(self.puzzle).energies:
            return row, column
        return position_at_height(0)

    @property
    def middle_cell(self) -> Cell:
        """The cell that is nearest to the middle of the frame."""
        shape = self.camera.shape
        last = shape.columns - 1, shape.rows - 1
        column, row = (self.camera.focus // _CELL_SIDE - 1).clip(0, last).astype(int).tolist()
        return row, column

    def centre_on(self, cell: Cell, columns: int) -> None:
        """Put a cell in the middle, with this many columns across the frame."""
        camera = self.camera
        camera.centre_on(*cell, columns * _CELL_SIDE / COLUMN_PITCH)
        camera.look_at((np.array(cell[::-1]) + 1.5) * _CELL_SIDE)

    def bring_into_view(self, *cells: Cell, centred: bool = False) -> None:
        """Zoom in if cells are too small to read, and pan until the given cells are in the frame.

        If they do not all fit, the last cell wins. The pan is as short as possible, unless
        `centred`.
        """
        camera = self.camera
        centres = (np.array(cells)[:, ::-1] + 1.5) * _CELL_SIDE
        if camera.pixels_per_block < _MIN_PIXELS_TO_READ and camera.scale < _CLOSE_UP_SCALE:
            camera.scale = _CLOSE_UP_SCALE
            self._centre_on(centres.mean(axis=0))
        if camera.fits:
            return
        # How far a cell's centre may be from the focus, while its neighbours are in the frame too.
        reach = (self._half_frame - 1.5 * _CELL_SIDE).clip(0)
        if centred and (abs(centres - camera.focus) > reach).any():
            self._centre_on(centres.mean(axis=0))
        for centre in centres:
            camera.look_at(camera.focus.clip(centre - reach, centre + reach))

    def ripple_at(self, cell: Cell, now: float) -> None:
        """Start a ripple in the middle of a cell."""
        row, column = cell
        # In the kernel's blocks, before they are widened. The border adds one cell.
        centre = (column + 1.5) * CELL_WIDTH, (row + 1.5) * CELL_DEPTH
        self.ripples.add(np.array(centre), now)

    def is_idle(self, now: float) -> bool:
        return self.ripples.is_idle(now) and now >= self._gates.end_time

    def cache_key(self, now: float) -> object:
        self._update_gates(now)
        times = self.seconds, min(now, self._gates.end_time)
        return state_of(self.puzzle).revision, self.camera.state, self.cursor, self.hint, times

    def layers(self, now: float) -> list[Layer]:
        """Return all that a frame shows: the puzzle, its long numbers, the cursor and the clock."""
        self._update_gates(now)
        state = state_of(self.puzzle)
        rows, columns = self._cells_in_view()
        emitters = [cell for cell in product(rows, columns) if cell in state.energies]
        board = self._board_glyphs(rows, columns, emitters, now)
        layers = [self._layer(board, rows.start, columns.start)]
        for row, column in emitters:
            energy = state.remaining_energy((row, column))
            if energy > glyphs.LARGEST_NUMBER:  # too long for one glyph, so it is lettered on top
                centre = row + 0.5, column + 0.5
                layers.append(
                    self._lettering(str(energy), *centre, CELL_WIDTH, _LONG_NUMBER_HEIGHT)
                )
        if self.cursor and not self.puzzle.solved:
            layers.append(self._layer(np.array([[glyphs.CURSOR]]), *self.cursor))
        return layers + self._heading()

    def board_ripples(self, now: float) -> Ripples:
        """Return the ripples of the first layer, which is the puzzle. No other layer has any."""
        rows, columns = self._cells_in_view()
        first_block = (columns.start + 1) * CELL_WIDTH + 0.5, (rows.start + 1) * CELL_DEPTH + 0.5
        return self.ripples.rings(now, origin=first_block, unit=1)

    @property
    def _half_frame(self) -> Vector:
        """How far the frame reaches from the focus, in board space."""
        frame: Vector = np.array((self.camera.frame_width, FRAME_DEPTH))
        return frame / (2 * self.camera.scale)

    def _centre_on(self, point: Vector) -> None:
        """Put a point as near to the middle as it can be while the puzzle fills the frame."""
        extent = self.camera.extent
        margin = np.minimum(self._half_frame, extent / 2)
        self.camera.look_at(point.clip(margin, extent - margin))

    def _update_gates(self, now: float) -> None:
        self._gates.follow_puzzle(now, is_animated=not self.ripples.disabled)

    def _cells_in_view(self) -> tuple[range, range]:
        """The rows and columns in the picture, with a margin for blocks that lean in.

        The border is among them: it starts at row and column -1.
        """
        shape = self.camera.shape
        limit = np.array((shape.columns, shape.rows))
        least, greatest = (point // _CELL_SIDE - 1 for point in self.camera.bounds())
        left, top = (least - 1).clip(-1, limit).astype(int).tolist()
        right, bottom = (greatest + 1).clip(-1, limit).astype(int).tolist()
        return range(top, bottom + 1), range(left, right + 1)

    def _board_glyphs(
        self, rows: range, columns: range, emitters: list[Cell], now: float
    ) -> NDArray[np.integer]:
        """The floor, the border, the beams, the emitters and the hint, in a rectangle of cells."""
        state = state_of(self.puzzle)
        hint = self.hint
        row_of, column_of = np.ix_(rows, columns)
        is_border = np.isin(row_of, (-1, state.shape.rows))
        is_border = is_border | np.isin(column_of, (-1, state.shape.columns))
        cells = np.where(is_border, glyphs.BORDER, glyphs.FLOOR + (row_of + column_of) % 2)

        def put(cell: Cell, glyph: int) -> None:
            row, column = cell
            if row in rows and column in columns:
                cells[row - rows.start, column - columns.start] = glyph

        for cell in product(rows, columns):
            beam = state.owners.get(cell)
            if beam is None:
                continue
            emitter, direction = beam
            is_wrong = hint and hint.is_wrong and hint.beam == beam
            colour = glyphs.WRONG if is_wrong else self._colours[emitter]
            is_tip = cell == cell_of(beam, state.lengths[beam])
            put(cell, glyphs.beam(colour, direction, is_tip=is_tip))
        for emitter in emitters:
            energy = state.remaining_energy(emitter)
            gate_frame = math.ceil(
                glyphs.GATE_FRAMES * self._gates.by_emitter[emitter].closure(now)
            )
            put(emitter, glyphs.emitter(self._colours[emitter], energy, gate_frame))
        if hint and not hint.is_wrong:
            _, direction = hint.beam
            put(cell_of(hint.beam, hint.length), glyphs.beam(glyphs.HINTED, direction, is_tip=True))
        return cells

    def _heading(self) -> list[Layer]:
        """The clock and the word of a win, above the puzzle. A zoom leaves them no room."""
        parts = [spell("SUCCESS")] * self.puzzle.solved
        if self.seconds is not None:
            parts.append(spell("  " * len(parts)) + spell_time(self.seconds))
        letters = [glyph for part in parts for glyph in part]
        if not letters or not self.camera.fits:
            return []
        width = len(letters) * LETTER_PITCH + 1
        scale = min(0.8, self.camera.frame_width / width) / self.camera.scale
        left = (self.camera.shape.columns - scale * width / CELL_WIDTH) / 2
        return [self._layer(np.array([letters]), -1 - 1.1 * scale, left, scale, is_lettering=True)]

    def _lettering(
        self, text: str, row: float, column: float, width: float, height: float
    ) -> Layer:
        """A line of text that is centred on a place, and `width` blocks wide."""
        scale = width / (len(text) * LETTER_PITCH + 1)
        top = row - scale / 2
        left = column - width / 2 / CELL_WIDTH
        return self._layer(np.array([spell(text)]), top, left, scale, height, is_lettering=True)

    def _layer(
        self,
        cells: NDArray[np.integer],
        row: float,
        column: float,
        scale: float = 1,
        height: float = 0,
        *,
        is_lettering: bool = False,
    ) -> Layer:
        """Place glyphs with their top left corner at a row and column, magnified by `scale`."""
        x, y, z = self.camera.to_world((column + 1) * _CELL_SIDE, height, (row + 1) * _CELL_SIDE)
        block_size = scale * self.camera.scale
        origin = x / _WIDENING + block_size / 2, y, z + block_size / 2
        column_pitch = LETTER_PITCH if is_lettering else CELL_WIDTH
        rows, columns = cells.shape
        grid = GlyphGrid(rows, columns, (column_pitch, CELL_DEPTH), (0, 0), origin, block_size)
        return Layer(cells.astype(np.uint8), is_lettering, grid)


def require_drawable(puzzle: Beams) -> None:
    """Raise ValueError if a puzzle has too many cells to draw."""
    if state_of(puzzle).shape.cells > _MAX_CELLS:
        raise ValueError(f"a puzzle of over {_MAX_CELLS:,} cells is too large to show")


def _assign_colours(shape: Shape, emitters: list[Cell]) -> dict[Cell, int]:
    """Give each emitter in turn the colour whose nearest earlier use is farthest away.

    The turns go along the puzzle's longer side, so a transposed puzzle gets the same colours.
    """
    if shape.rows > shape.columns:
        order = sorted(emitters)
    else:
        order = sorted(emitters, key=lambda cell: cell[::-1])
    colours: dict[Cell, int] = {}
    for index, emitter in enumerate(order):
        nearest = [math.inf] * glyphs.EMITTER_COLOURS
        for other in order[max(0, index - _RECENT_EMITTERS) : index]:
            colour = colours[other]
            nearest[colour] = min(nearest[colour], math.dist(emitter, other))
        colours[emitter] = nearest.index(max(nearest))
    return colours
