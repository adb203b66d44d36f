"""Every finished game, as a line of records.jsonl, and the best times among them.

Lines are only appended, so several windows can share the file. The best times are kept in
best-times.jsonl too, with the size and date that the records then had. While those are unchanged,
the end of a game need not read the records.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from gpucomb.mines.game import Game, state_of
from gpucomb.mines.levels import level_of
from gpucomb.mines.openings import three_bv
from gpucomb.mines.params import Status
from gpucomb.session.mines import MinesSession
from gpucomb.storage.paths import data_folder
from gpucomb.system.atomic_write import atomic_write

VERSION = 1
_MAX_CELLS_RATED = 10**7  # counting the 3BV of more would hold up the end of a game
_BEST_KEPT = 10
_MAX_NUMBER = 365 * 24 * 3600 * 1000  # a year in milliseconds; no game has as many clicks or 3BV


class Category(NamedTuple):
    """The games whose times may be compared."""

    level: str
    grid: str
    start: str

    def __str__(self) -> str:
        return f"{self.level}, {self.grid} grid, start {self.start}"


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
        """The result of a session's game, which has just ended or is being given up."""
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
        """The list of best times that this game belongs to."""
        return Category(self.level, self.grid, self.start)

    def __str__(self) -> str:
        """Describe a ranked win, for the list of best times."""
        parts = [f"Won in {self.milliseconds / 1000:.3f} s"]
        if self.three_bv is not None:
            parts.append(f"3BV {self.three_bv:,}")
            if self.milliseconds:
                parts.append(f"{1000 * self.three_bv / self.milliseconds:.2f} 3BV/s")
            if self.clicks:
                parts.append(f"efficiency {self.three_bv / self.clicks:.0%}")
        if self.clicks:
            parts.append(f"clicks {self.clicks:,}")
        return ", ".join(parts) + "."


def category_of(game: Game) -> Category:
    """Return a game's category. A custom board's level is its size and mines, in words."""
    custom = f"{game.rows} x {game.columns}, {game.mines} mines"
    return Category(level_of(state_of(game).shape, game.mines) or custom, game.grid, game.start)


def by_category(results: Iterable[Result]) -> dict[Category, list[Result]]:
    """Return the games of each category, in their given order."""
    groups = defaultdict(list)
    for result in results:
        groups[result.category].append(result)
    return dict(groups)


def add_result(result: Result) -> None:
    """Append a result to the file, whole or not at all."""
    data_folder().mkdir(parents=True, exist_ok=True)
    size, _ = stamp()
    best = best_times()
    # The newline comes first, in case a crash cut the last line short.
    line = f"\n{_line_of(result)}".encode()
    with _path().open("ab", buffering=0) as file:
        written = 0
        try:
            while written < len(line):  # on a full disk, the write after a short one raises
                written += file.write(line[written:])
        except OSError:
            if written:
                file.truncate(file.tell() - written)
            raise
        os.fsync(file.fileno())
    now = stamp()
    if now[0] == size + len(line):  # or else another window has added one too
        _store_best(_best_of([*chain(*best.values()), result]), now)


def all_results() -> list[Result]:
    """Every game in the file, the oldest first. A damaged line is skipped, and left in place."""
    try:
        lines = _path().read_bytes().splitlines()
    except FileNotFoundError:
        return []
    return [result for result in map(_parse_line, lines) if result]


def best_times() -> dict[Category, list[Result]]:
    """The fastest ranked wins of each category."""
    now = stamp()
    with suppress(OSError, ValueError):
        stored_stamp, *lines = _best_path().read_bytes().splitlines()
        if json.loads(stored_stamp) == now:
            return _best_of(filter(None, map(_parse_line, lines)))
    best = _best_of(all_results())
    _store_best(best, now)
    return best


def stamp() -> list[int]:
    """Return the size and the date of records.jsonl. Any change to the file alters one of them."""
    try:
        status = _path().stat()
    except FileNotFoundError:
        return [0, 0]
    return [status.st_size, status.st_mtime_ns]


def _best_of(results: Iterable[Result]) -> dict[Category, list[Result]]:
    wins = by_category(result for result in results if result.won and result.ranked)
    return {
        category: sorted(results, key=lambda result: result.milliseconds)[:_BEST_KEPT]
        for category, results in wins.items()
    }


def _store_best(best: dict[Category, list[Result]], as_of: list[int]) -> None:
    """Store the copy of the best times. A failure is ignored, since the records hold them too."""
    lines = [json.dumps(as_of), *map(_line_of, chain(*best.values()))]
    with suppress(OSError), atomic_write(_best_path()) as draft:
        draft.write_text("\n".join(lines), encoding="utf-8")


def _line_of(result: Result) -> str:
    return json.dumps({"version": VERSION, **result._asdict()})


def _best_path() -> Path:
    return data_folder() / "best-times.jsonl"


def _path() -> Path:
    return data_folder() / "records.jsonl"


def _parse_line(line: bytes) -> Result | None:
    try:
        stored = json.loads(line)
        result = Result(**{name: stored[name] for name in Result._fields})
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    numbers = result.milliseconds, result.clicks, result.three_bv or 0
    has_its_types = all(map(isinstance, result, Result.__annotations__.values()))
    is_possible = has_its_types and all(type(n) is int and 0 <= n <= _MAX_NUMBER for n in numbers)
    return result if is_possible else None
