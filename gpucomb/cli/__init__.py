"""The command line: from words to values, and from a mistake to one sentence."""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from gpucomb import __version__
from gpucomb.cli import commands
from gpucomb.cli.bench import run_bench
from gpucomb.cli.solve import run_games
from gpucomb.errors import EXPECTED_ERRORS, error_message
from gpucomb.grid import GRIDS
from gpucomb.mines.levels import LEVELS
from gpucomb.mines.params import STARTS
from gpucomb.render.themes import DEFAULT_THEME, THEMES
from gpucomb.session import parsing
from gpucomb.session.options import BoardOptions

_COMMANDS = ("play", "render", "solve", "bench", "convert", "beams", "info")
_INTERRUPTED = 130
_FORMATS = "a .comb, an MBF, a text grid, or a game ID of Simon Tatham's Mines"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"gpucomb: {message} (see {self.prog} --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or words[0] not in (*_COMMANDS, "-h", "--help", "--version"):
        words.insert(0, "play")
    options = _parse(words)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(message)
            options.run(options)
            sys.stdout.flush()
    except BrokenPipeError:  # whoever read the output has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except EXPECTED_ERRORS as error:
        _say(error_message(error))
        return 1
    except KeyboardInterrupt:
        _say("stopped")
        return _INTERRUPTED
    return 0


def _parse(words: list[str]) -> argparse.Namespace:
    parser = _parser()
    options, rest = parser.parse_known_args(words)
    # argparse takes an optional FILE only right after OUT.png, and not after an option.
    if len(rest) == 1 and not rest[0].startswith("-") and words[0] == "render" and not options.file:
        options.file = Path(rest.pop())
    if rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return options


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
    _add_board(play, from_file=True)
    play.set_defaults(run=lambda o: commands.play(_board(o), o.theme, o.text))

    render = add("render", help="draw a board to a PNG file, with no display")
    option = render.add_argument
    option("out", type=Path, metavar="OUT.png")
    option(
        "--reveal",
        type=parsing.cell,
        action="append",
        default=[],
        metavar="ROW,COLUMN",
        help="reveal this cell first; may be given many times",
    )
    option(
        "--size", type=parsing.size, default=(1280, 720), metavar="WxH", help="default: 1280x720"
    )
    option(
        "--time",
        type=parsing.seconds,
        metavar="SECONDS",
        help="since the last reveal (default: at rest)",
    )
    option("--center", type=parsing.cell, metavar="ROW,COLUMN", help="put this cell in the middle")
    option("--cells", type=parsing.positive, metavar="N", help="show N columns")
    _add_theme(render)
    _add_board(render, from_file=True)
    render.set_defaults(
        run=lambda o: commands.render(
            o.out,
            _board(o),
            o.reveal,
            commands.Framing(o.size, o.time, o.center, o.cells),
            THEMES[o.theme or DEFAULT_THEME],
        )
    )

    solve = add("solve", help="let the solver play one game, or many")
    option = solve.add_argument
    option("--guess", action="store_true", help="guess where logic can do no more")
    option("--games", type=parsing.positive, default=1, metavar="N", help="play N seeds in a row")
    option("--json", type=Path, metavar="FILE", help="write the results here too")
    _add_board(solve, from_file=True)
    solve.set_defaults(run=lambda o: run_games(_board(o), o.games, o.guess, o.json))

    bench = add("bench", help="time the kernels, or burn a card in")
    option = bench.add_argument
    option(
        "--fill",
        type=parsing.share,
        metavar="P%",
        help="size the board to this share of free memory",
    )
    option(
        "--duration", type=parsing.duration, metavar="10m", help="repeat and verify for this long"
    )
    option("--json", type=Path, metavar="FILE", help="write the results here too")
    _add_board(bench)
    bench.description = "The default board is 16,384 x 16,384, with 5% mines and seed 1."
    bench.set_defaults(run=lambda o: run_bench(_board(o), o.fill, o.duration, o.json))

    convert = add("convert", help="write a board in another format")
    convert.add_argument("file", type=Path, metavar="IN", help=_FORMATS)
    written = ".comb, .mbf or .txt; without it, the layout is printed"
    convert.add_argument("out", nargs="?", type=Path, metavar="OUT", help=written)
    convert.add_argument(
        "--grid", choices=GRIDS, help="of a text that names none (default: square)"
    )
    convert.set_defaults(
        run=lambda o: commands.convert(BoardOptions(grid=o.grid, backend="cpu", file=o.file), o.out)
    )

    beams = add("beams", help="play Beams, the energy puzzle")
    option = beams.add_argument
    option("source", nargs="?", metavar="FILE|URL", help="a .comb, or a Wall Logic URL")
    option(
        "--difficulty",
        type=parsing.positive,
        metavar="N",
        help="cells along the shorter side (default: 8)",
    )
    option("--seed", type=parsing.whole, metavar="S", help="further puzzles use S + 1, S + 2, ...")
    option("--png", type=Path, metavar="OUT.png", help="draw it, with no display")
    beams.set_defaults(run=lambda o: commands.beams(o.source, o.difficulty, o.seed, o.png))

    info = add("info", help="report what was found, and what will be used")
    info.set_defaults(run=lambda _: commands.info())
    return parser


def _add_theme(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--theme", choices=THEMES, help="default: neon, or the window's last")


def _add_board(parser: argparse.ArgumentParser, from_file: bool = False) -> None:
    parser.set_defaults(file=None)
    if from_file:
        parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help=_FORMATS)
    group = parser.add_argument_group("the board", "Numbers may be typed 10000, 10_000 or 1e4.")
    option = group.add_argument
    option("--level", choices=LEVELS, help="a named size (comb is 8 x 21, with 30 mines)")
    option("--grid", choices=GRIDS, help="default: hex")
    option("--rows", type=parsing.positive, metavar="R")
    option("--columns", type=parsing.positive, metavar="C")
    option("--mines", type=parsing.mines, metavar="N|P%", help="default: the level's density")
    option("--seed", type=parsing.whole, metavar="S", help="further games use S + 1, S + 2, ...")
    option("--start", choices=STARTS, help="what the first reveal is promised (default: opening)")
    option("--lives", type=parsing.lives, metavar="N|unlimited", help="default: 1")
    option("--backend", metavar="B", help="auto (the default), cpu, cuda or cuda:N")


def _board(options: argparse.Namespace) -> BoardOptions:
    return BoardOptions(**{name: getattr(options, name) for name in BoardOptions._fields})
