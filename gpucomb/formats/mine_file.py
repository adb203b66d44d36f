"""The .mine files in which solvers exchange positions on the square grid.

A header COLUMNSxROWSxMINES is followed by a line for each row, in which a digit is an open cell.
JSMinesweeper writes H for a hidden cell, F for a flag, and ? for a hidden cell that it knows for a
mine. The Java solver writes h for a hidden safe cell, m for a hidden mine and M for a flagged one.
"""

import re
from itertools import islice

import numpy as np

from gpucomb.errors import FormatError
from gpucomb.formats.layout import Layout, checked_position, require_counts
from gpucomb.formats.text_grid import rows_text
from gpucomb.formats.text_lines import Lines, line_error, values_of
from gpucomb.mines.position import Position
from gpucomb.symbols import Symbol

_HEADER = re.compile(r"([0-9]{1,9}) ?x ?([0-9]{1,9}) ?x ?([0-9]{1,18})")
_STRAY = re.compile(r"[^0-8HhmMF?]")
# With only digits and M, a row is one of a text grid too.
_TELLING_ROW = re.compile(r"[0-8M]*[HhmF?][0-8HhmMF?]*")
# Indexed by a Symbol's value.
_WRITTEN = np.frombuffer(b"012345678HF", np.uint8)


def find_header(lines: Lines) -> int | None:
    """Return the index of the header's line, or None if the text is not a .mine."""
    for index, text in lines.trimmed():
        if _HEADER.fullmatch(text):
            rows = lines.cells[index + 1 :]
            first_row = next(filter(None, rows), "")
            # A row with # or a dot belongs to a text grid, which may start with its size too.
            height = int(text.split("x")[1])
            is_text_grid = any(map(re.compile(r"[#*._xX]").search, rows[:height]))
            is_telling = any(
                len(cells) == len(first_row) and _TELLING_ROW.fullmatch(cells) for cells in rows
            )
            return index if is_telling and not is_text_grid else None
        if lines.cells[index]:
            break
    return None


def read_mine(lines: Lines, header_index: int) -> Layout | Position:
    """Read the position in a .mine, with its layout if that is there, or raise FormatError."""
    body = ((index, text) for index, text in lines.trimmed() if index >= header_index)
    _, header = next(body)
    columns, rows, total = map(int, header.split("x"))
    if rows == 0 or columns == 0:
        raise line_error(header_index, f"gives {columns} columns and {rows} rows")
    indices = []
    for index, text in islice(body, rows):
        _check_row(index, text, lines.cells[index], columns)
        indices.append(index)
    if len(indices) < rows:
        raise line_error(header_index, f"gives {rows} rows, and only {len(indices)} follow")
    for index, text in body:
        cells = lines.cells[index]
        is_next_row = index == indices[-1] + 1 and len(cells) == columns
        if _HEADER.fullmatch(text) or (is_next_row and not _STRAY.search(cells)):
            raise line_error(index, f"goes on after the {rows} rows that the header gives")

    characters = "".join(lines.cells[index] for index in indices)
    codes = np.frombuffer(characters.encode(), np.uint8).reshape(rows, columns)
    symbols = np.minimum(codes - np.uint8(ord("0")), np.uint8(Symbol.HIDDEN))
    symbols[(codes == ord("F")) | (codes == ord("M"))] = Symbol.FLAG
    position = checked_position(symbols, total, "square")
    mines = (codes == ord("m")) | (codes == ord("M"))
    is_java = not re.search("[H?]", characters) and re.search("[hm]", characters)
    if not is_java or mines.sum() != total:
        return position
    require_counts(symbols, mines, "square", indices)
    return Layout(mines, position=position)


def mine_text(position: Position) -> str:
    """Return a position in JSMinesweeper's dialect. Raises ValueError if that cannot hold it."""
    symbols = position.symbols()
    fault = None
    if position.grid != "square":
        fault = "a hex board"
    elif position.mines is None:
        fault = "a position with no total of mines"
    elif symbols.max() > Symbol.FLAG:
        row, column = np.argwhere(symbols > Symbol.FLAG)[0].tolist()
        fault = f"the symbol {Symbol(symbols[row, column]).name}, at ({row}, {column})"
    elif symbols.max() < Symbol.HIDDEN:
        fault = "a position whose cells are all open, which would be read as a layout"
    if fault:
        raise ValueError(f".mine cannot hold {fault}; save it as .txt")
    return f"{position.columns}x{position.rows}x{position.mines}\n" + rows_text(_WRITTEN[symbols])


def _check_row(index: int, text: str, cells: str, columns: int) -> None:
    if stray := _STRAY.search(cells or "".join(values_of(text))):
        raise line_error(index, f"is not a row of a .mine: {stray[0]!r} is no cell")
    if not cells:
        raise line_error(index, "is not a row of a .mine: a cell or a separator is missing")
    if len(cells) != columns:
        raise FormatError(
            f"line {index + 1} has {len(cells)} cells, and the header gives {columns} columns"
        )
