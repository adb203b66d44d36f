"""A board as text."""

import numpy as np
from numpy.typing import NDArray

# By Symbol value.
CHARACTERS = "012345678#F?*@X"
LEGEND = "# hidden   F flag   ? unsure   * mine   @ exploded   X wrong flag"

MOST_ROWS, MOST_COLUMNS = 64, 64


def board_text(symbols: NDArray[np.uint8], grid: str, top: int = 0, left: int = 0) -> str:
    """Symbols with their row and column numbers.

    On hex a row takes two lines, with its even columns on the lower one, so that a cell's
    neighbours are the six characters nearest to it.
    """
    rows, columns = symbols.shape
    margin = len(str(top + rows - 1))
    labels = [str(left + column) for column in range(columns)]
    width = min(len(labels[-1]), 2) + 1
    if len(labels[-1]) <= 2:
        header = [labels]
    else:  # long numbers read downward
        header = list(
            map(list, zip(*(label.rjust(len(labels[-1])) for label in labels), strict=True))
        )

    def line(label: object, cells: list[str]) -> str:
        return (f"{label:>{margin}} " + "".join(cell.rjust(width) for cell in cells)).rstrip()

    lines = [line("", digits) for digits in header]
    lines.append(" " * (margin + 1) + "-" * (width * columns))
    for row, values in enumerate(symbols, top):
        cells = [CHARACTERS[value] for value in values]
        if grid == "hex":
            for parity in (1, 0):
                half = [cell * (at % 2 == parity) for at, cell in enumerate(cells, left)]
                lines += [line(row, half)] * any(half)
        else:
            lines.append(line(row, cells))
    return "\n".join(lines)
