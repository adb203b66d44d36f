"""`gpucomb bench`: choosing the board, running the work, and reporting it."""

import json
import statistics
import time
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import nullcontext
from math import isqrt
from pathlib import Path
from typing import Any

from gpucomb.atomic_write import atomic_write
from gpucomb.bench.bandwidth import time_blocks, time_copy
from gpucomb.bench.board import BoardBenchmark
from gpucomb.bench.checks import Mismatch
from gpucomb.bench.timing import Timing
from gpucomb.cli.info import device_name, versions
from gpucomb.compute.cuda.discovery import driver_version
from gpucomb.compute.protocols import Backend
from gpucomb.compute.tiling import TILE_ROWS, board_bytes
from gpucomb.errors import GraphicsError, error_message
from gpucomb.grid import Shape
from gpucomb.gui.display import offscreen_canvas
from gpucomb.memory import format_bytes
from gpucomb.mines.game import Game
from gpucomb.progress_line import terminal_progress
from gpucomb.session.options import BoardOptions

SCHEMA = 1

_DEFAULT_SIDE = 16_384
_DEFAULT_MINES = "5%"
_DEFAULT_SEED = 1
_TABLE_ROW = "{:<28}{:>10}{:>8}{:>6}{:>10}{:>12}{:>9}"
_BURN_IN_LINES = 20
_MAX_SECONDS_A_LINE = 30
_MAX_NUMPY_SOLVER_SIDE = 2048  # NumPy would take minutes over the default board


def run_bench(
    board: BoardOptions, fill: float | None, duration: float | None, json_path: Path | None
) -> None:
    """Time each kind of work or, given a duration, repeat and check one for that long."""
    backend = board.open_backend()
    board = _with_defaults(board, fill, backend)
    mismatch = None
    with atomic_write(json_path) if json_path else nullcontext() as temp_path:
        bench = _Bench(board, backend, fill)
        try:
            if duration:
                bench.burn_in(duration)
            else:
                bench.time_everything()
        except Mismatch as error:
            mismatch = error
        if temp_path:
            verdict = {"passed": mismatch is None, "mismatch": str(mismatch) if mismatch else None}
            text = json.dumps(bench.report | verdict, indent=1) + "\n"
            temp_path.write_text(text, encoding="utf-8")
    if mismatch:
        raise mismatch
    print("Every result was checked, and was right.")


def _with_defaults(board: BoardOptions, fill: float | None, backend: Backend) -> BoardOptions:
    """Fill in the benchmark's own defaults. Options that would be refused later are refused now."""
    if fill and (board.level or board.rows or board.columns):
        raise ValueError("--fill sizes the board, so leave out --level, --rows and --columns")
    if board.start == "no-guess":
        raise ValueError("bench times ordinary layouts, so --start cannot be no-guess")
    if not board.level:
        side = _side_that_fills(fill, backend) if fill else _DEFAULT_SIDE
        mines = _DEFAULT_MINES if board.mines is None else board.mines
        board = board._replace(rows=board.rows or side, columns=board.columns or side, mines=mines)
    if board.seed is None:
        board = board._replace(seed=_DEFAULT_SEED)
    board.params()
    shape = board.shape
    purpose = f"a board of {shape.rows:,} x {shape.columns:,} cells"
    backend.require_memory(backend.bytes_for_board(shape), purpose)
    return board


def _side_that_fills(fraction: float, backend: Backend) -> int:
    """The side of the largest square of whole tiles that fits in a fraction of the free memory."""
    size = int(fraction * backend.free_bytes())
    sides = range(TILE_ROWS, isqrt(2 * size) + TILE_ROWS, TILE_ROWS)  # a cell takes over 4 bits
    fitting = bisect_right(sides, size, key=lambda n: backend.bytes_for_board(Shape("hex", n, n)))
    return max(1, fitting) * TILE_ROWS


