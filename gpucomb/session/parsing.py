"""Values as people type them, on the command line or in a dialog."""

import argparse
import math
import re
from decimal import Decimal
from typing import NoReturn

from gpucomb.grid import Cell

_DIGITS = r"[0-9]{1,30}(?:_[0-9]{1,30}){0,9}"


class Mistyped(argparse.ArgumentTypeError, ValueError):
    """Being the first makes argparse show the message."""


def _refuse(accepts: str, text: str) -> NoReturn:
    raise Mistyped(f"expected {accepts}, not {text!r}")


def whole(text: str, accepts: str = "a whole number, 0 or more", least: int = 0) -> int:
    if re.fullmatch(rf"{_DIGITS}(\.{_DIGITS})?([eE]\+?[0-9]{{1,2}})?", text.strip()):
        number = Decimal(text)
        if number == int(number) >= least:
            return int(number)
    _refuse(accepts, text)


def positive(text: str) -> int:
    return whole(text, "a whole number, 1 or more", 1)


def mines(text: str) -> int | str:
    return text if "%" in text else whole(text, "a count, or a density such as 18%")


def lives(text: str) -> int | str:
    return text if text == "unlimited" else whole(text, "a number from 1, or unlimited", 1)


def _pair(text: str, separator: str, accepts: str, least: int) -> tuple[int, int]:
    try:
        first, second = (whole(part, least=least) for part in text.lower().split(separator))
    except ValueError:
        _refuse(accepts, text)
    return first, second


def cell(text: str) -> Cell:
    return _pair(text, ",", "ROW,COLUMN counted from 0, such as 3,4", 0)


def size(text: str) -> tuple[int, int]:
    return _pair(text, "x", "WIDTHxHEIGHT in pixels, such as 1280x720", 1)


def seconds(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    return value if 0 <= value < math.inf else _refuse("seconds, 0 or more", text)


def share(text: str) -> float:
    if (match := re.fullmatch(r"([0-9]*\.?[0-9]+) ?%", text)) and 0 < float(match[1]) <= 100:
        return float(match[1]) / 100
    _refuse("a share above 0% and up to 100%, such as 90%", text)


def duration(text: str) -> float:
    if (match := re.fullmatch(r"([0-9]{0,9}\.?[0-9]{1,9}) ?([smh])", text)) and float(match[1]) > 0:
        return float(match[1]) * {"s": 1, "m": 60, "h": 3600}[match[2]]
    _refuse("a time with its unit, such as 30s, 10m or 2h", text)
