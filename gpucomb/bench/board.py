"""Timing the work on a board: laying its mines, flooding it, and solving it."""

from gpucomb.bench.checks import (
    RepeatCheck,
    check_flood,
    check_layout,
    check_solution,
    flood_by_queue,
)
from gpucomb.bench.error_log import require
from gpucomb.bench.timing import Timing, measure, stopwatch
from gpucomb.compute.types import Checksum, Plane
from gpucomb.mines import arguments
from gpucomb.mines.game import Game, state_of
from gpucomb.solver.public import solve

# Just below the percolation threshold, the density at which an opening stops spanning the board.
# A flood's paths are then at their longest, so this is its hardest random board.
NEAR_PERCOLATION = {"hex": "11.3%", "square": "9.3%"}
# By a board's grid, rows, columns, mines, seed and start. docs/performance.md publishes them.
PUBLISHED_CHECKSUMS: dict[tuple[object, ...], dict[str, str]] = {
    ("hex", 16_384, 16_384, 13_421_773, 1, "opening"): {
        "mines": "9462a7a012aa495f",
        "open": "16f1ede3eddd5cfa",
    }
}
_SOLVER_DENSITY = "15%"
_MAX_SEEDS = 12  # that are tried for a board on which the work gets far

# The least bytes for each cell that any method must move. A plane has one bit for each cell.
_LAYING_BYTES = 1 / 8  # one plane written
_FLOOD_BYTES = 5 / 8  # three planes read, and two written
_SOLVER_BYTES = 5 / 8


class BoardBenchmark:
    """Lays and floods one layout of a game again and again, and checks every result.

    Attributes:
        game: The game, which is reset at will.
        first: The cell in the middle, where every flood starts.
    """

    def __init__(self, game: Game) -> None:
        self.game = game
        self.first = game.rows // 2, game.columns // 2
        self._state = state_of(game)
        self._backend = self._state.backend
        self._layouts = RepeatCheck("the layout")
        self._floods = RepeatCheck("the flood")
        self._by_queue: Checksum | None = None

    @classmethod
    def near_percolation(cls, game: Game) -> "BoardBenchmark":
        """Reset a game to the density that is hardest to flood, and return its benchmark.

        Near the percolation threshold the first flood is often tiny. So this takes the first seed
        on which the flood opens over a tenth of the board.
        """
        for _ in range(_MAX_SEEDS):
            _next_seed(game, NEAR_PERCOLATION[game.grid])
            benchmark = cls(game)
            if benchmark.flood() > game.rows * game.columns // 10:
                break
        return benchmark

    @property
    def checksums(self) -> dict[str, str]:
        """The checksums of the mines and of the open cells in hex, once each has been checked."""
        found = {"mines": self._layouts.first, "open": self._floods.first}
        return {name: f"{value.fingerprint:016x}" for name, value in found.items() if value}

    def require_published_checksums(self) -> None:
        """If this is the default board, hold the checksums found so far to the published ones."""
        game = self.game
        board = game.grid, game.rows, game.columns, game.mines, game.seed, game.start
        published = PUBLISHED_CHECKSUMS.get(board, {})
        for name, found in self.checksums.items():
            expected = published.get(name, found)
            require(found == expected, f"the {name} checksum is {found}, and not {expected}")

    def lay(self) -> None:
        """Start afresh, and place the mines."""
        self._reset()
        self._place_mines()

    def flood(self) -> int:
        """Reveal the first cell, placing the mines if need be. Return how many cells opened."""
        return self.game.reveal(*self.first)

    def time_laying(self) -> Timing:
        """Time placing the mines."""
        seconds = measure(self._backend, self._place_mines, self._check_layout, prepare=self._reset)
        return Timing("laying", "Laying mines", seconds, self._state.shape.cells, _LAYING_BYTES)

    def time_flood(self, row_id: str = "flood") -> Timing:
        """Time the first reveal, once the layout has been checked."""
        self.lay()
        self._check_layout()
        self._by_queue = flood_by_queue(self.game, self.first)
        seconds = measure(self._backend, self.flood, self._check_flood, prepare=self.game.restart)
        density = f"{100 * self.game.mines / self._state.shape.cells:.3g}%"
        return Timing(row_id, f"Flood at {density}", seconds, self.game.revealed, _FLOOD_BYTES)

    def time_solver(self) -> Timing:
        """Time the solver, from just after the first reveal until logic stalls.

        This resets the game, to the first seed on which logic opens over a tenth of the board.
        """
        game = self.game
        cells = game.rows * game.columns
        for _ in range(_MAX_SEEDS):
            _next_seed(game, _SOLVER_DENSITY)
            self.flood()
            solve(game)
            if game.revealed > cells // 10:
                break
        results = RepeatCheck("the solver's result")

        def prepare() -> None:
            game.restart()
            self.flood()

        def check() -> None:
            results.check(check_solution(game))

        seconds = measure(self._backend, lambda: solve(game), check, prepare)
        decided = self._state.checksum(Plane.FLAG).cells  # open cells and flags both set this plane
        name = f"Solver at {_SOLVER_DENSITY}, {cells:.0e} cells"
        return Timing("solver", name, seconds, decided, _SOLVER_BYTES)

    def time_round(self) -> float:
        """Lay and flood once, from nothing, and check both. Return the seconds that it took."""
        self._reset()
        seconds = stopwatch(self._backend, self._place_mines)
        self._check_layout()
        self._by_queue = flood_by_queue(self.game, self.first)
        seconds += stopwatch(self._backend, self.flood)
        self._check_flood()
        return seconds

    def _reset(self) -> None:
        self._state.reset(self.game.seed)

    def _place_mines(self) -> None:
        self._state.place_mines(self.first)

    def _check_layout(self) -> None:
        self._layouts.check(check_layout(self.game, self.first))

    def _check_flood(self) -> None:
        assert self._by_queue is not None
        self._floods.check(check_flood(self.game, self.first, self._by_queue))


def _next_seed(game: Game, density: str) -> None:
    """Reset a game to its next seed, and to this density of mines."""
    state = state_of(game)
    seed = ((game.seed or 0) + 1) % 2**64
    state.reset(seed, arguments.mine_count(density, state.shape.cells))
