"""What the records add up to, for one category."""

from collections.abc import Sequence
from itertools import groupby
from statistics import median_low
from typing import NamedTuple

from gpucomb.session.figures import NOT_KNOWN, Figure, describe_time
from gpucomb.storage.records import Result


class Statistics(NamedTuple):
    """Some games, added up. The times are those of the wins, in milliseconds."""

    games: int
    wins: int
    streak: int  # of wins, up to the latest game
    longest_streak: int
    best_time: int | None
    median_time: int | None
    median_speed: float | None  # of the wins, in 3BV a second

    @classmethod
    def of(cls, results: Sequence[Result]) -> "Statistics":
        """Add up games, which are in the order of play."""
        times = [result.milliseconds for result in results if result.won]
        timed = [each for each in results if each.won and each.milliseconds]
        speeds = [1000 * each.three_bv / each.milliseconds for each in timed if each.three_bv]
        runs = groupby(result.won for result in results)
        streaks = [len(list(run)) if won else 0 for won, run in runs] or [0]
        return cls(
            games=len(results),
            wins=len(times),
            streak=streaks[-1],
            longest_streak=max(streaks),
            best_time=min(times, default=None),
            median_time=median_low(times) if times else None,
            median_speed=median_low(speeds) if speeds else None,
        )

    @property
    def figures(self) -> list[Figure]:
        """These statistics as labelled text, for the dialog."""
        best, median = (
            NOT_KNOWN if time is None else describe_time(time)
            for time in (self.best_time, self.median_time)
        )
        return [
            Figure("Games", f"{self.games:,}"),
            Figure("Win rate", f"{self.wins / self.games:.1%}" if self.games else NOT_KNOWN),
            Figure("Streak", f"{self.streak:,}"),
            Figure("Longest streak", f"{self.longest_streak:,}"),
            Figure("Best time", best),
            Figure("Median time", median),
            Figure("Median 3BV/s", f"{self.median_speed:.2f}" if self.median_speed else NOT_KNOWN),
        ]
