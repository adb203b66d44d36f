"""A compiled serial solver with queues, and the same two rules, against gpucomb's on NumPy.

python -m benchmarks.serial_solver [SIDE]
"""

import sys
from functools import partial

import numpy as np
from numpy.typing import NDArray

from benchmarks.serial import MINE, Bytes, compiled, counted, steps_for
from benchmarks.targets import alternately
from gpucomb import Game, Symbol, solve
from gpucomb.bench.checks import require
from gpucomb.grid import GRIDS

Numbers = NDArray[np.signedinteger]

_HIDDEN, _OPEN, _FLAGGED, _OUTSIDE, _BORDER = 0, 1, 2, 3, 4


@compiled
def _deduce(counts: Bytes, state: Bytes, near: Numbers, width: int, first: int) -> None:
    """On flat arrays with a border. Each clue keeps what it is owed, and its hidden neighbours."""
    owed, room = counts.astype(np.int8), np.zeros(counts.size, np.int8)
    for cell in np.flatnonzero(state == _HIDDEN):
        for way in near[cell & 1]:
            room[cell + way] += 1
    todo, singles, pairs = np.empty((3, counts.size), np.int32)
    queued = np.zeros(counts.size, np.uint8)  # bit 0 for singles, and bit 1 for pairs
    state[first], todo[0], waiting, single_count, pair_count = _OPEN, first, 1, 0, 0
    while waiting or single_count or pair_count:
        if waiting:  # a newly decided cell tells its neighbours
            waiting -= 1
            cell = todo[waiting]
            for k in range(-1, near.shape[1]):
                other = cell if k < 0 else cell + near[cell & 1, k]
                if k >= 0:
                    room[other] -= 1
                    owed[other] -= state[cell] == _FLAGGED
                if state[other] == _OPEN and not queued[other] & 1:
                    queued[other] |= 1
                    singles[single_count] = other
                    single_count += 1
        elif single_count:
            single_count -= 1
            cell = singles[single_count]
            queued[cell] &= 2
            if owed[cell] == 0 or owed[cell] == room[cell]:
                for way in near[cell & 1]:
                    if state[cell + way] == _HIDDEN:
                        state[cell + way] = _FLAGGED if owed[cell] else _OPEN
                        todo[waiting] = cell + way
                        waiting += 1
            elif not queued[cell]:
                queued[cell], pairs[pair_count] = 2, cell
                pair_count += 1
        else:
            pair_count -= 1
            cell = pairs[pair_count]
            queued[cell] = 0
            for k in range(25 if room[cell] else 0):
                other = cell + (k // 5 - 2) * width + k % 5 - 2
                if state[other] == _OPEN and room[other] and other != cell:
                    waiting = _compare(state, near, owed, room, cell, other, todo)
                    if waiting:  # and it may have more to tell with another
                        queued[cell], pairs[pair_count] = 2, cell
                        pair_count += 1
                        break


@compiled
def _compare(
    state: Bytes, near: Numbers, owed: Numbers, room: Numbers, one: int, two: int, todo: Numbers
) -> int:
    """Apply the rule for two clues, and return how many cells it put in `todo`."""
    shared = count = 0
    for way in near[one & 1]:
        shared += state[one + way] == _HIDDEN and one + way - two in near[two & 1]
    for turn in range(2):
        first, second = (one, two) if turn else (two, one)
        if shared and not count and owed[first] - owed[second] == room[first] - shared:
            for verdict in (_FLAGGED, _OPEN):
                clue, other = (first, second) if verdict == _FLAGGED else (second, first)
                for way in near[clue & 1]:
                    if state[clue + way] == _HIDDEN and clue + way - other not in near[other & 1]:
                        state[clue + way], todo[count] = verdict, clue + way
                        count += 1
    return count


def serial_solve(counts: Bytes, grid: str, row: int, column: int) -> Bytes:
    """Each cell's state once the two rules can do no more. The columns must be even in number."""
    state = np.pad(np.zeros_like(counts), _BORDER, constant_values=_OUTSIDE)
    width = state.shape[1]
    first = (row + _BORDER) * width + column + _BORDER
    _deduce(
        np.pad(counts, _BORDER).ravel(), state.ravel(), steps_for(grid) @ (width, 1), width, first
    )
    return state[_BORDER:-_BORDER, _BORDER:-_BORDER]


def agree(game: Game, state: Bytes) -> bool:
    shown = game.symbols()
    flags_agree = game.status == "won" or np.array_equal(shown == Symbol.FLAG, state == _FLAGGED)
    return flags_agree and np.array_equal(shown < MINE, state == _OPEN)


def main(side: int = 2048) -> None:
    def play(game: Game) -> None:
        game.restart()
        game.reveal(side // 2, side // 2)
        solve(game)

    for grid in GRIDS:
        game = Game(side, side, "15%", grid=grid, seed=1, backend="cpu")
        play(game)
        counts = counted(game.mine_mask().view(np.uint8), steps_for(grid))
        peer = partial(serial_solve, counts, grid, side // 2, side // 2)
        share = game.revealed / (side * side - game.mines)
        require(agree(game, peer()) and share > 0.9, "the solvers differ, or did not get far")
        ours, theirs = alternately(partial(play, game), peer, 5)
        times = f"{ours:.2f} s against {theirs:.2f} s: {ours / theirs:.1f} x"
        print(f"{grid}: both clear {share:.3%}; {times}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
