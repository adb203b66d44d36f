"""The commands and their options. Each command's `run` takes the parsed options."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from gpucomb import __version__
from gpucomb.bench.options import BenchOptions
from gpucomb.cli.analyse import run_analyse
from gpucomb.cli.beams import run_beams
from gpucomb.cli.bench import run_bench
from gpucomb.cli.convert import run_convert
from gpucomb.cli.info import run_info
from gpucomb.cli.play import run_play
from gpucomb.cli.render import Framing, run_render
from gpucomb.cli.review import run_review
from gpucomb.cli.solve import Video, Workers, run_solve
from gpucomb.errors import printable
from gpucomb.grid import GRIDS
from gpucomb.mines.levels import LEVELS
from gpucomb.mines.params import STARTS
from gpucomb.options import parsing
from gpucomb.options.board import BoardOptions
from gpucomb.pictures.picture import DEFAULT_SIZE
from gpucomb.render.themes import DEFAULT_THEME, THEMES

_FORMATS = (
    "a .comb, an MBF, a .mine, a text grid, a replay, a PTTACG link, or a game ID of Tatham's Mines"
)


class _Parser(ArgumentParser):
    """Reports a mistake in one line. It takes no abbreviations, which a new option could break."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"gpucomb: {printable(message)} (see {self.prog} --help)\n")


def parse(arguments: Sequence[str]) -> Namespace:
    """Parse a command line. With no command, it is `play`."""
    words = list(arguments)
    if words[:1] == ["analyze"]:
        words[0] = "analyse"
    if not words or words[0] not in (*_COMMANDS, "-h", "--help", "--version"):
        words.insert(0, "play")
    parser = _make_parser()
    options, rest = parser.parse_known_args(words)
    # argparse takes render's optional FILE only right after OUT.png, and not after an option.
    has_stray_file = len(rest) == 1 and not rest[0].startswith("-")
    if words[0] == "render" and has_stray_file and not options.file:
        options.file = Path(rest.pop())
    if rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return options


def _make_parser() -> ArgumentParser:
    parser = _Parser(
        prog="gpucomb",
        description="Hexagonal Minesweeper in glowing, rippling blocks, living on the GPU.",
        epilog="With no command, it plays: `gpucomb play --help` lists the options for a board.",
    )
    parser.add_argument("--version", action="version", version=f"gpucomb {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (summary, add_options) in _COMMANDS.items():
        add_options(commands.add_parser(name, help=summary))
    return parser


def _play_options(parser: ArgumentParser) -> None:
    parser.add_argument("--text", action="store_true", help="play in the terminal")
    _add_theme(parser)
    _add_board(parser, from_file=True)
    parser.set_defaults(run=lambda options: run_play(_board(options), options.theme, options.text))


def _render_options(parser: ArgumentParser) -> None:
    def run(options: Namespace) -> None:
        framing = Framing(options.size, options.time, options.center, options.cells)
        run_render(options.png, _board(options), options.reveal, framing, options.theme)

    add = parser.add_argument
    add("png", type=Path, metavar="OUT.png")
    add(
        "--reveal",
        type=parsing.cell,
        action="append",
        default=[],
        metavar="ROW,COLUMN",
        help="reveal this cell first; may be given many times",
    )
    add("--size", type=parsing.size, default=DEFAULT_SIZE, metavar="WxH", help="default: 1280x720")
    add(
        "--time",
        type=parsing.seconds,
        metavar="SECONDS",
        help="since the last reveal (default: at rest)",
    )
    add("--center", type=parsing.cell, metavar="ROW,COLUMN", help="put this cell in the middle")
    add("--cells", type=parsing.positive, metavar="N", help="show N columns")
    _add_theme(parser)
    _add_board(parser, from_file=True)
    parser.set_defaults(run=run)


def _solve_options(parser: ArgumentParser) -> None:
    def run(options: Namespace) -> None:
        board = _board(options)
        workers = Workers(options.jobs, options.cluster)
        video = Video(options.video, options.theme or DEFAULT_THEME) if options.video else None
        if options.theme and not video:
            raise ValueError("--theme is the look of a --video, and there is none")
        run_solve(board, options.games, options.guess, options.json, workers, video)

    add = parser.add_argument
    add("--guess", action="store_true", help="guess where logic can do no more")
    add("--games", type=parsing.games, default=1, metavar="N", help="play N seeds in a row")
    add_workers = parser.add_mutually_exclusive_group().add_argument
    add_workers("--jobs", type=parsing.jobs, metavar="N", help="play in N processes")
    add_workers("--cluster", metavar="ADDRESS", help="play on the Dask cluster at tcp://HOST:PORT")
    add("--json", metavar="FILE", help="write the results here too; - is standard output")
    add("--video", type=Path, metavar="OUT.gif|mp4", help="film the solver at work on one game")
    _add_theme(parser)
    _add_board(parser, from_file=True)
    parser.set_defaults(run=run)


def _analyse_options(parser: ArgumentParser) -> None:
    def run(options: Namespace) -> None:
        if options.theme and not options.png:
            raise ValueError("--theme is the look of a --png, and there is none")
        run_analyse(
            options.file, options.mines, options.grid, options.json, options.png, options.theme
        )

    add = parser.add_argument
    add("file", metavar="FILE", help="a .mine, a position as text, or a .comb; - is standard input")
    add("--mines", type=parsing.mines, metavar="N", help="the total, for a file that gives none")
    add("--grid", choices=GRIDS, help="of a text that shows none (default: square)")
    add("--json", metavar="FILE", help="write the analysis here too; - is standard output")
    add("--png", type=Path, metavar="OUT.png", help="draw it too, with no display")
    _add_theme(parser)
    parser.set_defaults(run=run)


def _review_options(parser: ArgumentParser) -> None:
    def run(options: Namespace) -> None:
        if options.theme and not options.video:
            raise ValueError("--theme is the look of a --video, and there is none")
        run_review(options.file, options.json, options.video, options.theme or DEFAULT_THEME)

    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a .comb, or a replay: .avf, .rmv, .evf or .mvf")
    add("--json", metavar="FILE", help="write every move here too; - is standard output")
    add("--video", type=Path, metavar="OUT.gif|mp4", help="replay the game at its own pace")
    _add_theme(parser)
    parser.set_defaults(run=run)


def _bench_options(parser: ArgumentParser) -> None:
    def run(options: Namespace) -> int:
        work = BenchOptions(_board(options), options.fill, options.duration, options.stop_on_error)
        return run_bench(work, options.json, options.compare, options.plot)

    parser.description = (
        "The default board is 16,384 x 16,384, with 5% mines and seed 1. "
        "--backend cuda:all, or a list such as cuda:0,2, runs those cards at once. "
        "The exit status is 0 for a pass, 3 for a faulty card, and 4 for a degraded one."
    )
    add = parser.add_argument
    add(
        "--fill",
        type=parsing.fraction,
        metavar="P%",
        help="size the board to this share of free memory",
    )
    add("--duration", type=parsing.duration, metavar="10m", help="repeat and verify for this long")
    add("--stop-on-error", action="store_true", help="stop at a wrong result, rather than count it")
    add("--json", metavar="FILE", help="write the report here too; - is standard output")
    add("--compare", type=Path, metavar="FILE", help="set this run beside an earlier report")
    add("--plot", type=Path, metavar="OUT.png", help="draw throughput, temperature and power")
    _add_board(parser)
    parser.set_defaults(run=run)


def _convert_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="IN", help=_FORMATS)
    add(
        "out",
        nargs="?",
        type=Path,
        metavar="OUT",
        help=".comb, .mbf, .mine or .txt; without it, the board is printed",
    )
    add("--grid", choices=GRIDS, help="of a text that names none (default: square)")
    parser.set_defaults(run=lambda options: run_convert(options.file, options.out, options.grid))


