"""Reading values as people type them, on the command line or in a dialog."""

import argparse
import math
import re
from decimal import Decimal

from gpucomb.grid import Cell

_DIGITS = r"[0-9]{1,30}(?:_[0-9]{1,30}){0,9}"
_NUMBER = rf"{_DIGITS}(\.{_DIGITS})?([eE]\+?[0-9]{{1,2}})?"
_SECONDS_IN = {"s": 1, "m": 60, "h": 3600}
_MAX_GAMES = 10**12  # thirty years, at a thousand games a second
_MAX_JOBS = 1024


class ParseError(argparse.ArgumentTypeError, ValueError):
    """A text is not the value that was asked for.

    argparse prints the message only for an ArgumentTypeError, and dialogs catch ValueError.
    """


def whole(
    text: str, accepts: str = "a whole number, 0 or more", least: int = 0, most: float = math.inf
) -> int:
    """Read a whole number, written like 10000, 10_000 or 1e4."""
    if re.fullmatch(_NUMBER, text.strip()):
        number = Decimal(text)
        if number == int(number) and least <= int(number) <= most:
            return int(number)
    raise _mistake(accepts, text)


def positive(text: str) -> int:
    """Read a whole number from 1 up."""
    return whole(text, "a whole number, 1 or more", 1)


def games(text: str) -> int:
    """Read how many games an experiment has."""
    return whole(text, f"a whole number from 1 to {_MAX_GAMES:,}", 1, _MAX_GAMES)


def jobs(text: str) -> int:
    """Read a number of processes."""
    return whole(text, f"a number of processes from 1 to {_MAX_JOBS:,}", 1, _MAX_JOBS)


def mines(text: str) -> int | str:
    """Read a count of mines. A density is passed on as text, to be checked against the board."""
    return text if "%" in text else whole(text, "a count, or a density such as 18%")


def lives(text: str) -> int | str:
    """Read a count of lives, or "unlimited"."""
    return text if text == "unlimited" else whole(text, "a number from 1, or unlimited", 1)


def cell(text: str) -> Cell:
    """Read a row and a column, written like 3,4."""
    return _pair(text, ",", "ROW,COLUMN counted from 0, such as 3,4", least=0)


def size(text: str) -> tuple[int, int]:
    """Read a width and a height, written like 1280x720."""
    return _pair(text, "x", "WIDTHxHEIGHT in pixels, such as 1280x720", least=1)


def seconds(text: str) -> float:
    """Read a finite number of seconds, with no unit."""
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise _mistake("seconds, 0 or more", text)
    return value


def fraction(text: str) -> float:
    """Read a percentage, written like 90%, as a fraction."""
    match = re.fullmatch(r"([0-9]*\.?[0-9]+) ?%", text)
    if not match or not 0 < float(match[1]) <= 100:
        raise _mistake("a share above 0% and up to 100%, such as 90%", text)
    return float(match[1]) / 100


def duration(text: str) -> float:
    """Read a time with its unit, written like 10m, as seconds."""
    match = re.fullmatch(r"([0-9]{0,9}\.?[0-9]{1,9}) ?([smh])", text)
    if not match or float(match[1]) == 0:
        raise _mistake("a time with its unit, such as 30s, 10m or 2h", text)
    return float(match[1]) * _SECONDS_IN[match[2]]


def _pair(text: str, separator: str, accepts: str, least: int) -> tuple[int, int]:
    try:
        first, second = (whole(part, least=least) for part in text.lower().split(separator))
    except ValueError:
        raise _mistake(accepts, text) from None
    return first, second


def _mistake(accepts: str, text: str) -> ParseError:
    return ParseError(f"expected {accepts}, not {text!r}")
