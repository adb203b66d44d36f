"""A game's progress and a small picture of it, which an autosave keeps in its header."""

import re
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gpucomb.beams import puzzle
from gpucomb.beams.puzzle import Beams
from gpucomb.compute.tiling import ceil_div
from gpucomb.grid import Shape
from gpucomb.mines.game import Game, state_of

# A picture has a character for each square bin of cells. A digit tells how much of the bin is done,
# from 0 for nothing to 9 for all.
FULL_SHADE = 9
EXPLODED = "x"
FLAG = "f"
EMITTER = "e"

_MAX_SIDE = 64  # in bins
_ROW = re.compile(f"[0-9{EXPLODED}{FLAG}{EMITTER}]{{1,{_MAX_SIDE}}}")
_MAX_SCARRED_BIN_SIDE = 16  # in a larger bin, one exploded mine would hide all else


class Preview(NamedTuple):
    """What the list of games in progress shows of a board, without reading the board."""

    done: int  # the safe cells that are open or, in Beams, the cells that beams cover
    picture: list[str]  # row by row

    @classmethod
    def of(cls, game: Game | Beams) -> Self:
        """The preview of a game as it stands."""
        if isinstance(game, Beams):
            done, characters = len(puzzle.state_of(game).owners), _draw_beams(game)
        else:
            done, characters = game.revealed, _draw_mines(game)
        return cls(done, ["".join(row) for row in characters.tolist()])

    @classmethod
    def from_stored(cls, stored: object, cells_to_do: int) -> Self | None:
        """Return the preview in a file's header, or None if it is missing or makes no sense."""
        match stored:
            case {"done": int(done), "picture": list(rows)} if 0 < len(rows) <= _MAX_SIDE:
                are_rows = all(isinstance(row, str) and _ROW.fullmatch(row) for row in rows)
                if are_rows and len(set(map(len, rows))) == 1 and 0 <= done <= cells_to_do:
                    return cls(done, rows)
        return None


def _draw_mines(game: Game) -> NDArray[np.str_]:
    state = state_of(game)
    side = _bin_side(state.shape)
    counts = state.bin_counts(range(0, game.rows, side), range(0, game.columns, side))
    is_open, exploded, flagged, _ = np.moveaxis(state.backend.to_host(counts), -1, 0)
    safe_share = 1 - game.mines / state.shape.cells
    characters = _shades(is_open / safe_share)
    characters[flagged == 1] = FLAG
    if side <= _MAX_SCARRED_BIN_SIDE:
        characters[exploded > 0] = EXPLODED
    return characters


def _draw_beams(game: Beams) -> NDArray[np.str_]:
    state = puzzle.state_of(game)
    side = _bin_side(state.shape)
    covered = np.zeros((ceil_div(state.shape.rows, side), ceil_div(state.shape.columns, side)))
    for row, column in state.owners:
        covered[row // side, column // side] += 1
    characters = _shades(covered / side**2)
    if side == 1:
        characters[game.clues >= 0] = EMITTER
    return characters


def _bin_side(shape: Shape) -> int:
    """The least power of two that makes few enough bins."""
    least = ceil_div(max(shape.rows, shape.columns), _MAX_SIDE)
    return 1 << (least - 1).bit_length()


def _shades(shares: NDArray[np.floating]) -> NDArray[np.str_]:
    """Return a digit for each share. It is rounded up, so that a bin's first open cell shows."""
    return np.asarray(np.ceil(FULL_SHADE * shares.clip(0, 1)).astype(int), "U1")
