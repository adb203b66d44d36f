"""The solver one step at a time, at a pace that can be watched."""

from __future__ import annotations

import math
import weakref
from collections.abc import Iterator

from gpucomb import validate
from gpucomb.mines.game import Game, state_of
from gpucomb.solver.play import Report, Solver

# A step takes the frontier about one cell on. At the usual pace, it crosses the view in this long.
_SECONDS_TO_CROSS = 8
_FEWEST_STEPS_A_SECOND = 5
MAX_FRAMES_A_SECOND = 25
STEPS_A_ROUND = 30

_being_solved: weakref.WeakSet[object] = weakref.WeakSet()


def solve_steps(game: Game, guess: bool = False) -> Iterator[Game]:
    """Play a game in place as `solve` does, and yield it after each frame's worth of play.

    `[gpucomb.picture(step) for step in solve_steps(game)]` is a film of the window's autoplay,
    with the solver's front aglow. You may stop at any step, or make moves between steps.

    Args:
        game, guess: As for `solve`.

    Raises:
        TypeError: If `game` is not a Game, or `guess` is not True or False.
    """
    validate.instance("game", game, Game)
    return iter(Steps(game, validate.boolean("guess", guess)))


def steps_a_second(cells_across: int) -> float:
    """The usual pace, in a view of this many cells."""
    return max(_FEWEST_STEPS_A_SECOND, cells_across / _SECONDS_TO_CROSS)


def is_being_solved(game: object) -> bool:
    """Whether `solve_steps` is part of the way through a game."""
    return isinstance(game, Game) and game in _being_solved


class Steps:
    """What `solve_steps` iterates over. `report` tells what the solver has done so far."""

    def __init__(self, game: Game, guess: bool) -> None:
        pace = steps_a_second(max(game.shape))
        self.frames_a_second = min(round(pace), MAX_FRAMES_A_SECOND)
        self.report = Report(rounds=0, guesses=0)
        self._steps = round(pace / self.frames_a_second)
        self._game = game
        self._guess = guess

    def __iter__(self) -> Iterator[Game]:
        game = self._game
        state = state_of(game)
        rounds = math.ceil(self._steps / STEPS_A_ROUND)
        solver = None
        revision = None  # of the game, as the solver left it
        has_more = True
        try:
            while has_more:
                with state.lock:
                    if solver is None or state.revision != revision:
                        solver = Solver(game, self._guess)
                    counts = state.counts
                    has_more = solver.advance(rounds, min(self._steps, STEPS_A_ROUND))
                    revision = state.revision
                self.report = Report(solver.rounds, solver.guesses)
                # The last frame always differs from the one before it, by having no glow.
                was_shown = game in _being_solved
                if not has_more:
                    _being_solved.discard(game)
                if state.counts != counts or (was_shown and not has_more):
                    if has_more:
                        _being_solved.add(game)
                    yield game
        finally:
            _being_solved.discard(game)
