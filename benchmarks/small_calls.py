"""Time the calls that a trainer makes one at a time. A miss makes it fail.

python -m benchmarks.small_calls [STEPS]
"""

import sys
from collections.abc import Iterator
from unittest import mock

import gymnasium
import numpy as np

from benchmarks.scoring import Row, ratio, report, time_alternately
from gpucomb import Game, picture
from gpucomb.gym.vector import MinesweeperVectorEnv
from gpucomb.pictures import drawing
from gpucomb.render.gl.scene import Scene

_ENVIRONMENT = "gpucomb.gym:gpucomb/Minesweeper-v0"
_PICTURE_SIZE = 320, 180
_PICTURES = 50  # in one run, of which the first must make or drop the kept scene


def rows(steps: int = 2000) -> Iterator[Row]:
    """Measure the single environment on two levels, and a small picture."""
    for level in ("beginner", "expert"):
        for avoids_mines in (False, True):
            yield _single_environment(level, avoids_mines, steps)
    yield _picture("A picture", at_least=0)
    with mock.patch.object(Scene, "picture", lambda scene, now: np.array(scene.update(now))):
        yield _picture("The same without its drawing", at_least=5)


def _single_environment(level: str, avoids_mines: bool, steps: int) -> Row:
    """Play the same games in the single environment, and in a vector of one."""
    single = gymnasium.make(_ENVIRONMENT, level=level)
    vector = MinesweeperVectorEnv(1, level=level)
    vector.reset(seed=1)
    rng = np.random.default_rng(0)
    moves = []
    for _ in range(steps):
        choices = vector.action_masks()[0]
        if avoids_mines:
            choices &= ~vector.batch.mine_mask().ravel()
        moves.append(rng.choice(np.flatnonzero(choices), 1))
        if vector.step(moves[-1])[2][0]:
            vector.reset()

    def play_single() -> None:
        single.reset(seed=1)
        for move in moves:
            if single.step(move[0])[2]:
                single.reset()

    def play_vector() -> None:
        vector.reset(seed=1)
        for move in moves:
            if vector.step(move)[2][0]:
                vector.step(move)  # which resets it

    first, second = time_alternately(play_single, play_vector, runs=3)
    name = f"{level}, {'safe' if avoids_mines else 'random'} moves: single / vector of one"
    return ratio(name, (first / steps, second / steps), at_most=1.1)


def _picture(name: str, at_least: float) -> Row:
    """Time a beginner game's picture with a new scene, which parses its shaders, and a kept one."""
    game = Game(level="beginner", seed=1, backend="cpu")
    game.reveal(4, 4)

    def draw() -> None:
        for _ in range(_PICTURES):
            picture(game, size=_PICTURE_SIZE)

    def draw_afresh() -> None:
        with mock.patch.object(drawing, "_MAX_CELLS_REUSED", 0):
            draw()

    afresh, kept = time_alternately(draw_afresh, draw)
    return ratio(
        f"{name}: a new scene / a kept one",
        (afresh / _PICTURES, kept / _PICTURES),
        at_least=at_least,
    )


if __name__ == "__main__":
    sys.exit(report(rows(*map(int, sys.argv[1:]))))
