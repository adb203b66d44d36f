"""A Beams puzzle as glyphs for the block kernel, and where they go. It needs no OpenGL.

A glyph is 5 x 7 blocks and a cell must be square, so the camera draws blocks 7/5 as wide.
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
from gpucomb.render.beams import glyphs as glyph
from gpucomb.render.camera import Camera, Vector
from gpucomb.render.quality import Quality
from gpucomb.render.ripples import RippleSet
from gpucomb.render.themes import Theme

_SIDE, _WIDENING = CELL_DEPTH, CELL_DEPTH / CELL_WIDTH
_SMALL_GATE_SECONDS, _LARGE_GATE_WAIT, _LARGE_GATE_SECONDS = 0.25, 0.6, 0.9
_GATE_ROWS, _RECENT_EMITTERS = 4, 60
_MOST_CELLS = 20_000
_LONG_AGO = -math.inf


class Layer(NamedTuple):
    glyphs: NDArray[np.uint8]
    is_lettering: bool  # drawn in the theme's styles, and not in those of beams_glyphs
    sheet: GlyphGrid
    ripples: Ripples


class _Framed(Shape):
    @property
    def extent(self) -> tuple[int, int]:
        return (self.columns + 2) * _SIDE, (self.rows + 2) * _SIDE


class _WideCamera(Camera):
    def matrix(self) -> NDArray[np.float32]:
        matrix = super().matrix()
        matrix[0] *= _WIDENING
        return matrix


class BeamsView:
    def __init__(
        self, puzzle: Beams, theme: Theme, quality: Quality, size: tuple[int, int]
    ) -> None:
        self.puzzle, self.theme, self.quality = puzzle, theme, quality
        require_drawable(puzzle)
        shape = state_of(puzzle).shape
        self.energies = state_of(puzzle).energies
        self.camera: Camera = _WideCamera(
            _Framed("square", shape.rows, shape.columns), theme.camera_pose, size
        )
        self.ripples = RippleSet()
        self.cursor: Cell | None = None
        self.hint: BeamHint | None = None
        self._colours = _colours_of(shape, list(self.energies))
        # When each small gate last began to close or to open, and the large ones to close.
        self._gates = {
            cell: (state_of(puzzle).remaining_energy(cell) == 0, _LONG_AGO)
            for cell in self.energies
        }
        self._solved_at = _LONG_AGO if puzzle.solved else None
        self._moving_until, self._followed = _LONG_AGO, state_of(puzzle).revision

    def place_at(self, x: float, y: float) -> Vector:
        """The row and column under a pixel, with their fractions."""
        return np.asarray(self.camera.point_at(x, y)[::-1] / _SIDE - 1)

    def ripple_at(self, cell: Cell, now: float) -> None:
        self.ripples.add(np.array(((cell[1] + 1.5) * CELL_WIDTH, (cell[0] + 1.5) * _SIDE)), now)

    def is_idle(self, now: float) -> bool:
        return self.ripples.is_idle(now) and now >= self._moving_until

    def cache_key(self, now: float) -> object:
        """Stands for all of a frame but its ripples."""
        self._follow(now)
        gates = min(now, self._moving_until)
        return state_of(self.puzzle).revision, self.camera.state, self.cursor, self.hint, gates

    def layers(self, now: float) -> list[Layer]:
        self._follow(now)
        ripples = self.ripples.rings(now, (0.5, 0.5), 1)
        layers = [self._layer(self._board(now), False, -1, -1)._replace(ripples=ripples)]
        for cell in self.energies:  # a number too long for one glyph is lettered on top
            if (left := state_of(self.puzzle).remaining_energy(cell)) > glyph.LARGEST_NUMBER:
                layers.append(
                    self._lettering(str(left), cell[0] + 0.5, cell[1] + 0.5, CELL_WIDTH, 1.6)
                )
        if self.cursor and self._solved_at is None:
            layers.append(self._layer(np.array([[glyph.CURSOR]]), False, *self.cursor))
        return layers + self._large_gates(now)

    def _follow(self, now: float) -> None:
        """Set the gates going after a move."""
        if (revision := state_of(self.puzzle).revision) == self._followed:
            return
        self._followed, began = revision, _LONG_AGO if self.ripples.disabled else now
        for cell, (was_shut, _) in self._gates.items():
            if was_shut != (state_of(self.puzzle).remaining_energy(cell) == 0):
                self._gates[cell], self._moving_until = (
                    (not was_shut, began),
                    began + _SMALL_GATE_SECONDS,
                )
        self._solved_at = began if self.puzzle.solved else None
        if self.puzzle.solved:
            self._moving_until = began + _LARGE_GATE_WAIT + _LARGE_GATE_SECONDS

    def _board(self, now: float) -> NDArray[np.uint8]:
        shape = state_of(self.puzzle).shape
        lengths = state_of(self.puzzle).lengths
        cells = (glyph.FLOOR + np.indices((shape.rows, shape.columns)).sum(axis=0) % 2).astype(
            np.uint8
        )
        for beam, length in lengths.items():
            wrong = self.hint and self.hint.is_wrong and self.hint.beam == beam
            colour = glyph.WRONG if wrong else self._colours[beam[0]]
            for distance in range(1, length + 1):
                cells[cell_of(beam, distance)] = glyph.beam(
                    colour, beam[1], is_tip=distance == length
                )
        for cell, (is_shut, began) in self._gates.items():
            moved = math.ceil(glyph.GATE_STAGES * min(1, (now - began) / _SMALL_GATE_SECONDS))
            stage = moved if is_shut else glyph.GATE_STAGES - moved
            cells[cell] = glyph.emitter(
                self._colours[cell], state_of(self.puzzle).remaining_energy(cell), stage
            )
        if self.hint and not self.hint.is_wrong:
            beam = self.hint.beam
            cells[cell_of(beam, self.hint.length)] = glyph.beam(glyph.HINTED, beam[1], is_tip=True)
        return np.pad(cells, 1, constant_values=glyph.FRAME)

    def _large_gates(self, now: float) -> list[Layer]:
        if (
            self._solved_at is None
            or (share := (now - self._solved_at - _LARGE_GATE_WAIT) / _LARGE_GATE_SECONDS) <= 0
        ):
            return []
        shape = self.camera.shape
        size = (shape.rows + 2) / _GATE_ROWS
        columns = math.ceil((shape.columns + 2) / 2 / size)
        gap = (1 - min(share, 1)) ** 2 * self.camera.frame_width / self.camera.scale / _SIDE
        left = np.full((_GATE_ROWS, columns), glyph.GATE)
        right, middle = left.copy(), shape.columns / 2
        left[:, -1], right[:, 0] = glyph.GATE_LEFT_EDGE, glyph.GATE_RIGHT_EDGE
        starts, height = (middle - gap - columns * size, middle + gap), 2.5 + size / 2
        layers = [
            self._layer(g, False, -1, s, size, height)
            for g, s in zip((left, right), starts, strict=True)
        ]
        if share >= 1:
            width = min(0.7 * shape.columns, 2 * shape.rows) * CELL_WIDTH
            layers.append(
                self._lettering(
                    "SUCCESS", shape.rows / 2, middle, width, height + size + width / 58
                )
            )
        return layers

    def _lettering(
        self, text: str, row: float, column: float, width: float, height: float
    ) -> Layer:
        """Centred on a place, and this many blocks wide."""
        size = width / (len(text) * LETTER_PITCH + 1)
        corner = row - size / 2, column - width / 2 / CELL_WIDTH
        return self._layer(np.array([spell(text)]), True, *corner, size, height)

    def _layer(
        self,
        glyphs: NDArray[np.integer],
        is_lettering: bool,
        row: float,
        column: float,
        size: float = 1,
        height: float = 0,
    ) -> Layer:
        """Its top left corner lies at this row and column, and its blocks are of this size."""
        x, y, z = self.camera.to_world((column + 1) * _SIDE, height, (row + 1) * _SIDE)
        scale, pitch = (
            size * self.camera.scale,
            (LETTER_PITCH if is_lettering else CELL_WIDTH, _SIDE),
        )
        origin = x / _WIDENING + scale / 2, y, z + scale / 2
        sheet = GlyphGrid(glyphs.shape[0], glyphs.shape[1], pitch, (0, 0), origin, scale)
        return Layer(glyphs.astype(np.uint8), is_lettering, sheet, Ripples())


def require_drawable(puzzle: Beams) -> None:
    if state_of(puzzle).shape.cells > _MOST_CELLS:
        raise ValueError(f"a puzzle of over {_MOST_CELLS:,} cells is too large to show")


def _colours_of(shape: Shape, emitters: list[Cell]) -> dict[Cell, int]:
    """Each takes the colour whose nearest holder is farthest. A transposed puzzle gets the same."""
    colours: dict[Cell, int] = {}
    order = sorted(emitters, key=lambda cell: cell if shape.rows > shape.columns else cell[::-1])
    for number, cell in enumerate(order):
        nearest = [math.inf] * glyph.COLOURS
        for other in order[max(0, number - _RECENT_EMITTERS) : number]:
            nearest[colours[other]] = min(nearest[colours[other]], math.dist(cell, other))
        colours[cell] = nearest.index(max(nearest))
    return colours
