"""Timing a piece of work fairly."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

from gpucomb.compute.draw_types import MAX_RIPPLES
from gpucomb.compute.protocols import Backend

# After the least number of timed runs, more follow until one of the other two limits is reached.
_MIN_RUNS = 3
_MAX_RUNS = 9
_ENOUGH_SECONDS = 1.5


@dataclass(frozen=True)
class Timing:
    """One row of the benchmark's report."""

    id: str  # for programs: it is the same on every board, and in every release
    work: str  # the row's name, for people
    seconds: tuple[float, ...]  # of each run
    cells: int | None = None  # None where the work is a frame
    bytes_per_cell: float | None = None  # the least that any method must move
    steps: int | None = None  # of small games, all counted together
    games: int | None = None  # that were solved whole

    @property
    def median(self) -> float:
        """The median run's seconds."""
        return statistics.median(self.seconds)

    @property
    def spread(self) -> float:
        """The gap from the fastest run to the slowest, as a fraction of the median."""
        return (max(self.seconds) - min(self.seconds)) / self.median

    @property
    def cells_per_second(self) -> float | None:
        """The median run's rate, or None for a frame."""
        return None if self.cells is None else self.cells / self.median

    @property
    def steps_per_second(self) -> float | None:
        """The median run's rate of steps, or None unless the work is small games."""
        return None if self.steps is None else self.steps / self.median

    @property
    def games_per_second(self) -> float | None:
        """The median run's rate of games, or None unless the work is solving small games."""
        return None if self.games is None else self.games / self.median

    @property
    def bytes_per_second(self) -> float | None:
        """The useful bandwidth of the median run, or None for a frame."""
        rate = self.cells_per_second
        if rate is None or self.bytes_per_cell is None:
            return None
        return rate * self.bytes_per_cell


def stopwatch(backend: Backend, work: Callable[[], object]) -> float:
    """Return the seconds that some work takes, including all that it queues on the backend."""
    backend.synchronize()
    began = time.perf_counter()
    work()
    backend.synchronize()
    return time.perf_counter() - began


def measure(
    backend: Backend,
    work: Callable[[], object],
    check: Callable[[], object],
    prepare: Callable[[], object] = lambda: None,
) -> tuple[float, ...]:
    """Run some work several times, and return the seconds of each run but a first, for warm-up.

    `prepare` comes before every run and `check` after it. Neither is timed.
    """

    def run() -> float:
        prepare()
        elapsed = stopwatch(backend, work)
        check()
        return elapsed

    began = time.perf_counter()
    run()
    seconds = [run() for _ in range(_MIN_RUNS)]
    while len(seconds) < _MAX_RUNS and time.perf_counter() - began < _ENOUGH_SECONDS:
        seconds.append(run())
    return tuple(seconds)


def ripple_start_times() -> list[float]:
    """Return start times that keep the most ripples running at time 0, each at a different age."""
    return [-0.05 - 0.09 * index for index in range(MAX_RIPPLES)]
