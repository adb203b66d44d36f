"""`gpucomb bench`: choosing the board, running the work, and reporting it."""

import json
import statistics
import time
from collections.abc import Iterator
from contextlib import ExitStack
from math import isqrt
from pathlib import Path
from typing import Any

from gpucomb import validate
from gpucomb.atomic_write import atomic_write
from gpucomb.bench.bandwidth import time_blocks, time_copy
from gpucomb.bench.board import BoardBenchmark
from gpucomb.bench.checks import Mismatch
from gpucomb.bench.timing import Timing
from gpucomb.cli.info import device_name, versions
from gpucomb.compute.cpu.backend import WORKING_BYTES
from gpucomb.compute.cuda.discovery import driver_version
from gpucomb.compute.protocols import Backend
from gpucomb.compute.tiling import TILE_ROWS, board_bytes
from gpucomb.errors import GraphicsError
from gpucomb.grid import Shape
from gpucomb.gui.display import offscreen_canvas
from gpucomb.memory import format_bytes
from gpucomb.mines import arguments
from gpucomb.mines.game import Game
from gpucomb.progress_line import terminal_progress
from gpucomb.session.options import BoardOptions

SCHEMA = 1
_SIDE, _MINES, _SEED = 16_384, "5%", 1
_COLUMNS = "{:<28}{:>10}{:>8}{:>6}{:>10}{:>12}{:>9}"
_BURN_IN_LINES = 20
_HOST_SOLVER_SIDE = 2048  # NumPy would take minutes over the default board


def run_bench(
    board: BoardOptions, fill: float | None, duration: float | None, json_path: Path | None
) -> None:
    backend = board.open_backend()
    board = _settled(board, fill, backend)
    with ExitStack() as stack:
        draft = json_path and stack.enter_context(atomic_write(json_path))
        bench, mismatch = _Bench(board, backend, fill), None
        try:
            bench.burn_in(duration) if duration else bench.time_everything()
        except Mismatch as error:
            mismatch = error
        if draft:
            verdict = {"passed": mismatch is None, "mismatch": mismatch and str(mismatch)}
            draft.write_text(json.dumps(bench.report | verdict, indent=1) + "\n", encoding="utf-8")
    if mismatch:
        raise mismatch
    print("Every result was checked, and was right.")


def _settled(board: BoardOptions, fill: float | None, backend: Backend) -> BoardOptions:
    """The options with the benchmark's own defaults, refused now if they ever will be."""
    if fill and (board.level or board.rows or board.columns):
        raise ValueError("--fill sizes the board, so leave out --level, --rows and --columns")
    if not board.level:
        side = _side_that_fills(int(fill * backend.free_bytes()), backend) if fill else _SIDE
        mines = _MINES if board.mines is None else board.mines
        board = board._replace(rows=board.rows or side, columns=board.columns or side, mines=mines)
    if board.start == "no-guess":
        raise ValueError("bench times ordinary layouts, so --start cannot be no-guess")
    shape, seed = board.shape, validate.seed(_SEED if board.seed is None else board.seed)
    arguments.mine_count(board.mines, shape.cells)
    backend.require_memory(
        board_bytes(shape), f"a board of {shape.rows:,} x {shape.columns:,} cells"
    )
    return board._replace(seed=seed, backend=backend.full_name)


