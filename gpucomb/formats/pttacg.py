"""The PTTACG links in which Llama Sweeper and others share a layout, such as "?b=53&m=201".

`b` is a level's number, or else the columns and then the rows, in equally many digits. `m` holds
the mines in base 32: five cells to a digit, row by row, with the high bit first.
"""

import re
from urllib.parse import unquote

import numpy as np

from gpucomb.errors import FormatError
from gpucomb.formats.layout import Layout, require_safe_cell

_PARAMETER = re.compile(r"(?:^|[?&#;<(\"'])([bm])=([^\s&#\"'>),;]*)")
_LEVEL_SHAPES = {"1": (9, 9), "2": (16, 16), "3": (16, 30)}  # rows and columns
_CELLS_PER_DIGIT = 5


def find_link(text: str) -> dict[str, str] | None:
    """Return the `b` and `m` of the link in a text, or None. Two links raise FormatError."""
    if "=" not in text and "%" not in text:
        return None
    parameters = (dict(_PARAMETER.findall(word)) for word in unquote(text).split() if "=" in word)
    links = [link for link in parameters if len(link) == 2]
    if any(link != links[0] for link in links):
        raise FormatError(f"it holds {len(links)} links, and only one can be opened at a time")
    return links[0] if links else None


def read_link(link: dict[str, str]) -> Layout:
    """Read the layout in a link, or raise FormatError."""
    rows, columns = _shape(link["b"])
    digits = link["m"].rstrip(".!")  # the punctuation of a sentence around it
    if wrong := re.search("[^0-9a-vA-V]", digits):
        raise FormatError(
            f"character {wrong.end()} of the link's m, {wrong[0]!r}, is not one of 0-9 and a-v"
        )
    cells = rows * columns
    expected = -(-cells // _CELLS_PER_DIGIT)
    if len(digits) != expected:
        raise FormatError(
            f"a link of {columns} columns and {rows} rows has {expected} digits in its m, "
            f"not {len(digits)}"
        )
    values = np.array([int(digit, 32) for digit in digits], np.uint8)
    bits = np.unpackbits(values[:, None], axis=1)[:, -_CELLS_PER_DIGIT:].ravel()
    if bits[cells:].any():
        raise FormatError("the last digit of the link's m has a mine off the board")
    mines = bits[:cells].reshape(rows, columns).view(bool)
    require_safe_cell(mines)
    return Layout(mines)


def _shape(size: str) -> tuple[int, int]:
    if size in _LEVEL_SHAPES:
        return _LEVEL_SHAPES[size]
    if re.fullmatch("(?:[0-9]{2}){1,9}", size):
        middle = len(size) // 2
        columns, rows = int(size[:middle]), int(size[middle:])
        if columns and rows:
            return rows, columns
    raise FormatError(
        f"the link's b, {size[:20]!r}, is neither 1, 2 or 3, nor the columns and then the rows in "
        "equally many digits"
    )
