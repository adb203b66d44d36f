"""A layout or a position as lines of text, as people and their programs write it.

Such text has no standard. It comes from editors, spreadsheets and word processors, with titles,
notes, quotes and separators. The reader accepts all of that, but it must never return the wrong
board, so it refuses whatever it cannot be sure of.

text_lines.py finds the cells of each line, text_rows.py picks out the rows, and text_notes.py
decides whether another line can be passed over. This file reads what the text says of itself (its
grid, its size, its column numbers), and what the cells mean.
"""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gpucomb import progress
from gpucomb.compute.tiling import BAND_CELLS
from gpucomb.errors import FormatError
from gpucomb.formats.layout import Layout, checked_position, require_counts, require_safe_cell
from gpucomb.formats.text_lines import Lines, line_error, trim, values_of
from gpucomb.formats.text_rows import (
    GRID_LINE,
    MINE_CHARACTERS,
    SIZE_LINE,
    Alphabet,
    Rows,
    find_rows,
)
from gpucomb.grid import neighbour_sums
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.position import Position
from gpucomb.mines.text import CHARACTERS
from gpucomb.symbols import Symbol

_LAYOUT = Alphabet(MINE_CHARACTERS + "._012345678", "a mine is *, and a safe cell is .")
_POSITION = Alphabet("012345678#F?", "an open cell is a digit, a hidden one #, and a flag F")
# The symbols of a lost game are cells of a layout too, so they need a "# position:" line.
_ANY_POSITION = _POSITION._replace(cells=CHARACTERS)

_LAYOUT_ROW = re.compile(r"[0-8]*[*xXM._][0-8*xXM._]*")
_POSITION_ROW = re.compile(r"[0-8]*[#F?][0-8#F?]*")
_NAMED_GRID = re.compile(
    r"(?:\bgrid\W{0,9}[:=]|^\W*grid)\W{0,9}(hex|square)(?:agonal)?\b"  # "grid = hex"
    r"|^\W*(hex|square)(?:agonal)?(?: grid)?\W*$",
    re.IGNORECASE,
)
_POSITION_LINE = re.compile(r"#\s*position\s*:\s*(?:([0-9]{1,18}) mines?|no total)", re.IGNORECASE)

_CODES = np.frombuffer(CHARACTERS.encode(), np.uint8)


def read_text_grid(lines: Lines, grid: str | None, expects_position: bool) -> Layout | Position:
    """Read a layout or a position, or raise FormatError. `grid` is used if the text names none."""
    notes = {
        index: trim(lines.texts[index])
        for index, cells in enumerate(lines.cells)
        if not cells and lines.texts[index]
    }
    grid = _named_grid(notes) or grid or "square"
    declarations = [match for text in notes.values() if (match := _POSITION_LINE.fullmatch(text))]
    if len(declarations) > 1:
        raise FormatError("it has two '# position:' lines, so it holds two boards")
    if declarations:
        total = declarations[0][1]
        rows = find_rows(lines, _ANY_POSITION, has_size=False)
        return checked_position(_symbols(rows), int(total) if total else None, grid)

    board = _read_any_board(lines, grid)
    if isinstance(board, Position) and not expects_position:
        _refuse_banner(board, lines)
    return board


def _read_any_board(lines: Lines, grid: str) -> Layout | Position:
    """Read a board that may start with its size."""
    for index, text in lines.trimmed():
        size = SIZE_LINE.fullmatch(text)
        if size and int(size[1]) and int(size[2]):
            return _read_with_size(lines, index, size, grid)
        if _is_row(lines.cells[index]):
            break
    return _read_board(lines, grid, has_size=False)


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


def _is_row(cells: str) -> bool:
    """Whether a line's cells start a board. A banner of # or a title such as "#1" need not."""
    return bool(cells.isdigit() or _LAYOUT_ROW.fullmatch(cells))


def _named_grid(notes: dict[int, str]) -> str | None:
    """The grid that the lines which are no rows name, if any."""
    grid = None
    for index, text in notes.items():
        if named := _NAMED_GRID.search(text):
            name = (named[1] or named[2]).lower()
            if grid not in (None, name):
                raise line_error(index, f"names a {name} grid, and an earlier line a {grid} one")
            grid = name
        elif unknown := GRID_LINE.fullmatch(text):
            raise line_error(index, f"names the grid {unknown[1][:20]!r}, not hex or square")
    return grid


def _next_width(lines: Lines, index: int) -> int:
    """How many cells the next line of cells after this one has, or 0 if there is none."""
    return len(next(filter(None, lines.cells[index + 1 :]), ""))


def _without(lines: Lines, index: int) -> Lines:
    """The same lines, with one made blank so that the others keep their numbers."""
    texts, cells = lines.texts.copy(), lines.cells.copy()
    texts[index] = cells[index] = ""
    return Lines(texts, cells)


def _read_with_size(lines: Lines, index: int, size: re.Match[str], grid: str) -> Layout | Position:
    """Read a board that starts with what looks like its size.

    A line such as "3 3" or "8x8" is a valid row too, and so may be a line of a position. Both
    readings are then tried, and exactly one of them must work.
    """
    board_if_row = error_if_row = None
    if lines.cells[index]:
        try:
            board_if_row = _read_board(lines, grid, has_size=False)
        except FormatError as error:
            error_if_row = error
    if board_if_row is not None and any(map(_POSITION_ROW.fullmatch, lines.cells[:index])):
        return board_if_row  # a size does not lie between rows
    try:
        board = _read_board(_without_closing_line(_without(lines, index)), grid, has_size=True)
        board = _sized(board, index, size)
    except FormatError:
        if board_if_row is not None:
            return board_if_row
        next_width = _next_width(lines, index)
        fits_only_as_row = len(lines.cells[index]) == next_width not in map(int, size.group(1, 2))
        if error_if_row and fits_only_as_row:
            raise error_if_row from None
        raise
    if board_if_row is not None:
        raise FormatError(
            f"line {index + 1}, {size[0]!r}, is ambiguous: it could be the size or "
            "the first row; remove it, or write the rows without separators"
        )
    return board


