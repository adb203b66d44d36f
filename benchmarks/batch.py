"""Time many small games against their targets and their peers. A miss makes it fail.

python -m benchmarks.batch [--backend cuda] [--games N] [--steps N]

Every step has its resets and an observation. Jumanji is timed too where it is installed.
"""

import argparse
import random
import statistics
import sys
import time
from collections.abc import Iterator
from importlib.util import find_spec

from benchmarks.scoring import Row, ratio, report
from gpucomb.bench.small_games import MOST_GAMES, record, time_recording
from gpucomb.compute.batch_types import BatchParams, Start
from gpucomb.compute.select import open_backend
from gpucomb.grid import Shape

# The square grid, since Jumanji has no other. Safe play needs more steps to get through a game.
_BOARDS = {
    "10 x 10": (Shape("square", 10, 10), 10, 100),
    "Expert": (Shape("square", 16, 30), 99, 500),
}
# Steps a second, by the board and the number of games: an H100's, with a tenth to spare.
_CARD_TARGETS = {
    ("10 x 10", 1 << 20): 3.8e9,
    ("Expert", 1 << 20): 1.7e9,
    ("10 x 10", 4096): 4096 / 34e-6,
}
_RANDOM_STEPS = 40
_RECORDED_FOR_A_CARD = 512
_PLAIN_STEPS = 20_000
_HIDDEN = 9
_MINE = 12


def rows(backend_name: str, count: int, steps: int | None = None) -> Iterator[Row]:
    """Measure both boards, under random valid moves and under safe ones."""
    backend = open_backend(backend_name)
    recorded = min(count, _RECORDED_FOR_A_CARD) if backend.is_cuda else count
    for board, (shape, mines, safe_steps) in _BOARDS.items():
        for avoids_mines in (False, True):
            name = f"{board}, {'safe' if avoids_mines else 'random'} moves"
            params = BatchParams(recorded, shape, mines, Start.OPENING)
            usual_steps = safe_steps if avoids_mines else _RANDOM_STEPS
            recording = record(params, steps or usual_steps, avoids_mines)
            timing = time_recording(backend, recording, count // recorded)
            ours = timing.median / len(recording.moves)
            target = _CARD_TARGETS.get((board, count), 0) if backend.is_cuda else 0
            yield Row(f"{name}: steps/s", (ours,), count / ours, at_least=target)
            if backend.is_cuda:
                continue
            plain = count * plain_python(shape, mines, avoids_mines)
            yield ratio(f"{name}: plain Python / ours", (plain, ours), at_least=10)
            if find_spec("jumanji"):
                peer = jumanji(shape, mines, avoids_mines, count)
                yield ratio(f"{name}: Jumanji / ours", (peer, ours), at_least=10)


def plain_python(shape: Shape, mines: int, avoids_mines: bool) -> float:
    """Return the seconds of one game's step, in the few lines that anyone would write first."""
    touching = [shape.neighbours(*divmod(cell, shape.columns)) for cell in range(shape.cells)]
    near = [[row * shape.columns + column for row, column in cells] for cells in touching]
    shown = [_HIDDEN] * shape.cells
    layout: set[int] = set()
    left = shape.cells - mines  # safe cells, or 0 once the game is over

    def step(cell: int) -> list[int]:
        nonlocal shown, layout, left
        if left == 0:
            shown, layout, left = [_HIDDEN] * shape.cells, set(), shape.cells - mines
            return shown.copy()
        if not layout:
            allowed = set(range(shape.cells)) - {cell, *near[cell]}
            layout = set(random.sample(list(allowed), mines))
        if cell in layout:
            shown[cell], left = _MINE, 0
        stack = [cell]
        while stack:
            cell = stack.pop()
            if shown[cell] == _HIDDEN:
                shown[cell] = sum(other in layout for other in near[cell])
                left -= 1
                stack += near[cell] if shown[cell] == 0 else []
        return shown.copy()

    order: list[int] = []
    seconds = 0.0
    for _ in range(_PLAIN_STEPS):
        if not layout:
            order = random.sample(range(shape.cells), shape.cells)
        while left and (shown[order[-1]] != _HIDDEN or (avoids_mines and order[-1] in layout)):
            order.pop()
        began = time.perf_counter()
        step(order[-1])
        seconds += time.perf_counter() - began
    return seconds / _PLAIN_STEPS


def jumanji(shape: Shape, mines: int, avoids_mines: bool, count: int) -> float:
    """Return the seconds of a compiled step of Jumanji's games, with its resets, on the CPU."""
    import jax
    import numpy as np
    from jumanji.environments import Minesweeper
    from jumanji.environments.logic.minesweeper.generator import UniformSamplingGenerator
    from jumanji.wrappers import AutoResetWrapper

    jax.config.update("jax_platforms", "cpu")
    generator = UniformSamplingGenerator(shape.rows, shape.columns, mines)
    game = AutoResetWrapper(Minesweeper(generator))
    step = jax.jit(jax.vmap(game.step))
    state, _ = jax.vmap(game.reset)(jax.random.split(jax.random.PRNGKey(0), count))
    rng = np.random.default_rng(0)
    seconds = []
    for _ in range(10):
        choices = np.asarray(state.board).reshape(count, -1) < 0
        if avoids_mines:
            np.put_along_axis(choices, np.asarray(state.flat_mine_locations), False, axis=1)
        cells = (rng.random(choices.shape) * choices).argmax(axis=1)
        moves = jax.numpy.asarray(np.stack(divmod(cells, shape.columns), axis=1))
        began = time.perf_counter()
        state, _ = jax.block_until_ready(step(state, moves))
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds[1:])  # the first compiles


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=list(MOST_GAMES), default="cpu")
    parser.add_argument("--games", type=int, help="a multiple of 8, and above 512 of that")
    parser.add_argument("--steps", type=int)
    options = parser.parse_args()
    games = options.games or MOST_GAMES[options.backend]
    sys.exit(report(rows(options.backend, games, options.steps)))
