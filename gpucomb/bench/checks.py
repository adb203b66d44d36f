"""Is a result right? These share no code with the kernels, nor with their twins."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.draw_types import RIPPLE_WIDTH, Ripples
from gpucomb.compute.types import Checksum, Plane
from gpucomb.grid import Cell
from gpucomb.mines.game import Game, state_of
from gpucomb.symbols import Symbol

_SAMPLES, _SAMPLE_SIDE = 6, 200


class Mismatch(RuntimeError):
    """A result is wrong: a bug, or a fault in the card or its memory."""


def require(holds: object, what: str) -> None:
    if not holds:
        raise Mismatch(f"wrong result: {what}")


class Repeatable:
    """Holds each result against the first."""

    def __init__(self, what: str) -> None:
        self._what = what
        self.first: Checksum | None = None

    def __call__(self, result: Checksum) -> None:
        self.first = self.first or result
        was, now = self.first.fingerprint, result.fingerprint
        require(result == self.first, f"{self._what} had checksum {was:016x}, and now {now:016x}")


def check_layout(game: Game) -> Checksum:
    state = state_of(game)
    mines = state.checksum(Plane.MINE)
    require(mines.cells == game.mines, f"{mines.cells:,} mines were laid, not {game.mines:,}")
    return mines


def check_flood(game: Game, first: Cell) -> Checksum:
    """Of an unmarked game after one reveal: its totals, and the rules in some samples of it."""
    state = state_of(game)
    opened = state.checksum(Plane.FLAG)
    require(opened == state.checksum(Plane.UNSURE), "the two planes of open cells differ")
    require(opened.cells == game.revealed + game.exploded, "the open cells were miscounted")
    for top, left in _samples(game, first):
        _check_sample(game, top, left, first)
    return opened


def check_solution(game: Game) -> Checksum:
    """In some samples: every flag is a mine, and no single clue has anything left to tell."""
    require(game.exploded == 0, "the solver exploded a mine")
    for top, left in _samples(game, (game.rows // 2, game.columns // 2)):
        window = slice(top, top + _SAMPLE_SIDE), slice(left, left + _SAMPLE_SIDE)
        shown, where = game.symbols(*window), f"near cell ({top}, {left})"
        require(game.mine_mask(*window)[shown == Symbol.FLAG].all(), f"a flag is wrong {where}")
        owed = shown - _neighbours_set(game.grid, shown == Symbol.FLAG)
        room = _neighbours_set(game.grid, shown == Symbol.HIDDEN)
        telling = (shown <= Symbol.EIGHT) & (room > 0) & ((owed == 0) | (owed == room))
        require(not telling[1:-1, 1:-1].any(), f"the solver stopped early {where}")
    state = state_of(game)
    return state.checksum(Plane.FLAG)


def _samples(game: Game, first: Cell) -> Iterator[Cell]:
    chance, size = np.random.default_rng(0), (game.rows, game.columns)
    for middle in (first, (0, 0), size, *chance.integers(size, size=(_SAMPLES, 2)).tolist()):
        top, left = (max(0, at - _SAMPLE_SIDE // 2) // 2 * 2 for at in middle)
        yield top, left


def expected_wave(
    ripples: Ripples, x: NDArray[np.float64], z: NDArray[np.float64]
) -> NDArray[np.float64]:
    wave = np.zeros(x.shape)
    for centre_x, centre_z, front, strength in ripples.rings[: ripples.count].tolist():
        behind = front - np.hypot(x - centre_x, z - centre_z) / ripples.unit
        wave += (1 - np.cos(2 * np.pi * (behind / RIPPLE_WIDTH).clip(0, 1))) * strength
    return wave


def _check_sample(game: Game, top: int, left: int, first: Cell) -> None:
    window = slice(top, top + _SAMPLE_SIDE), slice(left, left + _SAMPLE_SIDE)
    shown, mines = game.symbols(*window), game.mine_mask(*window)
    is_open = (shown <= Symbol.EIGHT) | (shown == Symbol.EXPLODED)
    due = _neighbours_set(game.grid, shown == Symbol.ZERO) > 0
    if 0 <= first[0] - top < _SAMPLE_SIDE and 0 <= first[1] - left < _SAMPLE_SIDE:
        due[first[0] - top, first[1] - left] = True
    numbered = (shown > Symbol.EIGHT) | (shown == _neighbours_set(game.grid, mines))
    right = (is_open == due) & numbered
    require(right[1:-1, 1:-1].all(), f"the flood breaks the rules near cell ({top}, {left})")


def _neighbours_set(grid: str, cells: NDArray[np.bool_]) -> NDArray[np.int_]:
    padded = np.pad(cells, 1).astype(int)
    sides = padded[:, :-2] + padded[:, 2:]
    above, below = sides[:-2].copy(), sides[2:].copy()
    if grid == "hex":
        above[:, ::2] = below[:, 1::2] = 0
    return np.asarray(padded[:-2, 1:-1] + padded[2:, 1:-1] + sides[1:-1] + above + below)
