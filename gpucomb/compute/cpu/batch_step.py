"""Playing many small games. See kernels/batch_step.cu.

Each stage takes only the games that need it: laying those that are ready, and the flood those
that hit a zero.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.batch_types import ResetTransition, Start, StepResult, Transition
from gpucomb.compute.cpu.batch import EXPLODED, HIDDEN, MINE, GameArrays, Indices, Plane
from gpucomb.compute.cpu.batch_placement import count_cells, lay_mines, locate
from gpucomb.compute.cpu.batch_read import observe_games

_MIN_GAMES_TO_DROP = 256  # with fewer, the cost is in NumPy's calls, and not in their lengths


def seed_games(games: GameArrays, first_seed: int) -> None:
    """Reset every game, and give them consecutive seeds."""
    games.reset(slice(None))
    games.seeds[:] = np.arange(games.params.count, dtype=np.uint64) + np.uint64(first_seed)


def reset_games(games: GameArrays, which: NDArray[np.bool_] | None) -> None:
    """Reset every game, or those of a mask."""
    games.reset(slice(None) if which is None else np.flatnonzero(which))


def step_games(games: GameArrays, cells: NDArray[Any], least: int, reset_ended: bool) -> StepResult:
    """Reveal a cell in each game. The numbers have been checked, so `least` is not needed."""
    plays = ~(games.won | games.lost) & (cells >= 0)
    ended = np.flatnonzero(games.ended()) if reset_ended else None
    games.steps += 1
    if ended is not None and ended.size:
        games.reset(ended)
        plays[ended] = False

    before = games.revealed.astype(np.int64)
    exploded = _reveal(games, np.flatnonzero(plays), cells.astype(np.intp, copy=False))
    opened = games.revealed - before
    rewards = opened / (games.shape.cells - games.params.mines)
    rewards[exploded] = -1
    return StepResult(opened, rewards, games.won | games.lost, games.truncated())


def step_and_observe(
    games: GameArrays, cells: NDArray[Any], least: int, reset_ended: bool
) -> Transition:
    """Take a step, and observe."""
    _, rewards, terminated, truncated = step_games(games, cells, least, reset_ended)
    return Transition(rewards, terminated, truncated, games.won.copy(), *observe_games(games))


def step_and_reset(games: GameArrays, cells: NDArray[Any], least: int) -> ResetTransition:
    """Take a step and observe. Then reset the games that have ended, and observe again."""
    final = step_and_observe(games, cells, least, reset_ended=False)
    ended = final.terminated | final.truncated
    games.reset(np.flatnonzero(ended))
    outcome = final.rewards, final.terminated, final.truncated, final.won
    return ResetTransition(*outcome, *observe_games(games), final.symbols, final.mask, ended)


def lay_ready(games: GameArrays, playing: Indices, cells: Indices) -> None:
    """Lay the mines of those of these games that have none, around each one's entry in `cells`."""
    if games.params.start != Start.GIVEN:
        for ready in games.chunks(playing[games.revealed[playing] == 0]):
            lay_mines(games, ready, cells[ready])


def _reveal(games: GameArrays, playing: Indices, cells: Indices) -> Indices:
    """Reveal the cells of some games that are not over. Return those that hit a mine."""
    lay_ready(games, playing, cells)

    shown = games.shown.reshape(-1)
    at = playing * games.shape.cells + cells[playing]
    is_hidden = shown[at] == HIDDEN
    playing = playing[is_hidden]
    at = at[is_hidden]
    content = games.contents.reshape(-1)[at]
    is_mine = content == MINE
    shown[at] = content
    shown[at[is_mine]] = EXPLODED
    rows, bits = locate(games, cells[playing])
    games.open.reshape(-1)[rows * games.params.count + playing] |= bits
    games.revealed[playing] += ~is_mine

    for flooding in games.chunks(playing[content == 0]):
        is_open = flood(games, games.open.take(flooding, 1), games.zeros.take(flooding, 1))
        games.open[:, flooding] = is_open
        games.revealed[flooding] = count_cells(is_open)
        games.show_open(flooding, is_open)

    is_cleared = games.revealed[playing] == games.shape.cells - games.params.mines
    for won in games.chunks(playing[is_cleared]):
        games.won[won] = True
        games.show_won(won)
    exploded: Indices = playing[is_mine]
    for lost in games.chunks(exploded):
        games.lost[lost] = True
        games.show_lost(lost)
    return exploded


def flood(games: GameArrays, is_open: Plane, zeros: Plane) -> Plane:
    """Open all that the open zeros lead to, in each game."""
    return is_open | games.dilate(_fill(games, is_open & zeros, zeros))


def _fill(games: GameArrays, filled: Plane, zeros: Plane) -> Plane:
    """Extend `filled` through the zeros, in place, and return it.

    Each pass goes one cell down, up and to the left, each from where the last has got to, and then
    all the way to the right.
    """
    rows = filled[1:-1]
    above = filled[:-2]
    below = filled[2:]
    passable = zeros[1:-1]
    while True:
        before = rows.copy()
        rows |= (above | below) & passable
        beside = games.sideways(filled)
        rows |= ((beside + beside) | (beside >> 1)) & passable
        rows |= ((passable + rows) ^ passable) & passable  # a carry runs through each row's zeros
        before ^= rows
        if np.count_nonzero(before) == 0:
            return filled
        if zeros.shape[1] >= _MIN_GAMES_TO_DROP:
            growing = np.flatnonzero(np.bitwise_or.reduce(before))
            if 2 * growing.size <= zeros.shape[1]:
                filled[:, growing] = _fill(games, filled.take(growing, 1), zeros.take(growing, 1))
                return filled
