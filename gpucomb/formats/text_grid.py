"""A layout as lines of text, as people and their programs write it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb import progress
from gpucomb.compute.tiling import BAND_CELLS
from gpucomb.errors import FormatError
from gpucomb.formats.layout import Layout, with_a_safe_cell
from gpucomb.grid import GRIDS, neighbour_sums
from gpucomb.mines.game import Game, state_of

_MINES, _SAFE = "*xXM", "._012345678"
_WITHOUT_CELLS = str.maketrans("", "", _MINES + _SAFE)
_QUOTES = str.maketrans("", "", "\"'\u201c\u201d\u2018\u2019\ufeff\u200b\x1a")
_SIZE = re.compile(
    r"([0-9]{1,9})(?:\s*[x,;\s\u00d7]\s*([0-9]{1,9}))(?:\s*[x,;/\s]\s*([0-9]{1,18}))?", re.I
)
_DATE = re.compile(r"[0-3]?[0-9]\.[01]?[0-9]\.20[0-9][0-9]")


class _Line(NamedTuple):
    number: int
    text: str
    cells: str  # without its separators
    words: list[str]  # what lies between those

    @property
    def strays(self) -> str:
        return self.cells.translate(_WITHOUT_CELLS)

    @property
    def is_row(self) -> bool:
        return len(self.words) in (1, len(self.cells)) and all(self.words) and not self.strays


def read_text_grid(text: str, grid: str | None) -> Layout:
    lines, declared = [], set()
    for line in _lines(text):
        if named := re.fullmatch(r"#\s*grid\s*:\s*(.*)", line.text, re.I):
            if named[1].lower() not in GRIDS:
                raise FormatError(
                    f"line {line.number} names the grid {named[1][:20]!r}, not hex or square"
                )
            declared.add(named[1].lower())
        elif not _DATE.fullmatch(line.text):
            lines.append(line)
    if len(declared) > 1:
        raise FormatError("its '# grid:' lines name both hex and square")
    grid = declared.pop() if declared else grid or "square"

    # A line such as "3 3" or "8x8" could be the size, or the first row.
    opening = next((line for line in lines if line.is_row or _SIZE.fullmatch(line.text)), None)
    if opening is None or not _SIZE.fullmatch(opening.text):
        return Layout(_board(lines, grid), grid)
    readings, errors = [], []
    for size in (opening, None) if opening.is_row else (opening,):
        try:
            readings.append(
                _sized(_board([line for line in lines if line is not size], grid), size)
            )
        except FormatError as error:
            errors.append(error)
    if len(readings) > 1:
        raise FormatError(
            f"line {opening.number}, {opening.text!r}, is ambiguous: it could be the size or "
            "the first row; remove it, or write its safe cells as dots"
        )
    if not readings:
        raise errors[0]
    return Layout(readings[0], grid)


def text_of(game: Game) -> Iterator[str]:
    """In pieces of a bounded size."""
    state_of(game).require_layout()
    yield f"# grid: {game.grid}\n"
    height = max(1, BAND_CELLS // game.columns)
    for top in range(0, game.rows, height):
        progress.report("Writing the board", top, game.rows)
        mines = game.mine_mask(slice(top, top + height))
        characters = np.where(mines, np.uint8(ord("*")), np.uint8(ord(".")))
        yield np.pad(characters, ((0, 0), (0, 1)), constant_values=ord("\n")).tobytes().decode()


def _lines(text: str) -> Iterator[_Line]:
    for number, line in enumerate(unicodedata.normalize("NFKC", text).splitlines(), 1):
        # NFKC undoes a word processor's ellipsis. A spreadsheet pads short lines with separators.
        if line := re.sub(r"^[\s,;]+", "", line.translate(_QUOTES)).rstrip(" \t\xa0,;"):
            words = re.split(r"\s*[,;]\s*|\t|[^\S\t]+", line)
            if len(words) > 1:  # a spreadsheet or NumPy may write 1 as 1.0, or as 1.000e+00
                words = [re.sub(r"^([0-8])\.0+(?:[eE]\+?0+)?$", r"\1", word) for word in words]
            yield _Line(number, line, "".join(words), words)


def _board(lines: list[_Line], grid: str) -> NDArray[np.bool_]:
    rows = [line for line in lines if line.is_row]
    width = max(Counter(len(line.cells) for line in rows[::-1]).most_common(1), default=(0,))[0]
    for line in lines:
        mostly_cells = 2 * len(line.strays) <= len(line.cells) and len(line.cells) > len(
            line.strays
        )
        has_dots = any(character in line.cells for character in "*._") and 4 * len(
            line.strays
        ) < len(line.cells)
        alike = mostly_cells and (len(line.cells) == width or has_dots or not rows)
        cell_words = sum(len(word) == 1 and word in _MINES + _SAFE for word in line.words)
        alike |= len(line.words) == width > 1 and 2 * cell_words >= width
        if any(character in line.cells for character in "*._"):
            alike |= abs(len(line.cells) - width) <= mostly_cells
        is_comment = line.text.startswith("# ") and len(line.cells) != width
        inside = bool(rows) and rows[0].number < line.number < rows[-1].number
        if line.is_row and len(line.cells) != width:
            raise FormatError(
                f"line {line.number} has {len(line.cells)} cells, and the others have {width}"
            )
        if not line.is_row and (alike or inside) and not is_comment:
            fault = (
                f"{line.strays[0]!r} is no cell"
                if line.strays
                else "a cell or a separator is missing"
            )
            raise FormatError(
                f"line {line.number} is not a row of the board: {fault} "
                "(a mine is *, and a safe cell is .)"
            )
    if not rows:
        raise FormatError(
            "it is not a .comb, an MBF or a game ID, and from line 1 on it has no row of * and ."
        )

    cells = np.frombuffer("".join(line.cells for line in rows).encode(), np.uint8).reshape(
        -1, width
    )
    if ((cells == ord("0")) | (cells == ord("1"))).all():
        return with_a_safe_cell(cells == ord("1"))
    mines = with_a_safe_cell(np.isin(cells, np.frombuffer(_MINES.encode(), np.uint8)))
    numbers = cells - np.uint8(ord("0"))
    if ((numbers >= 1) & (numbers <= 8)).any():
        wrong = {name: (numbers <= 8) & (numbers != neighbour_sums(name, mines)) for name in GRIDS}
        if wrong[grid].any():
            row, column = np.argwhere(wrong[grid])[0]
            fits = [f"; they do fit a {name} grid" for name in GRIDS if not wrong[name].any()]
            raise FormatError(
                f"the counts are wrong for a {grid} grid: line {rows[row].number}, "
                f"cell {column + 1} says {numbers[row, column]}, "
                f"and touches {neighbour_sums(grid, mines)[row, column]} mines{''.join(fits)}"
            )
    return mines


def _sized(mines: NDArray[np.bool_], line: _Line | None) -> NDArray[np.bool_]:
    """The size may give the rows or the columns first."""
    if line and (size := _SIZE.fullmatch(line.text)):
        count, (rows, columns) = int(mines.sum()), mines.shape
        if (
            sorted(map(int, size.groups()[:2])) != sorted(mines.shape)
            or int(size[3] or count) != count
        ):
            raise FormatError(
                f"line {line.number} gives the size {line.text!r}, but the board has {rows} rows, "
                f"{columns} columns and {count} mines"
            )
    return mines
