"""The solver, at a pace that can be watched."""

import math
import time

from gpucomb.mines.game import Game
from gpucomb.render.mines.view import MinesView
from gpucomb.solver.play import Solver
from gpucomb.solver.steps import MAX_FRAMES_A_SECOND, STEPS_A_ROUND, steps_a_second

_LONGEST_TICK_SECONDS = 0.1


class Autoplay:
    """Advances the solver by a tick at a time, as fast as the zoom and `speed` call for."""

    def __init__(self) -> None:
        self.speed = 1.0
        self.guesses = False
        self._cells_across = 1
        self._solver: Solver | None = None
        self._revision = -1  # of the game, as the solver left it
        self._most_rounds = 1  # that this machine has time for in a tick

    @property
    def interval(self) -> float:
        """The seconds from one tick to the next."""
        return 1 / min(self._steps_a_second, MAX_FRAMES_A_SECOND)

    def forget(self) -> None:
        """Let go of the game, which may be huge."""
        self._solver = None

    def tick(self, game: Game, view: MinesView) -> bool:
        """Take one tick's steps, at a pace that suits the view. Return whether more can follow."""
        began = time.monotonic()
        self._cells_across = max(map(len, view.camera.cells_in_view()))
        solver = self._solver
        self._solver = None  # one that is stopped midway cannot go on
        if solver is None or view.cells.revision != self._revision:
            solver = Solver(game, self.guesses)
        solver.may_guess = self.guesses

        steps = max(1, round(self._steps_a_second * self.interval))
        rounds = min(math.ceil(steps / STEPS_A_ROUND), self._most_rounds)
        has_more = solver.advance(rounds, min(steps, STEPS_A_ROUND))

        was_quick = time.monotonic() - began < _LONGEST_TICK_SECONDS
        self._most_rounds = 2 * rounds if was_quick else max(1, rounds // 2)
        self._solver = solver
        self._revision = view.cells.revision
        return has_more

    @property
    def _steps_a_second(self) -> float:
        return self.speed * steps_a_second(self._cells_across)
