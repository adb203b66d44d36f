"""`gpucomb analyse`: a position's probabilities, its certain cells, and its best move."""

import math
import sys
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

from gpucomb.cli.json_output import json_output
from gpucomb.cli.streams import require_stdout
from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.formats import dispatch
from gpucomb.grid import Cell
from gpucomb.mines import text
from gpucomb.mines.position import Position
from gpucomb.mines.visible import position_of
from gpucomb.options.board import position_as_asked
from gpucomb.pictures.drawing import drawing
from gpucomb.pictures.picture import DEFAULT_SIZE, framed_view, png_file
from gpucomb.render.mines.advice import solver_overlay
from gpucomb.render.themes import DEFAULT_THEME
from gpucomb.solver.analysis import NO_TOTAL, Analysis, analyse
from gpucomb.system.progress_line import terminal_progress

SCHEMA = 1
_MAX_CELLS_PRINTED = 1 << 16
_MAX_CELLS_LISTED = 500
_CELLS_A_LINE = 8


def run_analyse(
    source: str,
    mines: int | str | None,
    grid: str | None,
    json_target: str | None,
    png: Path | None,
    theme: str | None,
) -> None:
    """Analyse the position in a file or, for "-", on standard input."""
    if json_target is None and png is None:
        require_stdout("the analysis")
    with json_output(json_target) as publish_json, png_file(png) if png else nullcontext() as save:
        with terminal_progress():
            position = _read(source, mines, grid)
            analysis = analyse(position)
        if json_target is not None:
            publish_json(_as_json(position, analysis))
        if save is not None:
            view = framed_view(position, DEFAULT_SIZE, theme or DEFAULT_THEME)
            view.overlay = solver_overlay(position, analysis.best_move, analysis.of_mine)
            with drawing(view, view.cells.backend) as draw:
                save(draw(0))
        print_analysis(position, analysis)


def print_analysis(position: Position, analysis: Analysis) -> None:
    """Print the board with each cell's percentage, the certain cells, and the best move."""
    total = "no total of mines" if position.mines is None else f"{position.mines:,} mines"
    print(f"{position.rows:,} x {position.columns:,} {position.grid}, {total}\n")
    if position.rows * position.columns <= _MAX_CELLS_PRINTED:
        rows = zip(position.symbols().tolist(), analysis.of_mine.tolist(), strict=True)
        labels = [list(map(_label, *row)) for row in rows]
        print(f"{text.labels_text(labels, position.grid)}\n")
    if analysis.why_inexact is not None:
        remedy = "; give it with --mines N" if analysis.why_inexact == NO_TOTAL else ""
        print(f"Only certain cells have a percentage, since {analysis.why_inexact}{remedy}.")
    _print_cells("Safe cells", analysis.safe_cells)
    _print_cells("Sure mines", analysis.sure_mines)
    move = analysis.best_move
    print("The game is over." if move is None else f"Best move: {move.reason}")


def _read(source: str, mines: int | str | None, grid: str | None) -> Position:
    if source == "-":
        name = "standard input"
        game, _ = dispatch.open_stream(sys.stdin.buffer, name, CpuBackend(), grid)
    else:
        name = source
        game, _ = dispatch.open_any(Path(source), CpuBackend(), grid)
    position = position_of(dispatch.require_minesweeper(game, name))
    return position_as_asked(position, name, mines, grid)


def _label(symbol: int, probability: float) -> str:
    """A cell's percentage, which is 0 or 100 only if that is certain; or else its symbol."""
    if math.isnan(probability):
        return text.CHARACTERS[symbol]
    if 0 < probability < 0.01:
        return "<1%"
    return ">99%" if 0.99 < probability < 1 else f"{probability:.0%}"


def _print_cells(heading: str, cells: list[Cell]) -> None:
    words = [str(cell) for cell in cells[:_MAX_CELLS_LISTED]] or ["none"]
    if len(cells) > _MAX_CELLS_LISTED:
        words.append(f"and {len(cells) - _MAX_CELLS_LISTED:,} more, which --json lists")
    lines = [words[start : start + _CELLS_A_LINE] for start in range(0, len(words), _CELLS_A_LINE)]
    line_break = "\n" + " " * len(f"{heading}: ")
    print(f"{heading}: {line_break.join(' '.join(line) for line in lines)}")


def _as_json(position: Position, analysis: Analysis) -> dict[str, Any]:
    rows = analysis.of_mine.tolist()
    return {
        "schema": SCHEMA,
        **{key: getattr(position, key) for key in ("grid", "rows", "columns", "mines")},
        "probabilities": [[None if math.isnan(value) else value for value in row] for row in rows],
        "why_inexact": analysis.why_inexact,
        "safe_cells": analysis.safe_cells,
        "sure_mines": analysis.sure_mines,
        "best_move": None if analysis.best_move is None else asdict(analysis.best_move),
    }
