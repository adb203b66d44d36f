"""Reading many small games out, and writing them back. See kernels/batch_read.cu."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.batch_types import PLANES, VALUES, Observation, StoredGames
from gpucomb.compute.cpu.batch import HIDDEN, GameArrays, Plane
from gpucomb.compute.cpu.clue_rules import BitOps, by_one_clue, by_two_clues


def symbols(games: GameArrays) -> NDArray[np.uint8]:
    """Return what every cell shows."""
    return games.shown.reshape(games.params.array_shape).copy()


def observe_games(games: GameArrays) -> Observation:
    """Return what every cell shows, and the action mask."""
    mask = games.shown == HIDDEN
    mask[games.won | games.lost] = True
    return Observation(symbols(games), mask.view(np.int8))


def unpack_games(games: GameArrays) -> NDArray[np.bool_]:
    """Return where the mines are."""
    mask = np.empty(games.shown.shape, bool)
    for some in games.chunks(np.arange(games.params.count)):
        mask[some] = games.unpack(games.mine.take(some, 1)).view(bool)
    return mask.reshape(games.params.array_shape)


def prove_games(games: GameArrays) -> NDArray[np.bool_]:
    """Return the hidden cells that the two rules prove safe from the numbers shown."""
    mask = np.zeros(games.shown.shape, bool)
    in_play = np.flatnonzero((games.revealed != 0) & ~(games.won | games.lost))
    for some in games.chunks(in_play):
        safe = _proved_safe(games, games.mine.take(some, 1), games.open.take(some, 1))
        mask[some] = games.unpack(safe).view(bool)
    return mask.reshape(games.params.array_shape)


def _proved_safe(games: GameArrays, mines: Plane, clues: Plane) -> Plane:
    ops = BitOps(
        games.shape.grid == "hex", _shift, games.dilate, games.even_columns, games.odd_columns
    )
    hidden = clues.copy()
    hidden[1:-1] ^= games.all_columns
    unknown = hidden.copy()
    active = np.arange(clues.shape[1])
    while active.size:
        known = clues.take(active, 1), mines.take(active, 1)
        left = unknown.take(active, 1)
        # The rule of two clues costs far more, so the other goes as far as it can first.
        while (found := by_one_clue(ops, *known, left)).any():
            left ^= found
        found = by_two_clues(ops, *known, left)
        unknown[:, active] = left ^ found
        active = active[found.any(axis=0)]
    return hidden & ~unknown & ~mines


def _shift(cells: Plane, down: int, across: int) -> Plane:
    """Give each cell the bit of the cell at this offset from it, or 0 if there is none."""
    if across:
        cells = cells >> across if across > 0 else cells << -across
    if not down:
        return cells
    moved = np.zeros(cells.shape, cells.dtype)
    if down > 0:
        moved[:-down] = cells[down:]
    else:
        moved[-down:] = cells[:down]
    return moved


def take_mistake(games: GameArrays) -> None:
    """There is never one to take: numbers on the host are checked before a step."""


def read(games: GameArrays, some: slice) -> StoredGames:
    """Copy some games. The planes keep their narrow words, since every step takes such a copy."""
    planes = {name: getattr(games, name)[1:-1, some].copy().T for name in PLANES}
    return planes | {name: getattr(games, name)[some].copy() for name in VALUES}


def write(games: GameArrays, stored: StoredGames) -> None:
    """Replace all the games, and derive what they show."""
    for name in PLANES:
        getattr(games, name)[1:-1] = stored[name].T
    for name in VALUES:
        getattr(games, name)[:] = stored[name]
    for some in games.chunks(np.arange(games.params.count)):
        games.set_mines(some, games.mine.take(some, 1))
        games.show_all(some)
