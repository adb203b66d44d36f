"""Showing a board as text, for print() and for play in a terminal."""

import numpy as np
from numpy.typing import NDArray

# Indexed by a Symbol's value.
CHARACTERS = "012345678#F?*@X"
LEGEND = "# hidden   F flag   ? unsure   * mine   @ exploded   X wrong flag"

# The largest board that is shown whole.
MAX_ROWS = 64
MAX_COLUMNS = 64

# Longer column numbers are written downward, to keep the columns narrow.
_MAX_LABEL_WIDTH = 2


def board_text(symbols: NDArray[np.uint8], grid: str, top: int = 0, left: int = 0) -> str:
    """Lay out symbols under their column numbers. `top` and `left` number the first cell.

    On hex a row takes two lines, with its even columns on the lower one, so that a cell's
    neighbours are the six characters nearest to it.
    """
    labels = [[CHARACTERS[value] for value in row] for row in symbols]
    return labels_text(labels, grid, top, left)


def labels_text(labels: list[list[str]], grid: str, top: int = 0, left: int = 0) -> str:
    """Lay out any short text for each cell, as `board_text` does."""
    rows = len(labels)
    columns = len(labels[0])
    margin = len(str(top + rows - 1))
    header = _header_lines(range(left, left + columns))
    number_width = min(len(str(left + columns - 1)), _MAX_LABEL_WIDTH)
    cell_width = 1 + max(number_width, *(len(label) for row in labels for label in row))

    def line(label: object, cells: list[str]) -> str:
        body = "".join(cell.rjust(cell_width) for cell in cells)
        return f"{label:>{margin}} {body}".rstrip()

    lines = [line("", numbers) for numbers in header]
    lines.append(" " * (margin + 1) + "-" * (cell_width * columns))
    for row, cells in enumerate(labels, top):
        if grid == "hex":
            lines += [line(row, half) for half in _split_hex_row(cells, left)]
        else:
            lines.append(line(row, cells))
    return "\n".join(lines)


def _header_lines(columns: range) -> list[list[str]]:
    """The column numbers, as one line, or as one line for each digit."""
    labels = [str(column) for column in columns]
    digits = len(labels[-1])
    if digits <= _MAX_LABEL_WIDTH:
        return [labels]
    padded = [label.rjust(digits) for label in labels]
    return [[label[digit] for label in padded] for digit in range(digits)]


def _split_hex_row(cells: list[str], left: int) -> list[list[str]]:
    """A row's odd columns and then its even ones, with blanks between. An empty half is omitted."""
    odd = [cell if column % 2 == 1 else "" for column, cell in enumerate(cells, left)]
    even = [cell if column % 2 == 0 else "" for column, cell in enumerate(cells, left)]
    return [half for half in (odd, even) if any(half)]
