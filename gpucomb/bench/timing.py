"""Timing a piece of work fairly."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

from gpucomb.compute.protocols import Backend

_FEWEST_RUNS, _MOST_RUNS, _ENOUGH_SECONDS = 3, 9, 1.5


@dataclass(frozen=True)
class Timing:
    work: str
    seconds: tuple[float, ...]
    cells: int | None = None  # None where the work is a frame
    bytes_per_cell: float | None = None  # the least that any method must move

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def spread(self) -> float:
        """From the fastest run to the slowest, as a share of the median."""
        return (max(self.seconds) - min(self.seconds)) / self.median

    @property
    def cells_per_second(self) -> float | None:
        return None if self.cells is None else self.cells / self.median

    @property
    def bytes_per_second(self) -> float | None:
        rate = self.cells_per_second
        return rate and self.bytes_per_cell and rate * self.bytes_per_cell


def stopwatch(backend: Backend, work: Callable[[], object]) -> float:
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
    """The seconds of each run after a first, which warms up. Every run is checked."""
    seconds: list[float] = []
    began = time.perf_counter()
    while len(seconds) <= _FEWEST_RUNS or (
        len(seconds) <= _MOST_RUNS and time.perf_counter() - began < _ENOUGH_SECONDS
    ):
        prepare()
        seconds.append(stopwatch(backend, work))
        check()
    return tuple(seconds[1:])
