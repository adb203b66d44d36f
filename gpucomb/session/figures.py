"""A finished game's figures, in words."""

from typing import NamedTuple

NOT_KNOWN = "\N{EN DASH}"
_MILLISECONDS_A_MINUTE = 60_000
_LONGEST_IN_SECONDS = 1_000_000  # in milliseconds; players compare shorter times in seconds


class Figure(NamedTuple):
    """A number to show, and what it measures."""

    label: str
    value: str


def game_figures(
    milliseconds: int, three_bv: int | None, done: int | None, clicks: int
) -> list[Figure]:
    """Return a game's time, 3BV done, speed and efficiency.

    `three_bv` and `done` are None if they were not counted. `clicks` is 0 if some of the game was
    not played by hand.
    """
    work = speed = efficiency = NOT_KNOWN
    if done is not None and three_bv is not None:
        work = f"{done:,} of {three_bv:,}"
        if milliseconds:
            speed = f"{1000 * done / milliseconds:,.2f}"
        if clicks:
            efficiency = f"{done / clicks:.0%}"
    return [
        Figure("Time", describe_time(milliseconds)),
        Figure("3BV done", work),
        Figure("3BV/s", speed),
        Figure("Efficiency", efficiency),
    ]


def describe_record(milliseconds: int, old_best: int | None) -> str:
    """A sentence on how a ranked win compares with the best before it."""
    if old_best is None:
        return "A new best time: the first ranked win of its kind."
    if milliseconds < old_best:
        return f"A new best time, by {describe_time(old_best - milliseconds)}!"
    return f"Your best is {describe_time(old_best)}."


def describe_time(milliseconds: int) -> str:
    """A time such as "12.345 s" or, if it is long, "2 h 05 min"."""
    if milliseconds < _LONGEST_IN_SECONDS:
        return f"{milliseconds / 1000:.3f} s"
    minutes, rest = divmod(milliseconds, _MILLISECONDS_A_MINUTE)
    if minutes < 60:
        return f"{minutes} min {rest // 1000:02} s"
    return f"{minutes // 60:,} h {minutes % 60:02} min"
