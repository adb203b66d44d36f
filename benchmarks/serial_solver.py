"""Time gpucomb's solver on NumPy against a compiled serial one with the same two rules.

The rule for one clue: if it has no mines left, or as many as it has hidden neighbours, those are
all decided. The rule for two: if the first has as many more mines left as it has hidden neighbours
of its own, then those are mines, and the second's own are safe.

python -m benchmarks.serial_solver [SIDE]
"""

import sys
from functools import partial

import numpy as np
from numpy.typing import NDArray

from benchmarks.scoring import time_alternately
from benchmarks.serial import MINE, Bytes, compiled, counted, steps_for
from gpucomb import Game, Symbol, solve
from gpucomb.bench.error_log import require
from gpucomb.grid import GRIDS

Numbers = NDArray[np.signedinteger]

# The states of a cell.
_HIDDEN = 0
_OPEN = 1
_FLAGGED = 2
_OUTSIDE = 3

# Cells of padding, so that no step needs a bounds check. It is even, so even columns stay even.
_BORDER = 4

# The bits that tell which stacks a clue is in.
_IN_SINGLES = 1
_IN_PAIRS = 2


@compiled
def _deduce(counts: Bytes, state: Bytes, steps: Numbers, width: int, first: int) -> None:
    """Open the first cell and apply both rules until they stall, on flat arrays with a border.

    There are three stacks, and the cheapest that holds anything goes first: cells that have just
    been decided, clues to try alone, and clues to try in pairs. This is tuned, to be a fair
    baseline, so it stays one loop with the stacks' sizes in local variables.
    """
    # For each clue: its mines that are not yet flagged, and its hidden neighbours.
    remaining = counts.astype(np.int8)
    hidden = np.zeros(counts.size, np.int8)
    for cell in np.flatnonzero(state == _HIDDEN):
        for step in steps[cell & 1]:
            hidden[cell + step] += 1
    decided, singles, pairs = np.empty((3, counts.size), np.int32)
    queued = np.zeros(counts.size, np.uint8)
    state[first] = _OPEN
    decided[0] = first
    decided_count = 1
    single_count = 0
    pair_count = 0
    while decided_count or single_count or pair_count:
        if decided_count:  # update its neighbours, and queue every clue among them and itself
            decided_count -= 1
            cell = decided[decided_count]
            for k in range(-1, steps.shape[1]):
                other = cell
                if k >= 0:
                    other = cell + steps[cell & 1, k]
                    hidden[other] -= 1
                    remaining[other] -= 1 if state[cell] == _FLAGGED else 0
                if state[other] == _OPEN and not queued[other] & _IN_SINGLES:
                    queued[other] |= _IN_SINGLES
                    singles[single_count] = other
                    single_count += 1
        elif single_count:
            single_count -= 1
            cell = singles[single_count]
            queued[cell] &= _IN_PAIRS
            if remaining[cell] == 0 or remaining[cell] == hidden[cell]:
                for step in steps[cell & 1]:
                    if state[cell + step] == _HIDDEN:
                        state[cell + step] = _FLAGGED if remaining[cell] else _OPEN
                        decided[decided_count] = cell + step
                        decided_count += 1
            elif not queued[cell]:
                queued[cell] = _IN_PAIRS
                pairs[pair_count] = cell
                pair_count += 1
        else:
            pair_count -= 1
            cell = pairs[pair_count]
            queued[cell] = 0
            if not hidden[cell]:
                continue
            for k in range(25):  # the 5 x 5 cells that may share a neighbour with it
                other = cell + (k // 5 - 2) * width + k % 5 - 2
                if state[other] == _OPEN and hidden[other] and other != cell:
                    decided_count = _pair_rule(
                        state, steps, remaining, hidden, cell, other, decided
                    )
                    if decided_count:  # it may have more to tell with another clue
                        queued[cell] = _IN_PAIRS
                        pairs[pair_count] = cell
                        pair_count += 1
                        break


@compiled
def _pair_rule(
    state: Bytes,
    steps: Numbers,
    remaining: Numbers,
    hidden: Numbers,
    one: int,
    two: int,
    decided: Numbers,
) -> int:
    """Apply the rule for two clues, either way round. Return how many cells it put in `decided`."""
    shared = 0
    for step in steps[one & 1]:
        if state[one + step] == _HIDDEN and one + step - two in steps[two & 1]:
            shared += 1
    if not shared:
        return 0
    count = 0
    for turn in range(2):  # Numba cannot loop over pairs whose integers differ in type
        first, second = (one, two) if turn else (two, one)
        if not count and remaining[first] - remaining[second] == hidden[first] - shared:
            for verdict in (_FLAGGED, _OPEN):
                clue, other = (first, second) if verdict == _FLAGGED else (second, first)
                for step in steps[clue & 1]:
                    cell = clue + step
                    if state[cell] == _HIDDEN and cell - other not in steps[other & 1]:
                        state[cell] = verdict
                        decided[count] = cell
                        count += 1
    return count


def serial_solve(counts: Bytes, grid: str, row: int, column: int) -> Bytes:
    """Return each cell's state once the two rules can do no more, starting from one cell.

    The columns must be even in number, so that a flat index tells whether its column is even.
    """
    state = np.pad(np.zeros_like(counts), _BORDER, constant_values=_OUTSIDE)
    width = state.shape[1]
    first = (row + _BORDER) * width + column + _BORDER
    flat_steps = steps_for(grid) @ (width, 1)
    _deduce(np.pad(counts, _BORDER).ravel(), state.ravel(), flat_steps, width, first)
    return state[_BORDER:-_BORDER, _BORDER:-_BORDER]


def agree(game: Game, state: Bytes) -> bool:
    """Whether a game has the same open cells and flags as the result of `serial_solve`."""
    shown = game.symbols()
    # A won game shows a flag on every mine, proved or not.
    flags_agree = game.status == "won" or np.array_equal(shown == Symbol.FLAG, state == _FLAGGED)
    return flags_agree and np.array_equal(shown < MINE, state == _OPEN)


def main(side: int = 2048) -> None:
    """Print both solvers' times on each grid, once they are seen to agree."""

    def play(game: Game) -> None:
        game.restart()
        game.reveal(side // 2, side // 2)
        solve(game)

    for grid in GRIDS:
        game = Game(side, side, "15%", grid=grid, seed=1, backend="cpu")
        play(game)
        counts = counted(game.mine_mask().view(np.uint8), steps_for(grid))
        baseline = partial(serial_solve, counts, grid, side // 2, side // 2)
        share = game.revealed / (side * side - game.mines)
        require(agree(game, baseline()) and share > 0.9, "the solvers differ, or did not get far")
        ours, theirs = time_alternately(partial(play, game), baseline, runs=5)
        times = f"{ours:.2f} s against {theirs:.2f} s: {ours / theirs:.1f} x"
        print(f"{grid}: both clear {share:.3%}; {times}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
