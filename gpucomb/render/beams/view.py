"""A Beams puzzle as glyphs for the block kernel, and where they go. It needs no OpenGL.

A glyph is 5 x 7 blocks and a cell must be square, so the camera draws blocks 7/5 as wide. A place
is a row and a column with fractions, counted from the puzzle's top left corner.

There are two animations besides the ripples. A small gate closes over an emitter that has spent its
energy, and two large gates slide over the whole puzzle once it is solved.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.beams.hints import BeamHint
from gpucomb.beams.puzzle import Beams, state_of
from gpucomb.beams.state import cell_of
from gpucomb.compute.draw_types import GlyphGrid, Ripples
from gpucomb.glyphs import LETTER_PITCH, spell
from gpucomb.grid import CELL_DEPTH, CELL_WIDTH, Cell, Shape
from gpucomb.render.beams import glyphs
from gpucomb.render.camera import Camera, Vector
from gpucomb.render.quality import Quality
from gpucomb.render.ripples import RippleSet
from gpucomb.render.styles import Theme

_CELL_SIDE = CELL_DEPTH  # in board space, where a cell is square
_WIDENING = CELL_DEPTH / CELL_WIDTH
_MAX_CELLS = 20_000  # Beams has no levels of detail, so every cell is always 35 blocks
_RECENT_EMITTERS = 60  # how many earlier emitters are looked at to choose a colour
_LONG_NUMBER_HEIGHT = 1.6  # in blocks, which is just above an emitter

_SMALL_GATE_SECONDS = 0.25
_LARGE_GATE_DELAY = 0.6  # seconds in which to see the solved puzzle
_LARGE_GATE_SECONDS = 0.9
_LARGE_GATE_ROWS = 4  # of glyphs
_LONG_AGO = -math.inf  # the start time of an animation that is not to be seen


class Layer(NamedTuple):
    """A rectangle of glyphs on the host, and where it is drawn."""

    glyphs: NDArray[np.uint8]
    is_lettering: bool  # if so, its glyphs are those of gpucomb.glyphs, and not of Beams
    grid: GlyphGrid


class _SmallGate(NamedTuple):
    """Whether an emitter's gate is shut or shutting, and when it last began to move."""

    is_shut: bool
    start_time: float

    def frame(self, now: float) -> int:
        """Return the frame of its animation, from 0 when open to GATE_FRAMES when shut."""
        progress = min(1, (now - self.start_time) / _SMALL_GATE_SECONDS)
        frames_moved = math.ceil(glyphs.GATE_FRAMES * progress)
        return frames_moved if self.is_shut else glyphs.GATE_FRAMES - frames_moved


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
        self._colours = _assign_colours(state.shape, list(state.energies))
        self._gates = {
            emitter: _SmallGate(state.remaining_energy(emitter) == 0, _LONG_AGO)
            for emitter in state.energies
        }
        self._solved_at = _LONG_AGO if puzzle.solved else None
        self._gates_move_until = _LONG_AGO
        self._gates_revision = state.revision  # of the puzzle, when the gates were last updated

    def position_at(self, x: float, y: float) -> Vector:
        """Return the row and column under a pixel, with their fractions."""
        return np.asarray(self.camera.point_at(x, y)[::-1] / _CELL_SIDE - 1)

    def ripple_at(self, cell: Cell, now: float) -> None:
        """Start a ripple in the middle of a cell."""
        row, column = cell
        # In the kernel's blocks, before they are widened. The border adds one cell.
        centre = (column + 1.5) * CELL_WIDTH, (row + 1.5) * CELL_DEPTH
        self.ripples.add(np.array(centre), now)

    def is_idle(self, now: float) -> bool:
        return self.ripples.is_idle(now) and now >= self._gates_move_until

    def cache_key(self, now: float) -> object:
        self._update_gates(now)
        gate_time = min(now, self._gates_move_until)
        return state_of(self.puzzle).revision, self.camera.state, self.cursor, self.hint, gate_time

    def layers(self, now: float) -> list[Layer]:
        """Return all that a frame shows: the puzzle, its long numbers, the cursor and the gates."""
        self._update_gates(now)
        state = state_of(self.puzzle)
        layers = [self._layer(self._board_glyphs(now), row=-1, column=-1)]
        for row, column in state.energies:
            energy = state.remaining_energy((row, column))
            if energy > glyphs.LARGEST_NUMBER:  # too long for one glyph, so it is lettered on top
                centre = row + 0.5, column + 0.5
                layers.append(
                    self._lettering(str(energy), *centre, CELL_WIDTH, _LONG_NUMBER_HEIGHT)
                )
        if self.cursor and self._solved_at is None:
            layers.append(self._layer(np.array([[glyphs.CURSOR]]), *self.cursor))
        return layers + self._large_gates(now)

    def board_ripples(self, now: float) -> Ripples:
        """Return the ripples of the first layer, which is the puzzle. No other layer has any."""
        return self.ripples.rings(now, origin=(0.5, 0.5), unit=1)

    def _update_gates(self, now: float) -> None:
        """If the puzzle has changed, start the animation of each gate that has to move."""
        state = state_of(self.puzzle)
        revision = state.revision
        if revision == self._gates_revision:
            return
        self._gates_revision = revision
        start_time = _LONG_AGO if self.ripples.disabled else now
        for emitter, gate in self._gates.items():
            is_spent = state.remaining_energy(emitter) == 0
            if gate.is_shut != is_spent:
                self._gates[emitter] = _SmallGate(is_spent, start_time)
                self._gates_move_until = start_time + _SMALL_GATE_SECONDS
        if self.puzzle.solved:
            self._solved_at = start_time
            self._gates_move_until = start_time + _LARGE_GATE_DELAY + _LARGE_GATE_SECONDS
        else:
            self._solved_at = None

    def _board_glyphs(self, now: float) -> NDArray[np.uint8]:
        """The floor, the beams, the emitters and the hint, with the border around them."""
        state = state_of(self.puzzle)
        hint = self.hint
        chessboard = np.indices((state.shape.rows, state.shape.columns)).sum(axis=0) % 2
        cells = (glyphs.FLOOR + chessboard).astype(np.uint8)
        for beam, length in state.lengths.items():
            emitter, direction = beam
            is_wrong = hint and hint.is_wrong and hint.beam == beam
            colour = glyphs.WRONG if is_wrong else self._colours[emitter]
            for distance in range(1, length + 1):
                is_tip = distance == length
                cells[cell_of(beam, distance)] = glyphs.beam(colour, direction, is_tip=is_tip)
        for emitter, gate in self._gates.items():
            energy = state.remaining_energy(emitter)
            cells[emitter] = glyphs.emitter(self._colours[emitter], energy, gate.frame(now))
        if hint and not hint.is_wrong:
            _, direction = hint.beam
            tip = cell_of(hint.beam, hint.length)
            cells[tip] = glyphs.beam(glyphs.HINTED, direction, is_tip=True)
        return np.pad(cells, 1, constant_values=glyphs.BORDER)

    def _large_gates(self, now: float) -> list[Layer]:
        """The two gates that slide in over a solved puzzle, and the word on them once they meet."""
        if self._solved_at is None:
            return []
        progress = (now - self._solved_at - _LARGE_GATE_DELAY) / _LARGE_GATE_SECONDS
        if progress <= 0:
            return []

        shape = self.camera.shape
        scale = (shape.rows + 2) / _LARGE_GATE_ROWS  # the side of one of their glyphs, in cells
        columns = math.ceil((shape.columns + 2) / 2 / scale)
        left = np.full((_LARGE_GATE_ROWS, columns), glyphs.GATE)
        right = left.copy()
        left[:, -1] = glyphs.GATE_LEFT_EDGE
        right[:, 0] = glyphs.GATE_RIGHT_EDGE

        # Each starts a frame's width from the middle, and slows down as it arrives.
        remaining = (1 - min(progress, 1)) ** 2
        gap = remaining * self.camera.frame_width / self.camera.scale / _CELL_SIDE
        middle = shape.columns / 2
        height = 2.5 + scale / 2  # clear of the puzzle's blocks
        layers = [
            self._layer(left, -1, middle - gap - columns * scale, scale, height),
            self._layer(right, -1, middle + gap, scale, height),
        ]
        if progress >= 1:
            width = min(0.7 * shape.columns, 2 * shape.rows) * CELL_WIDTH
            half_block = width / 58  # the word is 29 of its own blocks wide
            on_top = height + scale + half_block
            layers.append(self._lettering("SUCCESS", shape.rows / 2, middle, width, on_top))
        return layers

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
