"""Measuring work against a target, and reporting which targets are missed."""

import math
import statistics
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

Work = Callable[[], object]


class Row(NamedTuple):
    """One measurement, and the limits that it must keep within."""

    work: str
    seconds: tuple[float, ...]  # the times that the value comes from
    value: float
    at_least: float = 0
    at_most: float = math.inf

    @property
    def is_met(self) -> bool:
        """Whether the value is within its limits."""
        return self.at_least <= self.value <= self.at_most

    def __str__(self) -> str:
        times = " / ".join(f"{1000 * seconds:.4g}" for seconds in self.seconds)
        target = f"{self.at_least:g} or more" if self.at_least else f"{self.at_most:g} or less"
        if not self.at_least and self.at_most == math.inf:
            return f"| {self.work} | {times} | {self.value:.3g} | none | |"
        verdict = "met" if self.is_met else "MISSED"
        return f"| {self.work} | {times} | {self.value:.3g} | {target} | {verdict} |"


def ratio(work: str, seconds: tuple[float, float], **limit: float) -> Row:
    """A row whose value is the first time over the second."""
    return Row(work, seconds, seconds[0] / seconds[1], **limit)


def report(rows: Iterable[Row]) -> int:
    """Print a Markdown table as the rows come. Return an exit status: 1 if a target is missed."""
    print("| Work | Times, ms | Value | Target | |\n|---|---|---|---|---|")
    missed = 0
    for row in rows:
        print(row, flush=True)
        if not row.is_met:
            missed += 1
    print(f"\nTargets missed: {missed}")
    return 1 if missed else 0


def time_alternately(first: Work, second: Work, runs: int = 7) -> tuple[float, float]:
    """Return the median seconds of two pieces of work, after one run of each for warm-up.

    They take turns, so that the machine's slow spells fall on both alike.
    """
    first_times = []
    second_times = []
    for _ in range(runs + 1):
        first_times.append(_seconds_of(first))
        second_times.append(_seconds_of(second))
    return statistics.median(first_times[1:]), statistics.median(second_times[1:])


def _seconds_of(work: Work) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began