def _beams_options(parser: ArgumentParser) -> None:
    def run(options: Namespace) -> None:
        run_beams(
            options.source,
            difficulty=options.difficulty,
            seed=options.seed,
            png=options.png,
            theme=options.theme,
            backend=options.backend,
        )

    add = parser.add_argument
    add("source", nargs="?", metavar="FILE|URL", help="a .comb, or a Wall Logic URL")
    add(
        "--difficulty",
        type=parsing.positive,
        metavar="N",
        help="cells along the shorter side (default: 8)",
    )
    add("--seed", type=parsing.whole, metavar="S", help="further puzzles use S + 1, S + 2, ...")
    add("--png", type=Path, metavar="OUT.png", help="draw it, with no display")
    _add_theme(parser)
    _add_backend(parser)
    parser.set_defaults(run=run)


def _info_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--json", metavar="FILE", help="write the findings here too; - is standard output")
    parser.set_defaults(run=lambda options: run_info(options.json))


_COMMANDS = {
    "play": ("play in a window, or in the terminal", _play_options),
    "render": ("draw a board to a PNG file, with no display", _render_options),
    "solve": ("let the solver play one game, or many", _solve_options),
    "analyse": ("give a position's probabilities and its best move", _analyse_options),
    "review": ("grade every click of a game", _review_options),
    "bench": ("time the kernels, or burn a card in", _bench_options),
    "convert": ("write a board in another format", _convert_options),
    "beams": ("play Beams, the energy puzzle", _beams_options),
    "info": ("report what was found, and what will be used", _info_options),
}


def _add_theme(parser: ArgumentParser) -> None:
    parser.add_argument("--theme", choices=THEMES, help="default: neon, or the window's last")


def _add_backend(parser: ArgumentParser) -> None:
    parser.add_argument("--backend", metavar="B", help="auto (the default), cpu, cuda or cuda:N")


def _add_board(parser: ArgumentParser, from_file: bool = False) -> None:
    """Add the options that BoardOptions holds."""
    _add_backend(parser)
    parser.set_defaults(file=None)
    if from_file:
        parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help=_FORMATS)
    group = parser.add_argument_group("the board", "Numbers may be typed 10000, 10_000 or 1e4.")
    add = group.add_argument
    add("--level", choices=LEVELS, help="a named size (comb is 8 x 21, with 30 mines)")
    add("--grid", choices=GRIDS, help="default: hex")
    add("--rows", type=parsing.positive, metavar="R")
    add("--columns", type=parsing.positive, metavar="C")
    add("--mines", type=parsing.mines, metavar="N|P%", help="default: the level's density")
    add("--seed", type=parsing.whole, metavar="S", help="further games use S + 1, S + 2, ...")
    add("--start", choices=STARTS, help="what the first reveal is promised (default: opening)")
    add("--lives", type=parsing.lives, metavar="N|unlimited", help="default: 1")


def _board(options: Namespace) -> BoardOptions:
    return BoardOptions(**{name: getattr(options, name) for name in BoardOptions._fields})