class _Bench:
    """One run of the benchmark. It prints as it goes, and gathers the same in `report`."""

    def __init__(self, board: BoardOptions, backend: Backend, fill: float | None) -> None:
        self._board = board
        self._backend = backend
        self._usable_bytes = int(backend.free_bytes() * (fill or 0.5))
        self._copy_bandwidth = 0.0
        shape = board.shape
        size = board_bytes(shape)
        device = device_name(backend)
        self.report: dict[str, Any] = {
            "schema": SCHEMA,
            "device": {
                "backend": backend.full_name,
                "name": device,
                "cuda_driver": driver_version(),
            },
            "versions": versions(),
            "board": {
                "grid": shape.grid,
                "rows": shape.rows,
                "columns": shape.columns,
                "bytes": size,
            },
            "results": [],
            "skipped": [],
        }
        print(f"Device: {device} ({backend.full_name})")
        print(
            f"Board:  {shape.rows:,} x {shape.columns:,} {shape.grid}, seed {board.seed}, "
            f"{format_bytes(size)} ({size / shape.cells:.3f} bytes a cell)"
        )

    def time_everything(self) -> None:
        """Print a row for each kind of work."""
        cells = self._board.shape.cells
        copy = time_copy(self._backend, cells, self._usable_bytes)
        self._copy_bandwidth = copy.bytes_per_second or 0
        self.report["copy_bytes_per_second"] = self._copy_bandwidth
        print(f"Copy:   {format_bytes(int(self._copy_bandwidth))}/s, read and written\n")
        print(_TABLE_ROW.format("", "median", "spread", "runs", "cells/s", "bytes/cell", "of copy"))
        self._add_row(time_blocks(self._backend, cells, self._usable_bytes))

        benchmark = self._new_benchmark()
        with terminal_progress(logged=False):
            laying = benchmark.time_laying()
            flood = benchmark.time_flood()
        self.report["board"]["checksum"] = benchmark.checksums
        self._add_row(laying)
        self._add_row(flood)
        frames = list(self._time_frames(benchmark.game))  # while the game holds this flood

        with terminal_progress(logged=False):
            slowest_flood = BoardBenchmark.near_percolation(benchmark.game).time_flood()
        self._add_row(slowest_flood)
        self._time_solver(benchmark)
        for timing in frames:
            self._add_row(timing)
        for line in self.report["skipped"]:
            print(f"Skipped: {line}")
        print("\nChecksums: mines {mines}, open {open}".format(**benchmark.checksums))

    def burn_in(self, duration: float) -> None:
        """Lay, flood and check the board over and over, and print the throughput as it goes."""
        benchmark = self._new_benchmark()
        self.report["burn_in"] = []
        print(f"\n{'seconds':>9}{'rounds':>9}{'cells/s':>10}  (laying and flood)", flush=True)
        with terminal_progress(logged=False):
            benchmark.time_round()  # warms up, and gives the checksums that all others must match
        self.report["board"]["checksum"] = benchmark.checksums

        seconds_a_line = min(duration / _BURN_IN_LINES, _MAX_SECONDS_A_LINE)
        began = time.monotonic()
        elapsed = 0.0
        rounds = 0
        while elapsed < duration:
            line_is_due = min(elapsed + seconds_a_line, duration)
            seconds: list[float] = []
            with terminal_progress(logged=False):
                while not seconds or elapsed < line_is_due:
                    seconds.append(benchmark.time_round())
                    elapsed = time.monotonic() - began
            rounds += len(seconds)
            rate = self._board.shape.cells / statistics.median(seconds)
            line = {"seconds": elapsed, "rounds": rounds, "cells_per_second": rate}
            self.report["burn_in"].append(line)
            print(f"{elapsed:9.1f}{rounds:9}{rate:10.2e}", flush=True)

    def _new_benchmark(self) -> BoardBenchmark:
        with terminal_progress():
            game = self._board.make_game(self._backend)
        self.report["board"] |= {"mines": game.mines, "seed": game.seed, "start": game.start}
        return BoardBenchmark(game)

    def _time_solver(self, benchmark: BoardBenchmark) -> None:
        shape = self._board.shape
        if not self._backend.is_cuda and shape.cells > _MAX_NUMPY_SOLVER_SIDE**2:
            rows = min(shape.rows, _MAX_NUMPY_SOLVER_SIDE)
            columns = min(shape.columns, _MAX_NUMPY_SOLVER_SIDE)
            smaller = self._board._replace(rows=rows, columns=columns, mines=0)
            benchmark = BoardBenchmark(smaller.make_game(self._backend))
        try:
            with terminal_progress(logged=False):
                timing = benchmark.time_solver()
        except MemoryError as error:  # its worklist is a hundredth of the board again
            self.report["skipped"].append(f"the solver, because {error_message(error)}")
        else:
            self._add_row(timing)

    def _time_frames(self, game: Game) -> Iterator[Timing]:
        try:
            with offscreen_canvas(game.device) as canvas:
                from gpucomb.bench.frames import time_frames  # only now, since it loads OpenGL

                self.report["device"]["opengl"] = canvas.renderer
                yield from time_frames(canvas, game)
        except (GraphicsError, MemoryError) as error:  # a full card may have no room for a picture
            self.report["skipped"].append(f"frames, because {error_message(error)}")

    def _add_row(self, timing: Timing) -> None:
        rate = timing.cells_per_second
        bandwidth = timing.bytes_per_second
        share_of_copy = None if bandwidth is None else bandwidth / self._copy_bandwidth
        self.report["results"].append(
            {
                "work": timing.work,
                "median_seconds": timing.median,
                "spread": timing.spread,
                "seconds": timing.seconds,
                "cells": timing.cells,
                "cells_per_second": rate,
                "bytes_per_cell": timing.bytes_per_cell,
                "share_of_copy": share_of_copy,
            }
        )
        times = f"{1000 * timing.median:.2f} ms", f"{timing.spread:.0%}", len(timing.seconds)
        rates = ("", "", "")
        if rate and share_of_copy:
            rates = f"{rate:.2e}", f"{timing.bytes_per_cell:g}", f"{share_of_copy:.1%}"
        print(_TABLE_ROW.format(timing.work, *times, *rates).rstrip(), flush=True)
