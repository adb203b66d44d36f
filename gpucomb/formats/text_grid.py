"""A layout or a position as lines of text, as people and their programs write it.

Such text has no standard, and the reader must never return the wrong board. text_lines.py has the
grammar of a row, text_rows.py picks out the board, and text_notes.py judges the other lines. This
file reads the board's size and column headings, and what its cells mean.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import compress, count, islice, starmap
from string import ascii_uppercase

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.tiling import BAND_CELLS
from gpucomb.errors import FormatError
from gpucomb.formats.layout import Layout, checked_position, require_counts, require_safe_cell
from gpucomb.formats.text_lines import Lines, line_error, separator_of, trim, values_of
from gpucomb.formats.text_rows import DIGITS, MINES, Rows, find_rows
from gpucomb.grid import neighbour_sums
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.position import Position
from gpucomb.mines.text import CHARACTERS
from gpucomb.system import progress

_POSITION_LINE = re.compile(r"#\s*position\s*:\s*(?:([0-9]{1,18}) mines?|no total)", re.IGNORECASE)
_SIZE_LINE = re.compile(
    r"([1-9][0-9]{0,8})(?:\s*[x,;\u00d7]\s*|\s+)([1-9][0-9]{0,8})"  # two sides
    r"(?:(?:\s*[x,;/]\s*|\s+)([0-9]{1,18}))?",  # and perhaps the number of mines
    re.IGNORECASE,
)
_DESCRIPTION = re.compile(r"<(Game|Position) [0-9,]+ x [0-9,]+ ")
_CODES = np.frombuffer(CHARACTERS.encode(), np.uint8)


def read_text_grid(lines: Lines, grid: str, expects_position: bool) -> Layout | Position:
    """Read a layout or a position, or raise FormatError."""
    for index, text in lines.notes():
        if declared := _POSITION_LINE.fullmatch(text):
            # This line allows the symbols of a lost game, which are cells of a layout too.
            rest = lines.without(index)
            if any(_POSITION_LINE.fullmatch(other) for _, other in rest.notes()):
                raise FormatError("it has two '# position:' lines, so it holds two boards")
            total = int(declared[1]) if declared[1] else None
            return checked_position(_symbols(find_rows(rest, CHARACTERS)), total, grid)
        if _DESCRIPTION.search(text) and not any(lines.cells):
            fault = "only describes a board, as print() does above 64 x 64: use save() instead"
            raise line_error(index, fault)

    for index, text in _head(lines):
        if size := _SIZE_LINE.fullmatch(text):
            return _read_with_size(lines, index, size, grid, expects_position)
    return _read_board(lines, grid, expects_position)


def text_of(game: Game) -> Iterator[str]:
    """Yield a game's layout as a text grid, in pieces of a bounded size."""
    state_of(game).require_layout()
    yield f"# grid: {game.grid}\n"
    height = max(1, BAND_CELLS // game.columns)
    for top in range(0, game.rows, height):
        progress.report("Writing the board", top, game.rows)
        mines = game.mine_mask(slice(top, top + height))
        yield rows_text(np.where(mines, np.uint8(ord("*")), np.uint8(ord("."))))


def position_text(position: Position) -> str:
    """Write a position as a text grid, from which it is read back exactly."""
    total = "no total" if position.mines is None else f"{position.mines} mines"
    return f"# grid: {position.grid}\n# position: {total}\n" + rows_text(_CODES[position.symbols()])


def rows_text(codes: NDArray[np.uint8]) -> str:
    """Turn the codes of characters into text, a line for each row."""
    return np.pad(codes, ((0, 0), (0, 1)), constant_values=ord("\n")).tobytes().decode()


def _head(lines: Lines) -> Iterator[tuple[int, str]]:
    """Yield the lines that may say something of the board: all up to its first row, and that."""
    for index, text in lines.trimmed():
        yield index, text
        if lines.cells[index].strip("#") and not re.fullmatch("#[0-8]+", text):
            return


def _read_with_size(
    lines: Lines, index: int, size: re.Match[str], grid: str, expects_position: bool
) -> Layout | Position:
    """Read a board under a line such as "3 3", which may be its size or its first row."""
    as_row = None
    if lines.cells[index]:
        with suppress(FormatError):
            as_row = _read_board(lines, grid, expects_position)
    try:
        rest = _without_closing_line(lines.without(index))
        board = _sized(_read_board(rest, grid, expects_position, has_size=True), index, size)
    except FormatError:
        if as_row is None:
            raise
        return as_row
    if as_row is not None or _could_be_mistyped_row(lines, index, rest):
        raise line_error(
            index,
            "is ambiguous: it could be the size or the first row; "
            "remove it, or write the rows without separators",
        )
    return board


def _could_be_mistyped_row(lines: Lines, index: int, rest: Lines) -> bool:
    """Whether a size or column headings could be the row above the rest, with one cell wrong."""
    line, cells = lines.texts[index], lines.cells[index]
    next_line, below = next(compress(zip(*rest, strict=True), rest.cells))
    may_have_blank = line != trim(line)
    is_as_wide = len(cells) + may_have_blank >= len(below)
    if not (cells and is_as_wide and separator_of(trim(line)) in next_line):
        return False

    def is_wrong(column: int, cell: str) -> bool:
        near = below[max(0, column - 1) : column + 2]
        mines = sum(map(near.count, MINES))
        most = mines + sum(map(near.count, "#F?")) + 1  # the mistyped cell may be a mine too
        return not (cell.isdigit() and mines <= int(cell) <= most)

    return sum(starmap(is_wrong, enumerate(cells))) <= 1


def _without_closing_line(lines: Lines) -> Lines:
    """Leave out the "0 0" that ends a programming judge's input, unless the rows look like it."""
    from_end = (index for index in reversed(range(len(lines.cells))) if lines.cells[index])
    last = {index: values_of(trim(lines.texts[index])) for index in islice(from_end, 2)}
    match list(last.items()):
        case [(index, ["0", "0"]), (_, previous)] if len(previous) != 2:
            return lines.without(index)
    return lines


def _sized(board: Layout | Position, index: int, size: re.Match[str]) -> Layout | Position:
    """Check a board against a size, which has the rows or the columns first, and maybe a total."""
    total = int(size[3]) if size[3] else None
    rows, columns = board.shape
    found = f"{rows} rows and {columns} columns"
    is_right = sorted([int(size[1]), int(size[2])]) == sorted([rows, columns])
    if isinstance(board, Layout):
        found += f", with {board.mines.sum()} mines"
        is_right = is_right and total in (None, board.mines.sum())
    if not is_right:
        raise line_error(index, f"gives the size {size[0]!r}, but the board has {found}")
    if isinstance(board, Layout):
        return board
    return checked_position(board.symbols(), total, board.grid)


def _read_board(
    lines: Lines, grid: str, expects_position: bool, has_size: bool = False
) -> Layout | Position:
    rows = find_rows(_without_column_headings(lines), has_size=has_size)
    if rows.holding("#F?").any():
        if not expects_position:
            _refuse_banner(rows, grid)
        return Position(_symbols(rows), grid=grid)
    is_of_bits = rows.holding("01").all()  # then 1 is a mine, and not a count
    mines = rows.holding("1" if is_of_bits else MINES)
    require_safe_cell(mines)
    if not is_of_bits and rows.holding(DIGITS[1:]).any():  # if all are 0, they only mean safe
        numbers = rows.cells - np.uint8(ord("0"))  # any other character wraps around, or is over 8
        require_counts(numbers, mines, grid, rows.indices)
    return Layout(mines, grid)


def _without_column_headings(lines: Lines) -> Lines:
    """Leave out a line such as "0,1,2" or "A,B,C". From three columns on, no board can start so."""
    for index, text in _head(lines):
        values = values_of(text)
        values = list(text[:11]) if len(values) == 1 else values
        series = map(str, count()), map(str, count(1)), ascii_uppercase
        if len(values) > 2 and any(values == list(islice(each, len(values))) for each in series):
            width = len(next(filter(None, islice(lines.cells, index + 1, None)), ""))
            if width == len(values):
                rest = lines.without(index)
                if _could_be_mistyped_row(lines, index, rest):
                    fault = "is ambiguous: it could head the columns, or be a mistyped first row"
                    raise line_error(index, f"{fault}; remove it or correct it")
                return rest
            if width == len(values) + 1:
                fault = "heads the columns, and the rows seem numbered too: remove the numbers"
                raise line_error(index, fault)
    return lines


def _refuse_banner(rows: Rows, grid: str) -> None:
    """Refuse an impossible position that may be a layout of 0 and 1 beside "###" or under "#2"."""
    is_hidden = rows.holding("#F?")
    is_marked_row = np.asarray(is_hidden.any(axis=1))
    rest = rows.holding("01")[~is_marked_row]
    if is_marked_row[1:-1].any() or not rest.size or not rest.all():
        return
    may_be_mine = is_hidden & (neighbour_sums(grid, rows.holding("0")) == 0)
    if (~is_hidden & (_symbols(rows) > neighbour_sums(grid, may_be_mine))).any():
        raise line_error(
            rows.indices[is_marked_row.argmax()],
            "is ambiguous: as a row of a position it does not fit the numbers; "
            "if the rest is a layout of 0 and 1, remove it",
        )


def _symbols(rows: Rows) -> NDArray[np.uint8]:
    by_code = np.zeros(128, np.uint8)
    by_code[_CODES] = np.arange(len(_CODES))
    return by_code[rows.cells]
