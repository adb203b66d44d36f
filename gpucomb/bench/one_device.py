"""`gpucomb bench` on one device: running the work, printing it, and filling in its report."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from gpucomb.bench import sensors, watchdog
from gpucomb.bench.bandwidth import time_blocks, time_copy
from gpucomb.bench.board import BoardBenchmark
from gpucomb.bench.burn_in import BurnIn, Line, room_for_loads
from gpucomb.bench.error_log import ErrorLog, Stopped, describe
from gpucomb.bench.health import Monitor, faults_in, growth
from gpucomb.bench.memory_test import check_planes
from gpucomb.bench.options import BenchOptions
from gpucomb.bench.report import FAULTY, DeviceReport, Document, Publish, new_device_document
from gpucomb.bench.small_games import time_small_games
from gpucomb.bench.small_solver import time_small_solver
from gpucomb.bench.timing import Timing
from gpucomb.compute.cuda.discovery import card_identity, driver_version
from gpucomb.compute.protocols import Backend
from gpucomb.compute.select import device_name
from gpucomb.compute.tiling import board_bytes
from gpucomb.errors import GraphicsError, error_message, tell
from gpucomb.mines.game import Game, state_of
from gpucomb.render.gl.offscreen import offscreen_canvas
from gpucomb.system import progress
from gpucomb.system.memory import format_bytes
from gpucomb.system.versions import versions

_TABLE_ROW = "{:<28}{:>10}{:>8}{:>6}{:>14}{:>12}{:>9}"
_BURN_IN_ROW = "{:>9}  {:<18}{:>7}{:>23}{:>7}"
_LOAD_ROW = "{:<18}{:>9}{:>10}{:>8}{:>14}{:>11}"
READINGS_ROW = "{temperature:>13}{power:>14}{clocks:>18}  {throttle}"
READINGS_HEADING = READINGS_ROW.format(
    temperature="temperature", power="power", clocks="clocks", throttle="throttled by"
)
_ECC_KINDS = "corrected", "uncorrected"
_MAX_NUMPY_SOLVER_SIDE = 2048  # NumPy would take minutes over the default board


def bench_device(options: BenchOptions, publish: Publish) -> None:
    """Run the benchmark. However it ends, its last report has been published by then."""
    document = new_device_document(options.board.backend or "auto", versions())
    report = DeviceReport(document, ErrorLog(options.stop_on_error), publish)
    try:
        backend = options.board.open_backend()
        identity = None if backend.device is None else card_identity(backend.device)
        with sensors.Sensors(identity) as card_sensors:
            document["device"] = {
                "backend": backend.full_name,
                "name": device_name(backend),
                "cuda_driver": driver_version(),
                **(identity or {"uuid": None, "pci_address": None}),
            }
            _Run(options, backend, card_sensors, report).run()
    except BaseException as error:
        document["problem"] = describe_problem(error)
        document["health"] = faults_in(error) + document["health"]
        report.publish()
        raise
    finally:
        for finding in document["health"]:
            tell(f"{finding['verdict'].upper()}: {finding['cause']}")
    report.publish(is_finished=True)


def describe_problem(error: BaseException) -> str:
    """Why a run was cut short."""
    if isinstance(error, KeyboardInterrupt | SystemExit):
        return "it was stopped by a signal"
    if isinstance(error, BrokenPipeError):
        return "its output was closed"
    return error_message(error)


class _Run:
    """One run on one device. It prints as it goes, and puts the same in the report."""

    def __init__(
        self,
        options: BenchOptions,
        backend: Backend,
        card_sensors: sensors.Sensors,
        report: DeviceReport,
    ) -> None:
        self._options = options
        self._board = options.board_for(backend)
        self._backend = backend
        self._why_no_readings = card_sensors.why_missing
        self._monitor = Monitor(card_sensors)
        self._room = room_for_loads(int((options.fill or 0.5) * backend.free_bytes()))
        self._report = report
        self._document = report.document
        self._log = report.log
        self._log.on_entries = self._show_errors

    def run(self) -> None:
        """Do the work, and judge the card's health from its sensors."""
        self._describe_board()
        self._take_reading()
        try:
            with suppress(Stopped), watchdog.watching(self._look_for_faults, share=0.5):
                if self._options.duration:
                    self._burn_in(self._options.duration)
                else:
                    self._time_everything()
        finally:
            self._take_reading()
        for line in self._document["skipped"]:
            _say(f"Skipped: {line}")
        if self._backend.is_cuda:
            _say(f"ECC errors in this run: {describe_ecc(self._document)}")
        if self._log.count:
            _say(f"FAULTY. Errors: {self._log.count:,}")
        elif self._document["verdict"] == FAULTY:
            _say("FAULTY. No result was wrong, but the card reported a hardware error.")
        else:
            but = ", but the card is not fit for service" if self._document["health"] else ""
            _say(f"Every result was checked, and was right{but}.")

    def _describe_board(self) -> None:
        shape = self._board.shape
        size = board_bytes(shape)
        self._document["board"] = {
            "grid": shape.grid,
            "rows": shape.rows,
            "columns": shape.columns,
            "bytes": size,
        }
        _say("Device: {name} ({backend})".format(**self._document["device"]))
        _say(
            f"Board:  {shape.rows:,} x {shape.columns:,} {shape.grid}, seed {self._board.seed}, "
            f"{format_bytes(size)} ({size / shape.cells:.3f} bytes a cell)"
        )
        if self._why_no_readings:
            self._document["skipped"].append(f"readings, because {self._why_no_readings}")

    def _burn_in(self, duration: float) -> None:
        document = self._document
        burn_in = BurnIn(self._new_game(), self._room, self._log, self._monitor)
        document["burn_in"] = []
        heading = _BURN_IN_ROW.format("seconds", "load", "rounds", "speed", "errors")
        _say(f"\n{heading}{READINGS_HEADING if self._backend.is_cuda else ''}")
        burn_in.board.first_round()
        document["board"]["checksum"] = burn_in.board.checksums
        with progress.also_watched_by(self._monitor.sample_if_due):
            for line in burn_in.lines(duration):
                busy = self._monitor.mean("utilisation_percent")
                document["burn_in"].append(line._asdict())
                document["loads"] = burn_in.loads()
                document["copies"] = burn_in.copies and burn_in.copies.fastest
                document["share_on_card"] = None if busy is None else busy / 100
                self._show_line(line)
        self._show_loads()

    def _show_line(self, line: Line) -> None:
        readings = READINGS_ROW.format(**sensors.describe(self._take_reading()))
        speed = _figure(line.cells_per_second, ".2e") + " board cells/s"
        if line.tflops:
            speed = f"{line.tflops:.3g} TFLOP/s"
        text = _BURN_IN_ROW.format(
            f"{line.seconds:.1f}", line.load, line.rounds, speed, line.errors
        )
        _say(text + readings if self._backend.is_cuda else text)
        self._stop_if_asked()

    def _show_loads(self) -> None:
        _say(
            "\n"
            + _LOAD_ROW.format("load", "seconds", "TFLOP/s", "watts", "of the limit", "memory, C")
        )
        formats = {
            "seconds": ".1f",
            "tflops": ".3g",
            "power_w": ".0f",
            "share_of_power_limit": ".0%",
            "memory_temperature_c": ".0f",
        }
        for load in self._document["loads"]:
            figures = (_figure(load[key], spec) for key, spec in formats.items())
            _say(_LOAD_ROW.format(load["name"], *figures))
        if copies := self._document["copies"]:
            down, up = (format_bytes(int(rate)) for rate in copies.values())
            _say(f"\nCopies: {down}/s to the host, and {up}/s to the card.")

    def _time_everything(self) -> None:
        backend = self._backend
        cells = self._board.shape.cells
        room = int(backend.free_bytes() * (self._options.fill or 0.5))
        self._document["copy_bytes_per_second"] = None
        with self._log.catching():
            bandwidth = time_copy(backend, cells, room).bytes_per_second or 0
            self._document["copy_bytes_per_second"] = bandwidth
            _say(f"Copy:   {format_bytes(int(bandwidth))}/s, read and written\n")
        _say(
            _TABLE_ROW.format(
                "", "median", "spread", "runs", "cells done/s", "bytes/cell", "of copy"
            )
        )
        self._time(partial(time_blocks, backend, cells, room))

        game = self._new_game()
        seed = game.seed or 0
        mines = game.mines
        errors_before = self._log.count
        check_planes(game, seed, self._log)
        memory_is_faulty = self._log.count > errors_before
        benchmark = BoardBenchmark(game)
        self._time(benchmark.time_laying)
        self._time(benchmark.time_flood)
        self._document["board"]["checksum"] = benchmark.checksums
        with self._log.catching():
            benchmark.require_published_checksums()
        self._time(lambda: BoardBenchmark.near_percolation(game).time_flood("flood-winding"))
        if memory_is_faulty:  # deduction on stuck bits might never end
            self._document["skipped"].append("the solver, because the board's memory is faulty")
        else:
            with self._skipping("the solver", MemoryError):  # it needs a worklist of its own
                self._time(lambda: BoardBenchmark(self._game_for_solver(game)).time_solver())
        with self._skipping("small games", MemoryError):
            room = backend.free_bytes() // 2
            self._time(partial(time_small_games, backend, game.grid, cells, room))
            games = (cells >> 18) ** 2  # a million for the default board, and few for a small one
            self._time(lambda: time_small_solver(backend, game.grid, games)[0])

        # Frames come last, since OpenGL is the likeliest part of a server to fail.
        with self._log.catching(), self._skipping("frames", GraphicsError, MemoryError):
            state_of(game).reset(seed, mines)
            benchmark.flood()
            self._time_frames(game)
        found = ", ".join(f"{name} {value}" for name, value in benchmark.checksums.items())
        _say(f"\nChecksums: {found or 'none'}")

    def _new_game(self) -> Game:
        game = self._board.make_game(self._backend)
        self._document["board"] |= {"mines": game.mines, "seed": game.seed, "start": game.start}
        return game

    def _game_for_solver(self, game: Game) -> Game:
        if self._backend.is_cuda or game.rows * game.columns <= _MAX_NUMPY_SOLVER_SIDE**2:
            return game
        rows = min(game.rows, _MAX_NUMPY_SOLVER_SIDE)
        columns = min(game.columns, _MAX_NUMPY_SOLVER_SIDE)
        return self._board._replace(rows=rows, columns=columns, mines=0).make_game(self._backend)

    def _time_frames(self, game: Game) -> None:
        with offscreen_canvas(game.device) as canvas, progress.part_of("Timing frames", 0, 1):
            from gpucomb.bench.frames import time_frames  # only now, since it loads OpenGL

            self._document["device"]["opengl"] = canvas.renderer
            for timing in time_frames(canvas, game):
                self._add_row(timing)

    @contextmanager
    def _skipping(self, what: str, *errors: type[Exception]) -> Iterator[None]:
        """Leave out some work that this machine cannot do, and say so."""
        try:
            yield
        except errors as error:
            self._document["skipped"].append(f"{what}, because {error_message(error)}")

    def _time(self, work: Callable[[], Timing]) -> None:
        """Add a row for some work. Work whose result is wrong gets no time."""
        with self._log.catching():
            self._add_row(work())

    def _add_row(self, timing: Timing) -> None:
        row = self._report.add_row(timing)
        self._take_reading()
        times = f"{1000 * timing.median:.2f} ms", f"{timing.spread:.0%}", len(timing.seconds)
        rates = ("", "", "")
        if timing.cells_per_second:
            share = f"{row['share_of_copy']:.1%}" if row["share_of_copy"] else ""
            rates = f"{timing.cells_per_second:.2e}", f"{timing.bytes_per_cell:g}", share
        more = f"   {timing.steps_per_second:.2e} steps/s" if timing.steps else ""
        more += f"   {timing.games_per_second:.2e} games/s" if timing.games else ""
        _say(_TABLE_ROW.format(timing.work, *times, *rates).rstrip() + more)
        self._stop_if_asked()

    def _stop_if_asked(self) -> None:
        if self._options.stop_on_error and self._document["verdict"] == FAULTY:
            raise Stopped

    def _look_for_faults(self, _: str) -> None:
        """Read the sensors while the work is stuck. A hardware error often comes with a hang."""
        self._monitor.sample()
        # Only news is published, since a report counts as a sign of life.
        if self._monitor.findings() != self._document["health"]:
            self._take_reading()

    def _take_reading(self) -> Document:
        """Read the sensors, and publish all that is known so far."""
        reading = {"seconds": self._log.seconds, **self._monitor.sample()}
        self._document["readings"].append(reading)
        self._document["ecc"] = {
            when: {kind: counts[kind] for kind in _ECC_KINDS}
            for when, counts in (("before", self._monitor.before), ("after", self._monitor.latest))
        }
        self._document["health"] = self._monitor.findings()
        self._report.publish()
        return reading

    def _show_errors(self, entries: list[Document]) -> None:
        """Publish errors at once, since a card that has erred may well hang next."""
        self._report.publish()
        for entry in entries:
            tell(describe(entry))


def describe_ecc(document: Document) -> str:
    """How the card's own counts of errors grew during a run."""
    ecc = document.get("ecc", {"before": {}, "after": {}})
    counts = {kind: growth(ecc["before"], ecc["after"], kind) for kind in _ECC_KINDS}
    if all(count is None for count in counts.values()):
        return "not counted"
    return ", ".join(f"{_figure(count, 'd')} {kind}" for kind, count in counts.items())


def _figure(value: float | None, spec: str) -> str:
    return "-" if value is None else format(value, spec)


def _say(line: str) -> None:
    """Print a line at once, over any progress that is on the screen."""
    if sys.stderr.isatty():
        print("\033[K", end="", file=sys.stderr, flush=True)
    print(line, flush=True)
