"""Timing the work on a board: laying its mines, and flooding it."""

from gpucomb.bench.checks import Repeatable, check_flood, check_layout, check_solution
from gpucomb.bench.timing import Timing, measure, stopwatch
from gpucomb.compute.types import Checksum, Plane
from gpucomb.mines import arguments
from gpucomb.mines.game import Game, state_of
from gpucomb.solver.play import solve

# Just below the density at which an opening stops spanning the board.
NEAR_PERCOLATION = {"hex": "11.3%", "square": "9.3%"}
_MOST_SEEDS = 12
_LAYING_BYTES = 1 / 8
_FLOOD_BYTES = 5 / 8  # three planes read, and two written
_SOLVER_BYTES = 5 / 8
_SOLVER_DENSITY = "15%"


class BoardBenchmark:
    """One layout of a game, laid and flooded from the middle again and again."""

    def __init__(self, game: Game) -> None:
        self.game, self.first = game, (game.rows // 2, game.columns // 2)
        self._state = state_of(game)
        self._backend = self._state.backend
        self._layouts, self._floods = Repeatable("the layout"), Repeatable("the flood")

    @classmethod
    def near_percolation(cls, game: Game) -> "BoardBenchmark":
        """This winding, an opening often dies young. So take the first seed where it does not."""
        for _ in range(_MOST_SEEDS):
            _next_seed(game, NEAR_PERCOLATION[game.grid])
            trial = cls(game)
            if trial.flood() > game.rows * game.columns // 10:
                break
        return trial

    def time_solver(self) -> Timing:
        """On the first seed where logic gets well away from the opening. It starts after that."""
        game, results = self.game, Repeatable("the solver's result")

        def prepare() -> None:
            game.restart()
            self.flood()

        def work() -> None:
            solve(game)

        for _ in range(_MOST_SEEDS):
            _next_seed(game, _SOLVER_DENSITY)
            self.flood()
            work()
            if game.revealed > game.rows * game.columns // 10:
                break
        seconds = measure(self._backend, work, lambda: results(check_solution(game)), prepare)
        cells = self._state.checksum(Plane.FLAG).cells
        return Timing(
            f"Solver at 15%, {game.rows * game.columns:.0e} cells", seconds, cells, _SOLVER_BYTES
        )

    @property
    def checksums(self) -> dict[str, str]:
        found: dict[str, Checksum | None] = {
            "mines": self._layouts.first,
            "open": self._floods.first,
        }
        return {name: f"{value.fingerprint:016x}" for name, value in found.items() if value}

    def lay(self) -> None:
        """Start afresh, and place the mines."""
        self._reset()
        self._place_mines()

    def _reset(self) -> None:
        self._state.reset(self.game.seed)

    def _place_mines(self) -> None:
        self._state.place_mines(self.first)

    def flood(self) -> int:
        return self.game.reveal(*self.first)

    def time_laying(self) -> Timing:
        seconds = measure(self._backend, self._place_mines, self._check_layout, self._reset)
        return Timing("Laying mines", seconds, self._state.shape.cells, _LAYING_BYTES)

    def time_flood(self) -> Timing:
        seconds = measure(self._backend, self.flood, self._check_flood, self.game.restart)
        density = f"{100 * self.game.mines / self._state.shape.cells:.3g}%"
        return Timing(f"Flood at {density}", seconds, self.game.revealed, _FLOOD_BYTES)

    def time_round(self) -> float:
        """Lay and flood once, from nothing, and check both."""
        self._reset()
        seconds = stopwatch(self._backend, self.flood)
        self._check_layout()
        self._check_flood()
        return seconds

    def _check_layout(self) -> None:
        self._layouts(check_layout(self.game))

    def _check_flood(self) -> None:
        self._floods(check_flood(self.game, self.first))


def _next_seed(game: Game, density: str) -> None:
    """Make a game a new one, with the next seed and this density."""
    state = state_of(game)
    state.reset(((game.seed or 0) + 1) % 2**64, arguments.mine_count(density, state.shape.cells))
