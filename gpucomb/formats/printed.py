"""Reading back the board that `print(game)` writes. See mines/text.py.

Its columns and rows are numbered, so the reader goes by those numbers and not by the spacing,
which mail and chat programs change. On hex each row's number appears twice.
"""

import re

import numpy as np

from gpucomb.formats.text_lines import Lines, line_error
from gpucomb.formats.text_notes import RowStyle, doubt_about
from gpucomb.mines.position import Position
from gpucomb.mines.text import CHARACTERS

_DASHES = re.compile(r"--+")
_NUMBERS = re.compile(r"[0-9]{1,9}(?:\s+[0-9]{1,9})*")
_STARTS_WITH_NUMBER = re.compile(r"[0-9]+(?:\s|$)")
_SYMBOLS = {character: value for value, character in enumerate(CHARACTERS)}

_Line = tuple[int, str]  # its index and its trimmed text


def find_header(lines: Lines) -> int | None:
    """Return the index of the line of column numbers, or None if the text is no printed board."""
    trimmed = lines.trimmed()
    for index, text in trimmed:
        if _NUMBERS.fullmatch(text):
            numbers = [int(word) for word in text.split()]
            if numbers == list(range(numbers[0], numbers[0] + len(numbers))):
                _, dashes = next(trimmed, (0, ""))
                _, row = next(trimmed, (0, ""))
                # Without its number, a row belongs to a text grid that has a header.
                is_numbered = _STARTS_WITH_NUMBER.match(row) and (
                    len(numbers) <= 2 or len(row.split()) != len(numbers)
                )
                return index if _DASHES.fullmatch(dashes) and is_numbered else None
        if lines.cells[index]:
            break
    return None


def read_printed(lines: Lines, header_index: int, grid: str) -> Position:
    """Return the position in a printed board, or raise FormatError.

    The layout of the text shows its grid. `grid` is used only for a board of one column, which
    looks the same on both grids.
    """
    trimmed = list(lines.trimmed())
    above = [text for index, text in trimmed if index < header_index]
    (_, header), _, *below = trimmed[len(above) :]
    labels = header.split()
    if labels[0] != "0" or any(text.startswith("Part of ") for text in above):
        raise line_error(header_index, "starts only a part of a larger board")
    body = _numbered_lines(lines, below)

    columns = len(labels)
    if columns > 1:
        # The first line of a hex row has only its odd columns.
        grid = "hex" if len(body[0][1].split()) - 1 == columns // 2 else "square"
    is_staggered = grid == "hex" and columns > 1
    halves = [slice(1, None, 2), slice(0, None, 2)] if is_staggered else [slice(None)]
    if len(body) % len(halves):
        raise line_error(body[-1][0], "ends a hex board in the middle of a row, or lacks cells")
    symbols = np.empty((len(body) // len(halves), columns), np.uint8)
    for number, line in enumerate(body):
        row, half = divmod(number, len(halves))
        part = symbols[row, halves[half]]
        part[:] = _read_line(line, row, len(part))
    return Position(symbols, grid=grid)


def _numbered_lines(lines: Lines, below: list[_Line]) -> list[_Line]:
    """Return the lines of the rows. Raises FormatError if a later line could be a row too."""
    count = next(
        (count for count, (_, text) in enumerate(below) if not _STARTS_WITH_NUMBER.match(text)),
        len(below),
    )
    # A row's number counts as a cell here. The two lines of a hex row may differ by one cell.
    style = RowStyle(min(len(text.split()) for _, text in below[:count][:2]), CHARACTERS + "9", " ")
    for index, text in below[count:]:
        if _DASHES.fullmatch(text) and _NUMBERS.fullmatch(lines.texts[index - 1].strip()):
            raise line_error(index - 1, "starts a second board: only one can be opened at a time")
        if lines.cells[index] or doubt_about(text, style):
            raise line_error(below[count][0], "is no numbered row, and more of a board follows")
    return below[:count]


def _read_line(line: _Line, row: int, count: int) -> list[int]:
    index, text = line
    label, *cells = text.split()
    if label != str(row):
        raise line_error(index, f"is numbered {label[:20]}, where row {row} is due")
    for cell in cells:
        if cell not in _SYMBOLS:
            raise line_error(index, f"is not a row of a printed board: {cell[:20]!r} is no cell")
    if len(cells) != count:
        raise line_error(index, f"has {len(cells)} cells, where {count} are due")
    return [_SYMBOLS[cell] for cell in cells]
