"""Every finished game, as a line of records.jsonl, and the best times among them.

Lines are only appended, so several windows can share the file.
"""

import json
import os
from collections import defaultdict
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from gpucomb import validate
from gpucomb.mines.game import Game
from gpucomb.mines.levels import LEVELS, Level
from gpucomb.mines.openings import three_bv
from gpucomb.mines.params import Status
from gpucomb.session.mines import MinesSession
from gpucomb.storage.paths import data_folder

VERSION = 1
_MAX_CELLS_RATED = 10**7  # counting the 3BV of more would hold up the end of a game
_BEST_KEPT = 10
_MAX_MILLISECONDS = 365 * 24 * 3600 * 1000  # a year on the clock
_MAX_COUNT = 2**63  # of clicks, or of 3BV


class Category(NamedTuple):
    """The games whose times may be compared."""

    level: str
    grid: str
    start: str


class Result(NamedTuple):
    """A finished game. The fields are the keys of its line."""

    date: str
    level: str
    grid: str
    start: str
    won: bool
    ranked: bool
    milliseconds: int
    three_bv: int | None
    clicks: int  # 0 if some of the game was not played by hand

    @classmethod
    def of(cls, session: MinesSession) -> "Result":
        """The result of a session's game, which has just ended."""
        game = session.game
        is_rated = game.rows * game.columns <= _MAX_CELLS_RATED
        return cls(
            datetime.now().astimezone().isoformat(timespec="seconds"),
            *category_of(game),
            won=game.status == Status.WON,
            ranked=session.ranked,
            milliseconds=round(1000 * Fraction(game.elapsed)),  # a float could overflow
            three_bv=three_bv(game) if is_rated else None,
            clicks=session.clicks if session.played_by_hand else 0,
        )

    @property
    def category(self) -> Category:
        """Which list of best times it belongs to."""
        return Category(self.level, self.grid, self.start)

    def __str__(self) -> str:
        parts = [f"{'Won' if self.won else 'Lost'} in {self.milliseconds / 1000:.3f} s"]
        if self.three_bv is not None:
            parts.append(f"3BV {self.three_bv:,}")
            if self.won and self.milliseconds:  # a lost game has not done its 3BV
                parts.append(f"{1000 * self.three_bv / self.milliseconds:.2f} 3BV/s")
            if self.won and self.clicks:
                parts.append(f"efficiency {self.three_bv / self.clicks:.0%}")
        if self.clicks:
            parts.append(f"clicks {self.clicks:,}")
        ending = "; it sets no record." if self.won and not self.ranked else "."
        return ", ".join(parts) + ending


def category_of(game: Game) -> Category:
    """A game's category. A size that is no named level stands for itself."""
    size = Level(game.rows, game.columns, game.mines)
    names = {level: name for name, level in LEVELS.items()}
    custom = f"{game.rows} x {game.columns}, {game.mines} mines"
    return Category(names.get(size, custom), game.grid, game.start)


def add_result(result: Result) -> None:
    """Append a result to the file."""
    data_folder().mkdir(parents=True, exist_ok=True)
    # The newline comes first, in case a crash cut the last line short.
    line = "\n" + json.dumps({"version": VERSION, **result._asdict()})
    with _path().open("ab", buffering=0) as file:
        file.write(line.encode())
        os.fsync(file.fileno())


def all_results() -> list[Result]:
    """Every game in the file, the oldest first. A damaged line is skipped, and left in place."""
    try:
        lines = _path().read_bytes().splitlines()
    except FileNotFoundError:
        return []
    return [result for result in map(_parse_line, lines) if result]


def best_times() -> dict[Category, list[Result]]:
    """The fastest ranked wins of each category."""
    wins = defaultdict(list)
    for result in all_results():
        if result.won and result.ranked:
            wins[result.category].append(result)
    return {
        category: sorted(results, key=lambda result: result.milliseconds)[:_BEST_KEPT]
        for category, results in wins.items()
    }


def _path() -> Path:
    return data_folder() / "records.jsonl"


def _parse_line(line: bytes) -> Result | None:
    try:
        stored = json.loads(line)
        result = Result(**{name: stored[name] for name in Result._fields})
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    types = Result.__annotations__.values()
    if not all(map(isinstance, result, types)):
        return None
    limits = [(result.milliseconds, _MAX_MILLISECONDS), (result.clicks, _MAX_COUNT)]
    if result.three_bv is not None:
        limits.append((result.three_bv, _MAX_COUNT))
    is_possible = all(validate.is_integer(value) and 0 <= value <= most for value, most in limits)
    return result if is_possible else None
