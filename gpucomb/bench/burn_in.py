"""A burn-in: rounds of laying, flooding and testing memory, with every result checked."""

import statistics
from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

from gpucomb.bench.board import NEAR_PERCOLATION, BoardBenchmark
from gpucomb.bench.error_log import ErrorLog
from gpucomb.bench.memory_test import RetainedData, check_planes
from gpucomb.mines.game import Game, state_of

_LINES = 20  # in a short run
_MAX_SECONDS_A_LINE = 30


class Line(NamedTuple):
    """How a burn-in stands. The fields are the keys of a line of the report."""

    seconds: float
    rounds: int
    cells_per_second: float | None  # of laying and flood; None if no round was right
    errors: int


class BurnIn:
    """Every round has a new seed. Every other one has the game's own density, and is timed.

    The others take densities that lead to other work: the most winding flood, a flood that stays
    small, every bit of the mine plane equally likely, and a layout that picks its safe cells.

    Attributes:
        checksums: Those of the game's own seed, once `first_round` has found them.
    """

    def __init__(self, game: Game, log: ErrorLog) -> None:
        self.checksums: dict[str, str] = {}
        self._game = game
        self._log = log
        self._state = state_of(game)
        self._seed = game.seed or 0
        self._own_mines = game.mines
        self._other_densities = cycle((NEAR_PERCOLATION[game.grid], "18%", "50%", "90%"))
        self._retained = RetainedData(self._state.backend, self._state.shape, self._seed)
        self._rounds = 0

    def first_round(self) -> None:
        """Play the game's own seed, as round 0. It is not timed, and so warms up."""
        self._play_round(self._own_mines)

    def lines(self, duration: float) -> Iterator[Line]:
        """Play rounds for at least this many seconds, and now and then tell how it stands."""
        seconds_a_line = min(duration / _LINES, _MAX_SECONDS_A_LINE)
        end = self._log.seconds + duration
        while self._log.seconds < end or self._rounds == 0:
            line_is_due = min(self._log.seconds + seconds_a_line, end)
            times = self._play_pair()
            while self._log.seconds < line_is_due:
                times += self._play_pair()
            self._retained.check(self._log)
            rate = self._state.shape.cells / statistics.median(times) if times else None
            yield Line(self._log.seconds, self._rounds, rate, self._log.count)

    def _play_pair(self) -> list[float]:
        """Play a round at another density, and one at the game's own. Return that one's time."""
        cells = self._state.shape.cells
        share = float(next(self._other_densities).rstrip("%")) / 100
        self._rounds += 1
        self._play_round(int(share * cells))
        self._rounds += 1
        return self._play_round(self._own_mines)

    def _play_round(self, mines: int) -> list[float]:
        """Play a game, and then test the memory. Return the game's time, unless it was wrong."""
        self._log.round = self._rounds
        seed = (self._seed + self._rounds) % 2**64
        self._state.reset(seed, mines)
        benchmark = BoardBenchmark(self._game)
        times = []
        with self._log.catching():
            seconds = benchmark.time_round()
            if self._rounds == 0:
                self.checksums = benchmark.checksums
                benchmark.require_published_checksums()
            times.append(seconds)
        check_planes(self._game, seed, self._log)
        return times
