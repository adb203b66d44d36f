"""The solver at a pace that can be watched. It knows no window."""

import time

from gpucomb.mines.game import state_of
from gpucomb.render.mines.view import MinesView
from gpucomb.solver.play import Solver

_TICKS_A_SECOND, _SLOWEST_STEPS_A_SECOND = 25, 5
_SECONDS_TO_CROSS = 8  # the view, at speed 1: a step takes the front about one cell on
_STEPS_A_ROUND = 30
_LONGEST_TICK = 0.1


class Autoplay:
    def __init__(self) -> None:
        self._cells_across = 1
        self.speed, self.guesses = 1.0, False
        self._solver: Solver | None = None
        self._revision = -1
        self._most_rounds = 1  # that this machine has time for in a tick

    @property
    def interval(self) -> float:
        """Seconds from one tick to the next."""
        return 1 / min(self._steps_a_second, _TICKS_A_SECOND)

    def forget(self) -> None:
        """Let go of the game, which may be huge."""
        self._solver = None

    def tick(self, view: MinesView) -> bool:
        """Take the steps that the zoom and the speed call for. Tell whether more can follow."""
        game, began = view.game, time.monotonic()
        self._cells_across = max(map(len, view.camera.cells_in_view()))
        solver, self._solver = self._solver, None  # one that is stopped midway cannot go on
        if solver is None or state_of(game).revision != self._revision:
            solver = Solver(game, self.guesses)
        solver.may_guess = self.guesses
        steps = max(1, round(self._steps_a_second * self.interval))
        rounds = min(-(-steps // _STEPS_A_ROUND), self._most_rounds)
        more = solver.advance(rounds, min(steps, _STEPS_A_ROUND))
        quick = time.monotonic() - began < _LONGEST_TICK
        self._most_rounds = 2 * rounds if quick else max(1, rounds // 2)
        self._solver, self._revision = solver, state_of(game).revision
        return more

    @property
    def _steps_a_second(self) -> float:
        return self.speed * max(_SLOWEST_STEPS_A_SECOND, self._cells_across / _SECONDS_TO_CROSS)
