"""A burn-in: the board, copies and matrix products take turns.

They never overlap, since products beside a flood drew only 578 W of an H100's 700. The steps from
one load to the next test the power supply too.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import count, cycle
from typing import NamedTuple

from gpucomb.bench import copies, products
from gpucomb.bench.board_rounds import BoardRounds
from gpucomb.bench.error_log import ErrorLog
from gpucomb.bench.health import Monitor
from gpucomb.bench.products import LOADS, Load
from gpucomb.bench.report import Document
from gpucomb.mines.game import Game, state_of
from gpucomb.system import progress

BOARD = "board"
# The length of each kind of spell: in seconds, and at most as a share of the whole run.
_TRIAL = 2.5, 0.08  # of each product, to find which draws the most
_BOARD_SPELL = 10, 0.1
_HEATING_SPELL = 60, 0.4
_OTHER_SPELL = 5, 0.05  # of one of the other products, in turn
_MAX_SECONDS_A_LINE = 15
_ROUND_TRIPS = 4


class Line(NamedTuple):
    """How a burn-in stands. The fields are the keys of a line of the report."""

    seconds: float
    load: str  # what ran since the line before
    rounds: int
    cells_per_second: float | None  # of the board's latest spell; None if no round was right
    tflops: float | None  # None unless the load is a product
    errors: int


def room_for_loads(size: int) -> int:
    """Return how many of a burn-in's bytes go to its matrices and copies, and not to its board."""
    return min(products.MOST_BYTES + copies.MOST_BYTES, size // 8)


class BurnIn:
    """Runs the loads on one device. The matrices and the copies take at most `room` bytes."""

    def __init__(self, game: Game, room: int, log: ErrorLog, monitor: Monitor) -> None:
        backend = state_of(game).backend
        cells = game.rows * game.columns
        copy_bytes = min(cells, room // 16, copies.MOST_BYTES)
        self.board = BoardRounds(game, log)
        self.copies = copies.Copies(backend, copy_bytes) if backend.is_cuda else None
        self._products = products.Products(backend, room - copy_bytes, int(cells**0.5) // 2)
        self._log = log
        self._monitor = monitor
        self._keys = count(game.seed or 0)
        self._seconds: dict[str, float] = dict.fromkeys([BOARD, *(load.name for load in LOADS)], 0)
        self._operations: Counter[str] = Counter()
        self._rate: float | None = None

    def lines(self, duration: float) -> Iterator[Line]:
        """Run for at least this many seconds, and now and then tell how it stands."""
        began = self._log.seconds

        def length(spell: tuple[float, float]) -> float:
            return min(spell[0], spell[1] * duration)

        yield self._play_board(length(_BOARD_SPELL))
        for load in LOADS:
            yield from self._multiply(load, length(_TRIAL))
        hottest = max(LOADS, key=lambda load: self._monitor.mean("power_w", load.name) or 0)
        for other in cycle(load for load in LOADS if load != hottest):
            spent = self._log.seconds - began
            # The products get at least half of the time, even if one round of the board is long.
            owed = spent - 2 * (sum(self._seconds.values()) - self._seconds[BOARD])
            heating = max(min(length(_HEATING_SPELL), duration - spent), 1.1 * owed)
            yield from self._multiply(hottest, heating)
            if self._log.seconds - began >= duration:
                return
            yield from self._multiply(other, length(_OTHER_SPELL))
            yield self._play_board(length(_BOARD_SPELL))

    def loads(self) -> list[Document]:
        """Sum up each load so far, as the report holds it."""
        limit = self._monitor.mean("power_limit_w")
        summaries = []
        for name, seconds in self._seconds.items():
            power, operations = self._monitor.mean("power_w", name), self._operations[name]
            summaries.append(
                {
                    "name": name,
                    "seconds": seconds,
                    "tflops": operations / seconds / 1e12 if operations else None,
                    "power_w": power,
                    "share_of_power_limit": power / limit if power and limit else None,
                    "memory_temperature_c": self._monitor.mean("memory_temperature_c", name),
                }
            )
        return summaries

    def _play_board(self, seconds: float) -> Line:
        began = self._log.seconds
        self._monitor.begin_load(BOARD)
        self._rate = self.board.play_until(began + seconds)
        self._log.round = None
        for _ in range(_ROUND_TRIPS):
            with self._log.catching():
                if self.copies:
                    self.copies.round_trip(next(self._keys) % 2**64, self._monitor.sample_link)
        self._seconds[BOARD] += self._log.seconds - began
        return self._line(BOARD, None)

    def _multiply(self, load: Load, seconds: float) -> Iterator[Line]:
        """Repeat one product for this long, and at least once."""
        self._monitor.begin_load(load.name)
        self._products.begin(load, next(self._keys) % 2**64)
        began = self._log.seconds
        end = began + seconds
        operations = 0
        while True:
            with self._log.catching():
                self._products.multiply()
            operations += self._products.operations
            now = self._log.seconds
            progress.report("Multiplying", int(min(now, end) - end + seconds), int(seconds) + 1)
            if now >= min(end, began + _MAX_SECONDS_A_LINE):
                self._seconds[load.name] += now - began
                self._operations[load.name] += operations
                yield self._line(load.name, operations / (now - began) / 1e12)
                if now >= end:
                    return
                began, operations = self._log.seconds, 0

    def _line(self, load: str, tflops: float | None) -> Line:
        return Line(self._log.seconds, load, self.board.rounds, self._rate, tflops, self._log.count)
