"""The command line: from words to values, and from a mistake to one sentence."""

import argparse
import math
import os
import re
import sys
import warnings
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, NoReturn

from gpucomb import __version__
from gpucomb.app import commands
from gpucomb.app.bench import run_bench
from gpucomb.app.experiment import run_games
from gpucomb.app.options import BoardOptions, Framing
from gpucomb.grid import GRIDS, Cell
from gpucomb.mines.layout import STARTS
from gpucomb.mines.levels import LEVELS
from gpucomb.render.themes import DEFAULT_THEME, THEMES

_MISTAKES = (ValueError, IndexError, MemoryError, OSError, RuntimeError)
_INTERRUPTED = 130
_DIGITS = r"[0-9]{1,30}(?:_[0-9]{1,30}){0,9}"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"gpucomb: {message} (see {self.prog} --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "play")
    options = _parser().parse_args(words)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(message)
            options.run(options)
            sys.stdout.flush()
    except BrokenPipeError:  # whoever read the output has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except _MISTAKES as error:
        if isinstance(error, OSError) and error.filename:
            _say(f"{error.filename}: {error.strerror}")
        else:
            _say(str(error) or "out of memory")  # a MemoryError may say nothing
        return 1
    except KeyboardInterrupt:
        _say("stopped")
        return _INTERRUPTED
    return 0


def _say(message: object) -> None:
    print(f"gpucomb: {message}", file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="gpucomb",
        description="Hexagonal Minesweeper in glowing, rippling blocks, living on the GPU.",
        epilog="With no command, it plays: `gpucomb play --help` lists the options for a board.",
    )
    parser.add_argument("--version", action="version", version=f"gpucomb {__version__}")
    add = parser.add_subparsers(title="commands", metavar="COMMAND", required=True).add_parser

    play = add("play", help="play in a window, or in the terminal")
    play.add_argument("--text", action="store_true", help="play in the terminal")
    _add_theme(play)
    _add_board(play)
    play.set_defaults(run=lambda o: commands.play(_board(o), THEMES[o.theme], o.text))

    render = add("render", help="draw a board to a PNG file, with no display")
    option = render.add_argument
    option("out", type=Path, metavar="OUT.png")
    option(
        "--reveal",
        type=_cell,
        action="append",
        default=[],
        metavar="ROW,COLUMN",
        help="reveal this cell first; may be given many times",
    )
    option("--size", type=_size, default=(1280, 720), metavar="WxH", help="default: 1280x720")
    option(
        "--time", type=_seconds, metavar="SECONDS", help="since the last reveal (default: at rest)"
    )
    option("--center", type=_cell, metavar="ROW,COLUMN", help="put this cell in the middle")
    option("--cells", type=_positive, metavar="N", help="show N columns")
    _add_theme(render)
    _add_board(render)
    render.set_defaults(
        run=lambda o: commands.render(
            o.out, _board(o), o.reveal, Framing(o.size, o.time, o.center, o.cells), THEMES[o.theme]
        )
    )

    solve = add("solve", help="let the solver play one game, or many")
    option = solve.add_argument
    option("--guess", action="store_true", help="guess where logic can do no more")
    option("--games", type=_positive, default=1, metavar="N", help="play N seeds in a row")
    option("--json", type=Path, metavar="FILE", help="write the results here too")
    _add_board(solve)
    solve.set_defaults(run=lambda o: run_games(_board(o), o.games, o.guess, o.json))

    bench = add("bench", help="time the kernels, or burn a card in")
    option = bench.add_argument
    option("--fill", type=_share, metavar="P%", help="size the board to this share of free memory")
    option("--duration", type=_duration, metavar="10m", help="repeat and verify for this long")
    option("--json", type=Path, metavar="FILE", help="write the results here too")
    _add_board(bench)
    bench.description = "The default board is 16,384 x 16,384, with 5% mines and seed 1."
    bench.set_defaults(run=lambda o: run_bench(_board(o), o.fill, o.duration, o.json))

    info = add("info", help="report what was found, and what will be used")
    info.set_defaults(run=lambda _: commands.info())
    return parser


def _add_theme(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--theme", choices=THEMES, default=DEFAULT_THEME, help="default: neon")


def _add_board(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the board", "Numbers may be typed 10000, 10_000 or 1e4.")
    option = group.add_argument
    option("--level", choices=LEVELS, help="a named size (comb is 8 x 21, with 30 mines)")
    option("--grid", choices=GRIDS, help="default: hex")
    option("--rows", type=_positive, metavar="R")
    option("--columns", type=_positive, metavar="C")
    option("--mines", type=_mines, metavar="N|P%", help="default: the level's density")
    option("--seed", type=_whole, metavar="S", help="further games use S + 1, S + 2, ...")
    option("--start", choices=STARTS, help="what the first reveal is promised (default: opening)")
    option("--lives", type=_lives, metavar="N|unlimited", help="default: 1")
    option("--backend", metavar="B", help="auto (the default), cpu, cuda or cuda:N")


def _board(options: argparse.Namespace) -> BoardOptions:
    return BoardOptions(**{name: getattr(options, name) for name in BoardOptions._fields})


def _refuse(accepts: str, text: str) -> NoReturn:
    raise argparse.ArgumentTypeError(f"expected {accepts}, not {text!r}")


def _whole(text: str, accepts: str = "a whole number, 0 or more", least: int = 0) -> int:
    if re.fullmatch(rf"{_DIGITS}(\.{_DIGITS})?([eE]\+?[0-9]{{1,2}})?", text.strip()):
        number = Decimal(text)
        if number == int(number) >= least:
            return int(number)
    _refuse(accepts, text)


def _positive(text: str) -> int:
    return _whole(text, "a whole number, 1 or more", 1)


def _mines(text: str) -> int | str:
    return text if "%" in text else _whole(text, "a count, or a density such as 18%")


def _lives(text: str) -> int | str:
    return text if text == "unlimited" else _whole(text, "a number from 1, or unlimited", 1)


def _pair(text: str, separator: str, accepts: str, least: int) -> tuple[int, int]:
    try:
        first, second = (_whole(part, least=least) for part in text.lower().split(separator))
    except (ValueError, argparse.ArgumentTypeError):
        _refuse(accepts, text)
    return first, second


def _cell(text: str) -> Cell:
    return _pair(text, ",", "ROW,COLUMN counted from 0, such as 3,4", 0)


def _size(text: str) -> tuple[int, int]:
    return _pair(text, "x", "WIDTHxHEIGHT in pixels, such as 1280x720", 1)


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    return seconds if 0 <= seconds < math.inf else _refuse("seconds, 0 or more", text)


def _share(text: str) -> float:
    if (match := re.fullmatch(r"([0-9]*\.?[0-9]+) ?%", text)) and 0 < float(match[1]) <= 100:
        return float(match[1]) / 100
    _refuse("a share above 0% and up to 100%, such as 90%", text)


def _duration(text: str) -> float:
    if (match := re.fullmatch(r"([0-9]{0,9}\.?[0-9]{1,9}) ?([smh])", text)) and float(match[1]) > 0:
        return float(match[1]) * {"s": 1, "m": 60, "h": 3600}[match[2]]
    _refuse("a time with its unit, such as 30s, 10m or 2h", text)
