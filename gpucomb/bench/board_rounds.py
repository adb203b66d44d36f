"""A burn-in's rounds on the board: laying, flooding and testing memory, all of it checked."""

import statistics
from itertools import cycle

from gpucomb.bench.board import NEAR_PERCOLATION, BoardBenchmark
from gpucomb.bench.error_log import ErrorLog
from gpucomb.bench.memory_test import RetainedData, check_planes
from gpucomb.mines.game import Game, state_of


class BoardRounds:
    """Plays rounds. Each has a new seed. Every other one has the game's own density, and is timed.

    The others take densities that lead to other work: the most winding flood, a flood that stays
    small, every bit of the mine plane equally likely, and a layout that picks its safe cells.

    Attributes:
        checksums: Those of the game's own seed, once `first_round` has found them.
        rounds: How many have been played since that one.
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
        self.rounds = 0

    def first_round(self) -> None:
        """Play the game's own seed, as round 0. It is not timed, and so warms up."""
        self._play_round(self._own_mines)

    def play_until(self, end: float) -> float | None:
        """Play rounds until this time of the log's clock, and at least two.

        Returns:
            The board's cells a second in laying and flood, or None if no round was right.
        """
        times = self._play_pair()
        while self._log.seconds < end:
            times += self._play_pair()
        self._retained.check(self._log)
        return self._state.shape.cells / statistics.median(times) if times else None

    def _play_pair(self) -> list[float]:
        """Play a round at another density, and one at the game's own. Return that one's time."""
        cells = self._state.shape.cells
        share = float(next(self._other_densities).rstrip("%")) / 100
        self.rounds += 1
        self._play_round(int(share * cells))
        self.rounds += 1
        return self._play_round(self._own_mines)

    def _play_round(self, mines: int) -> list[float]:
        """Play a game, and then test the memory. Return the game's time, unless it was wrong."""
        self._log.round = self.rounds
        seed = (self._seed + self.rounds) % 2**64
        self._state.reset(seed, mines)
        benchmark = BoardBenchmark(self._game)
        times = []
        with self._log.catching():
            seconds = benchmark.time_round()
            if self.rounds == 0:
                self.checksums = benchmark.checksums
                benchmark.require_published_checksums()
            times.append(seconds)
        check_planes(self._game, seed, self._log)
        return times
