"""Every finished game, as a line of JSON. They are only appended, so windows can share them."""

import json
import os
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from gpucomb.mines.game import Game
from gpucomb.mines.levels import LEVELS, Level
from gpucomb.mines.params import Status
from gpucomb.mines.three_bv import three_bv
from gpucomb.session.mines import MinesSession
from gpucomb.storage.paths import data_folder

VERSION = 1
_MOST_CELLS_RATED = 10**7
_BEST_KEPT = 10

Kind = tuple[str, str, str]  # level, grid and start


class Record(NamedTuple):
    date: str
    level: str
    grid: str
    start: str
    won: bool
    ranked: bool
    milliseconds: int
    three_bv: int | None
    clicks: int

    @classmethod
    def of(cls, table: MinesSession) -> "Record":
        game = table.game
        return cls(
            datetime.now().astimezone().isoformat(timespec="seconds"),
            *kind_of(game),
            game.status == Status.WON,
            table.ranked,
            round(1000 * game.elapsed),
            three_bv(game) if game.rows * game.columns <= _MOST_CELLS_RATED else None,
            table.clicks if table.played_by_hand else 0,
        )

    @property
    def kind(self) -> Kind:
        return self.level, self.grid, self.start

    def __str__(self) -> str:
        parts = [f"{'Won' if self.won else 'Lost'} in {self.milliseconds / 1000:.3f} s"]
        if self.three_bv is not None:
            parts.append(f"3BV {self.three_bv:,}")
            if self.won and self.milliseconds:  # a lost game has not done its 3BV
                parts.append(f"{1000 * self.three_bv / self.milliseconds:.2f} 3BV/s")
            if self.won and self.clicks:
                parts.append(f"efficiency {self.three_bv / self.clicks:.0%}")
        parts += [f"clicks {self.clicks:,}"] * (self.clicks > 0)
        return f"{', '.join(parts)}{'; it sets no record' * (self.won and not self.ranked)}."


def kind_of(game: Game) -> Kind:
    size = Level(game.rows, game.columns, game.mines)
    names = {level: name for name, level in LEVELS.items()}
    return names.get(size, "{} x {}, {} mines".format(*size)), game.grid, game.start


def keep(record: Record) -> None:
    data_folder().mkdir(parents=True, exist_ok=True)
    # It starts a new line too, in case a crash tore the last.
    line = "\n" + json.dumps({"version": VERSION, **record._asdict()})
    with (data_folder() / "records.jsonl").open("ab", buffering=0) as file:
        file.write(line.encode())
        os.fsync(file.fileno())


def best_times() -> dict[Kind, list[Record]]:
    """A damaged line is passed over, and left where it is."""
    found = defaultdict(list)
    with suppress(FileNotFoundError):
        for line in (data_folder() / "records.jsonl").read_bytes().splitlines():
            with suppress(ValueError, TypeError, KeyError, RecursionError):
                stored = json.loads(line)
                record = Record(**{name: stored[name] for name in Record._fields})
                sound = all(map(isinstance, record, Record.__annotations__.values()))
                if sound and record.won and record.ranked:
                    found[record.kind].append(record)
    return {
        kind: sorted(all_, key=lambda r: r.milliseconds)[:_BEST_KEPT]
        for kind, all_ in found.items()
    }