def _side_that_fills(size: int, backend: Backend) -> int:
    if not backend.is_cuda:
        size = max(size - WORKING_BYTES, size // 2)
    return max(1, isqrt(size // board_bytes(Shape("hex", TILE_ROWS, TILE_ROWS)))) * TILE_ROWS


class _Bench:
    def __init__(self, board: BoardOptions, backend: Backend, fill: float | None) -> None:
        self._board, self._backend, shape = board, backend, board.shape
        self._room = int(backend.free_bytes() * (fill or 0.5))
        self._bandwidth = 0.0
        device, size = device_name(backend), board_bytes(shape)
        self.report: dict[str, Any] = {
            "schema": SCHEMA,
            "device": {"backend": board.backend, "name": device, "cuda_driver": driver_version()},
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
        print(f"Device: {device} ({board.backend})")
        print(
            f"Board:  {shape.rows:,} x {shape.columns:,} {shape.grid}, seed {board.seed}, "
            f"{format_bytes(size)} ({size / shape.cells:.3f} bytes a cell)"
        )

    def time_everything(self) -> None:
        cells = self._board.shape.cells
        copy = time_copy(self._backend, cells, self._room)
        self._bandwidth = self.report["copy_bytes_per_second"] = copy.bytes_per_second or 0
        print(f"Copy:   {format_bytes(int(self._bandwidth))}/s, read and written\n")
        print(_COLUMNS.format("", "median", "spread", "runs", "cells/s", "bytes/cell", "of copy"))
        self._add(time_blocks(self._backend, cells, self._room))
        trial = self._trial()
        with terminal_progress(logged=False):
            trial.flood()  # from here on the game holds its layout
            timings = trial.time_laying(), trial.time_flood()
        self._note_checksums(trial)
        for timing in timings:
            self._add(timing)
        frames = list(self._frames(trial.game))
        with terminal_progress(logged=False):
            winding = BoardBenchmark.near_percolation(trial.game).time_flood()
        self._add(winding)
        self._add_solver(trial)
        for timing in frames:
            self._add(timing)
        for line in self.report["skipped"]:
            print(f"Skipped: {line}")
        print("\nChecksums: mines {mines}, open {open}".format(**trial.checksums))

    def burn_in(self, duration: float) -> None:
        trial, cells = self._trial(), self._board.shape.cells
        history = self.report["burn_in"] = []
        print(f"\n{'seconds':>9}{'rounds':>9}{'cells/s':>10}  (laying and flood)", flush=True)
        with terminal_progress(logged=False):
            trial.time_round()  # warms up, and gives the checksums that all others must match
        self._note_checksums(trial)
        began, elapsed, rounds = time.monotonic(), 0.0, 0
        while elapsed < duration:
            seconds: list[float] = []
            due = min(elapsed + min(duration / _BURN_IN_LINES, 30), duration)
            with terminal_progress(logged=False):
                while not seconds or elapsed < due:
                    seconds.append(trial.time_round())
                    elapsed = time.monotonic() - began
            rounds, rate = rounds + len(seconds), cells / statistics.median(seconds)
            history.append({"seconds": elapsed, "rounds": rounds, "cells_per_second": rate})
            print(f"{elapsed:9.1f}{rounds:9}{rate:10.2e}", flush=True)

    def _add_solver(self, trial: BoardBenchmark) -> None:
        shape = self._board.shape
        if not self._backend.is_cuda and shape.cells > _HOST_SOLVER_SIDE**2:
            rows, columns = (
                min(shape.rows, _HOST_SOLVER_SIDE),
                min(shape.columns, _HOST_SOLVER_SIDE),
            )
            trial = BoardBenchmark(
                self._board._replace(rows=rows, columns=columns, mines=0).make_game(self._backend)
            )
        try:
            with terminal_progress(logged=False):
                timing = trial.time_solver()
        except MemoryError as error:  # its queue is a hundredth of the board again
            self.report["skipped"].append(f"the solver, because {error}")
        else:
            self._add(timing)

    def _trial(self) -> BoardBenchmark:
        game = self._board.make_game(self._backend)
        self.report["board"] |= {"mines": game.mines, "seed": game.seed, "start": game.start}
        return BoardBenchmark(game)

    def _note_checksums(self, trial: BoardBenchmark) -> None:
        self.report["board"]["checksum"] = trial.checksums

    def _frames(self, game: Game) -> Iterator[Timing]:
        try:
            with offscreen_canvas(game.device) as canvas:
                from gpucomb.bench.frames import time_frames

                self.report["device"]["opengl"] = canvas.renderer
                yield from time_frames(canvas, game)
        except (GraphicsError, MemoryError) as error:  # a full card may have no room for a picture
            self.report["skipped"].append(f"frames, because {error}")

    def _add(self, timing: Timing) -> None:
        rate, moved = timing.cells_per_second, timing.bytes_per_second
        share = moved and moved / self._bandwidth
        self.report["results"].append(
            {
                "work": timing.work,
                "median_seconds": timing.median,
                "spread": timing.spread,
                "seconds": timing.seconds,
                "cells": timing.cells,
                "cells_per_second": rate,
                "bytes_per_cell": timing.bytes_per_cell,
                "share_of_copy": share,
            }
        )
        times = f"{1000 * timing.median:.2f} ms", f"{timing.spread:.0%}", len(timing.seconds)
        rates = ("", "", "")
        if rate and share:
            rates = f"{rate:.2e}", f"{timing.bytes_per_cell:g}", f"{share:.1%}"
        print(_COLUMNS.format(timing.work, *times, *rates).rstrip(), flush=True)