def _without_closing_line(lines: Lines) -> Lines:
    """Leave out the "0 0" that ends a programming judge's input, unless the rows look like it."""
    from_end = (index for index in reversed(range(len(lines.cells))) if lines.cells[index])
    last, previous = next(from_end, None), next(from_end, None)
    if last is None or previous is None or values_of(trim(lines.texts[last])) != ["0", "0"]:
        return lines
    return lines if len(values_of(trim(lines.texts[previous]))) == 2 else _without(lines, last)


def _sized(board: Layout | Position, index: int, size: re.Match[str]) -> Layout | Position:
    """Check a board against a size, which has the rows or the columns first, and maybe a total."""
    total = None if size[3] is None else int(size[3])
    rows, columns = board.mines.shape if isinstance(board, Layout) else board.shape
    found = f"{rows} rows and {columns} columns"
    is_right = sorted([int(size[1]), int(size[2])]) == sorted([rows, columns])
    if isinstance(board, Layout):
        count = int(board.mines.sum())
        found += f", with {count} mines"
        is_right = is_right and total in (None, count)
    if not is_right:
        raise line_error(index, f"gives the size {size[0]!r}, but the board has {found}")
    if isinstance(board, Layout):
        return board
    return checked_position(board.symbols(), total, board.grid)


def _read_board(lines: Lines, grid: str, has_size: bool) -> Layout | Position:
    lines = _without_column_numbers(lines)
    if _shows_position(lines):
        return Position(_symbols(find_rows(lines, _POSITION, has_size)), grid=grid)

    rows = find_rows(lines, _LAYOUT, has_size)
    cells = rows.cells
    mines: NDArray[np.bool_] = cells == ord("1")
    if (mines | (cells == ord("0"))).all():  # then 1 is a mine, and not a count
        require_safe_cell(mines)
        return Layout(mines, grid)
    mines = np.isin(cells, np.frombuffer(MINE_CHARACTERS.encode(), np.uint8))
    require_safe_cell(mines)
    numbers = cells - np.uint8(ord("0"))  # any other character wraps around, or is over 8
    if ((numbers > 0) & (numbers <= 8)).any():  # if all are 0, they only mean safe
        require_counts(numbers, mines, grid, rows.indices)
    return Layout(mines, grid)


def _without_column_numbers(lines: Lines) -> Lines:
    """Leave out a header such as "0,1,2,3". From three columns on, no board can start so."""
    for index, text in lines.trimmed():
        values = values_of(text)
        if len(values) == 1 and len(text) <= 10:  # "0123"
            values = list(text)
        first = int(values[0] == "1")
        if len(values) > 2 and all(value == str(n) for n, value in enumerate(values, first)):
            width = _next_width(lines, index)
            if width == len(values):
                return _without(lines, index)
            if width == len(values) + 1:
                raise line_error(
                    index, "numbers the columns, and the rows seem numbered too: remove the numbers"
                )
        cells = lines.cells[index]
        if _is_row(cells) or (len(cells) > 2 and _POSITION_ROW.fullmatch(cells)):
            break
    return lines


def _shows_position(lines: Lines) -> bool:
    """Whether some row has a cell that is not open, and none has a cell of a layout."""
    if any(map(_LAYOUT_ROW.fullmatch, lines.cells)):
        return False
    marked = set(filter(_POSITION_ROW.fullmatch, lines.cells))
    widths = Counter(map(len, filter(str.isdigit, lines.cells)))
    # Beside a layout of 0 and 1, a banner or a title such as "#2" has a width of its own.
    return any(
        not widths or len(cells) in widths or not re.fullmatch(r"[#F?]+|#[0-8]+", cells)
        for cells in marked
    )


def _refuse_banner(position: Position, lines: Lines) -> None:
    """Refuse an impossible position that may be a layout of 0 and 1 beside "###" or under "#2"."""
    symbols, grid = position.symbols(), position.grid
    is_hidden = symbols > Symbol.EIGHT
    has_only_banners = (is_hidden == is_hidden[:, :1]).all() and not is_hidden[1:-1].any()
    has_only_title = is_hidden[0, 0] and np.count_nonzero(is_hidden) == 1
    if not (has_only_banners or has_only_title) or (symbols[~is_hidden[:, 0]] > 1).any():
        return
    is_zero = symbols == 0
    may_be_mine = is_hidden & (neighbour_sums(grid, is_zero) == 0)
    if (~is_hidden & (symbols > neighbour_sums(grid, may_be_mine))).any():
        raise line_error(
            next(index for index, row in enumerate(lines.cells) if _POSITION_ROW.fullmatch(row)),
            "is ambiguous: as a row of a position it does not fit the numbers; "
            "if the rest is a layout of 0 and 1, remove it",
        )


def _symbols(rows: Rows) -> NDArray[np.uint8]:
    by_code = np.zeros(128, np.uint8)
    by_code[_CODES] = np.arange(len(_CODES))
    return by_code[rows.cells]
