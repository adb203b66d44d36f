"""A layout as lines of text, as people and their programs write it.

Such text has no standard. It comes from editors, spreadsheets and word processors, with titles,
notes, quotes and separators. The reader accepts all of that, but it must never return the wrong
board, so it refuses whatever it cannot be sure of. It works in four steps:

1. Each line is cleaned, and split at its separators. It is a row if only cells are left.
2. A "# grid:" line names the grid. A line such as "9 9" or "9x9x10" before the rows may give the
   size, which must then match. If it could be either the size or the first row, it is refused.
3. Other lines are skipped as titles or notes. The danger is a first or last row with a typing
   mistake: skipping it would give a smaller board, with no warning. So a line is refused if it lies
   between rows, or if it resembles a row (see `_resembles_row`).
4. The cells become mines. If they show any counts, those are checked against the mines.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb import progress
from gpucomb.compute.tiling import BAND_CELLS
from gpucomb.errors import FormatError
from gpucomb.formats.layout import Layout, require_safe_cell
from gpucomb.grid import GRIDS, neighbour_sums
from gpucomb.mines.game import Game, state_of

_MINE_CHARACTERS = "*xXM"
_CELL_CHARACTERS = _MINE_CHARACTERS + "._012345678"
# Letters and digits are common in titles too, so these cells are better evidence of a row.
_PUNCTUATION_CELLS = "*._"

_REMOVE_CELLS = str.maketrans("", "", _CELL_CHARACTERS)
# Straight and curly quotes, a byte order mark, a zero-width space, and DOS's end of file.
_REMOVE_IGNORED = str.maketrans("", "", "\"'\u201c\u201d\u2018\u2019\ufeff\u200b\x1a")

# A comma, a semicolon, one tab, or a run of spaces. Two tabs have an empty cell between them.
_SEPARATOR = re.compile(r"\s*[,;]\s*|\t|[^\S\t]+")
# A spreadsheet or NumPy may write 1 as 1.0, or as 1.000e+00.
_COUNT_AS_FLOAT = re.compile(r"^([0-8])\.0+(?:[eE]\+?0+)?$")
_GRID_LINE = re.compile(r"#\s*grid\s*:\s*(.*)", re.IGNORECASE)
_SIZE_LINE = re.compile(
    r"([0-9]{1,9})\s*[x,;\s\u00d7]\s*([0-9]{1,9})"  # two sides
    r"(?:\s*[x,;/\s]\s*([0-9]{1,18}))?",  # and perhaps the number of mines
    re.IGNORECASE,
)
# A date such as 12.03.2024 is all digits and dots, and would pass for a row.
_DATE_LINE = re.compile(r"[0-3]?[0-9]\.[01]?[0-9]\.20[0-9][0-9]")


class _Line(NamedTuple):
    """A line that is not blank, after cleaning."""

    number: int  # in the file, from 1
    text: str
    words: list[str]  # what lies between its separators
    cells: str  # the words joined, which in a row is one character for each cell

    @property
    def strays(self) -> str:
        """The characters that are neither cells nor separators."""
        return self.cells.translate(_REMOVE_CELLS)

    @property
    def is_row(self) -> bool:
        """Whether it holds only cells, with a separator between every two or between none."""
        is_evenly_separated = len(self.words) in (1, len(self.cells)) and all(self.words)
        return is_evenly_separated and not self.strays


def read_text_grid(text: str, grid: str | None) -> Layout:
    """Read a layout, or raise FormatError. `grid` is used only if the text names none."""
    lines, named_grid = _take_grid_lines(_lines(text))
    grid = named_grid or grid or "square"
    for line in lines:
        if _SIZE_LINE.fullmatch(line.text):
            return Layout(_read_with_size(lines, line, grid), grid)
        if line.is_row:
            break
    return Layout(_read_mines(lines, grid), grid)


def text_of(game: Game) -> Iterator[str]:
    """Yield a game's layout as a text grid, in pieces of a bounded size."""
    state_of(game).require_layout()
    yield f"# grid: {game.grid}\n"
    height = max(1, BAND_CELLS // game.columns)
    for top in range(0, game.rows, height):
        progress.report("Writing the board", top, game.rows)
        mines = game.mine_mask(slice(top, top + height))
        characters = np.where(mines, np.uint8(ord("*")), np.uint8(ord(".")))
        with_newlines = np.pad(characters, ((0, 0), (0, 1)), constant_values=ord("\n"))
        yield with_newlines.tobytes().decode()


def _lines(text: str) -> Iterator[_Line]:
    """Clean and split each line, and leave out the blank ones and the dates."""
    # NFKC turns a word processor's ellipsis back into three dots.
    for number, raw in enumerate(unicodedata.normalize("NFKC", text).splitlines(), 1):
        # A spreadsheet pads its short lines with separators.
        line = re.sub(r"^[\s,;]+", "", raw.translate(_REMOVE_IGNORED)).rstrip(" \t\xa0,;")
        if not line or _DATE_LINE.fullmatch(line):
            continue
        words = _SEPARATOR.split(line)
        if len(words) > 1:  # on its own, "1.0" is three cells
            words = [_COUNT_AS_FLOAT.sub(r"\1", word) for word in words]
        yield _Line(number, line, words, "".join(words))


def _take_grid_lines(lines: Iterator[_Line]) -> tuple[list[_Line], str | None]:
    """Return all but the "# grid:" lines, and the grid that those name."""
    others = []
    grids = set()
    for line in lines:
        match = _GRID_LINE.fullmatch(line.text)
        if match is None:
            others.append(line)
        elif match[1].lower() in GRIDS:
            grids.add(match[1].lower())
        else:
            raise FormatError(
                f"line {line.number} names the grid {match[1][:20]!r}, not hex or square"
            )
    if len(grids) > 1:
        raise FormatError("its '# grid:' lines name both hex and square")
    return others, grids.pop() if grids else None


def _read_with_size(lines: list[_Line], size_line: _Line, grid: str) -> NDArray[np.bool_]:
    """Read a board that starts with what looks like its size.

    A line such as "3 3" or "8x8" is a valid row too. Both readings are then tried, and exactly one
    of them must work.
    """
    mines_if_row = None
    if size_line.is_row:
        with suppress(FormatError):
            mines_if_row = _read_mines(lines, grid)
    try:
        mines = _read_mines([line for line in lines if line is not size_line], grid)
        _check_size(mines, size_line)
    except FormatError:
        if mines_if_row is None:
            raise
        return mines_if_row
    if mines_if_row is not None:
        raise FormatError(
            f"line {size_line.number}, {size_line.text!r}, is ambiguous: it could be the size or "
            "the first row; remove it, or write its safe cells as dots"
        )
    return mines


def _check_size(mines: NDArray[np.bool_], size_line: _Line) -> None:
    """Raise FormatError unless a size matches. It may give the rows or the columns first."""
    size = _SIZE_LINE.fullmatch(size_line.text)
    assert size is not None
    rows, columns = mines.shape
    count = int(mines.sum())
    sides_match = sorted([int(size[1]), int(size[2])]) == sorted([rows, columns])
    count_matches = size[3] is None or int(size[3]) == count
    if not (sides_match and count_matches):
        raise FormatError(
            f"line {size_line.number} gives the size {size_line.text!r}, but the board has "
            f"{rows} rows, {columns} columns and {count} mines"
        )


def _read_mines(lines: list[_Line], grid: str) -> NDArray[np.bool_]:
    rows = _find_rows(lines)
    characters = "".join(row.cells for row in rows).encode()
    cells = np.frombuffer(characters, np.uint8).reshape(len(rows), -1)
    if ((cells == ord("0")) | (cells == ord("1"))).all():  # then 1 is a mine, and not a count
        mines: NDArray[np.bool_] = cells == ord("1")
        require_safe_cell(mines)
        return mines
    mines = np.isin(cells, np.frombuffer(_MINE_CHARACTERS.encode(), np.uint8))
    require_safe_cell(mines)
    _check_counts(cells, mines, grid, rows)
    return mines


def _find_rows(lines: list[_Line]) -> list[_Line]:
    """Pick out the rows. Raise FormatError if they are ragged, or another line was meant as one."""
    rows = [line for line in lines if line.is_row]
    width = _commonest_width(rows)
    for line in lines:
        if line.is_row:
            if len(line.cells) != width:
                raise FormatError(
                    f"line {line.number} has {len(line.cells)} cells, and the others have {width}"
                )
        elif _is_damaged_row(line, rows, width):
            strays = line.strays
            fault = f"{strays[0]!r} is no cell" if strays else "a cell or a separator is missing"
            raise FormatError(
                f"line {line.number} is not a row of the board: {fault} "
                "(a mine is *, and a safe cell is .)"
            )
    if not rows:
        raise FormatError(
            "it is not a .comb, an MBF or a game ID, and from line 1 on it has no row of * and ."
        )
    return rows


def _commonest_width(rows: list[_Line]) -> int:
    """A tie goes to the width nearest the end. With no rows, the width is 0."""
    if not rows:
        return 0
    widths = Counter(len(row.cells) for row in reversed(rows))
    width, _ = widths.most_common(1)[0]
    return width


def _is_damaged_row(line: _Line, rows: list[_Line], width: int) -> bool:
    """Whether a line that is not a valid row was probably meant as one, and not as a note."""
    # A comment as wide as the board may be a row that uses # for a mine.
    if line.text.startswith("# ") and len(line.cells) != width:
        return False
    if rows and rows[0].number < line.number < rows[-1].number:
        return True
    return _resembles_row(line, width)


def _resembles_row(line: _Line, width: int) -> bool:
    """Judge a line above or below the rows, by how much of it is cells, and by its width."""
    # Separated cells, of which some hold something else: "*,#VALUE!,.,."
    one_cell_words = sum(len(word) == 1 and word in _CELL_CHARACTERS for word in line.words)
    if width > 1 and len(line.words) == width and 2 * one_cell_words >= width:
        return True

    length = len(line.cells)
    strays = len(line.strays)
    is_half_cells = length > 0 and 2 * strays <= length
    if is_half_cells and (length == width or width == 0):  # "x0o0", or there are no rows at all
        return True

    if not any(character in line.cells for character in _PUNCTUATION_CELLS):
        return False
    has_the_width = length == width  # "ooo*"
    is_one_cell_off = is_half_cells and abs(length - width) == 1  # "..o"
    is_nearly_all_cells = 4 * strays < length  # "..*...o.", of any width
    return has_the_width or is_one_cell_off or is_nearly_all_cells


def _check_counts(
    cells: NDArray[np.uint8], mines: NDArray[np.bool_], grid: str, rows: list[_Line]
) -> None:
    """Raise FormatError if a digit is not its cell's count. If all are 0, they only mean safe."""
    numbers = cells - np.uint8(ord("0"))  # any other character wraps around, or is over 8
    is_number = numbers <= 8
    if not (is_number & (numbers > 0)).any():
        return
    wrong = {name: is_number & (numbers != neighbour_sums(name, mines)) for name in GRIDS}
    if not wrong[grid].any():
        return
    row, column = np.argwhere(wrong[grid])[0]
    message = (
        f"the counts are wrong for a {grid} grid: line {rows[row].number}, "
        f"cell {column + 1} says {numbers[row, column]}, "
        f"and touches {neighbour_sums(grid, mines)[row, column]} mines"
    )
    for name in GRIDS:
        if not wrong[name].any():
            message += f"; they do fit a {name} grid"
    raise FormatError(message)
