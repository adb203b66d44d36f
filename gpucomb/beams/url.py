"""Wall Logic URLs, as puzz.link and pzv.jp use them. Nothing here touches the network.

A URL ends in walllogic/COLUMNS/ROWS/BODY. The body goes through the cells in reading order:

    0 to f       a clue from 0 to 15
    -10 to -ff   a clue from 16 to 255
    g to z       a run of 1 to 20 cells with no clue
    +            a blocked cell, which plays as a clue of 0
    .            a clue whose value is hidden, which Beams refuses
"""

import re
from collections.abc import Mapping

from gpucomb.grid import Cell

_URL_END = re.compile(
    r"(?:^|[?/])walllogic(?:_\w+)?"  # such as walllogic_edit
    r"/(?P<columns>[0-9]{1,9})/(?P<rows>[0-9]{1,9})/(?P<body>[^/\s&#]*)"
    r"/?(?:[&#]\S*)?$"  # further parameters, or a fragment
)
_MAX_SKIP = 20
_MAX_CLUE = 255


def read_url(url: str) -> tuple[int, int, dict[Cell, int]]:
    """Return a URL's rows, columns and clues. Raises ValueError if it is malformed."""
    text = url.strip()
    # A match holds no space, so only the last word is searched. Otherwise every near match in a
    # long word would be followed to that word's end, which takes quadratic time.
    last_word = text.rsplit(maxsplit=1)[-1] if text else ""
    match = _URL_END.search(text, len(text) - len(last_word))
    if match is None:
        raise ValueError(f"url must end in walllogic/COLUMNS/ROWS/BODY, and {url[-60:]!r} does not")
    rows = int(match["rows"])
    columns = int(match["columns"])
    if rows == 0 or columns == 0:
        raise ValueError(f"url gives a board of {columns} columns and {rows} rows")
    return rows, columns, _read_body(match["body"], rows, columns)


def write_url(rows: int, columns: int, clues: Mapping[Cell, int]) -> str:
    """Return a puzz.link URL of the clues. Raises ValueError if one is too large for that."""
    body = []
    next_index = 0
    for (row, column), clue in sorted(clues.items()):
        if clue > _MAX_CLUE:
            raise ValueError(f"a URL cannot hold a clue over {_MAX_CLUE}, such as {clue}")
        index = row * columns + column
        body.append(_skip(index - next_index))
        body.append(f"{clue:x}" if clue < 16 else f"-{clue:02x}")
        next_index = index + 1
    body.append(_skip(rows * columns - next_index))
    return f"https://puzz.link/p?walllogic/{columns}/{rows}/{''.join(body)}"


def _read_body(body: str, rows: int, columns: int) -> dict[Cell, int]:
    clues: dict[Cell, int] = {}
    index = 0  # of the next cell, in reading order
    for token in re.finditer(r"-[0-9a-f]{2}|.", body):
        text = token[0]
        where = f"character {token.start() + 1} of its body"
        if text == ".":
            raise ValueError(
                f"url has a clue of unknown value, at {where}; Beams needs every number"
            )
        if "g" <= text <= "z":
            index += ord(text) - ord("f")
        elif re.fullmatch(r"[0-9a-f+]|-..", text):
            clues[divmod(index, columns)] = 0 if text == "+" else int(text.lstrip("-"), 16)
            index += 1
        else:
            raise ValueError(f"url has {text!r}, which is no clue and no skip, at {where}")
        if index > rows * columns:
            raise ValueError(f"url runs past the end of its {rows * columns} cells, at {where}")
    return clues


def _skip(cells: int) -> str:
    """The letters that stand for a run of cells with no clue."""
    full_skips, rest = divmod(cells, _MAX_SKIP)
    return "z" * full_skips + (chr(ord("f") + rest) if rest else "")
