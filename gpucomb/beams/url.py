"""Wall Logic URLs, as puzz.link and pzv.jp use them. Nothing here touches the network."""

import re
from collections.abc import Mapping

from gpucomb.grid import Cell

_LONGEST_SKIP, _LARGEST_CLUE = 20, 255


def read_url(url: str) -> tuple[int, int, dict[Cell, int]]:
    """The rows, the columns and the clues."""
    found = re.search(
        r"(?:^|[?/])walllogic(?:_\w+)?/([0-9]{1,9})/([0-9]{1,9})/([^/\s&#]*)/?(?:[&#]\S*)?$",
        url.strip(),
    )
    if found is None:
        raise ValueError(f"url must end in walllogic/COLUMNS/ROWS/BODY, and {url[-60:]!r} does not")
    columns, rows, clues, place = int(found[1]), int(found[2]), {}, 0
    if not rows * columns:
        raise ValueError(f"url gives a board of {columns} columns and {rows} rows")
    for token in re.finditer(r"-[0-9a-f]{2}|.", found[3]):
        text, where = token[0], f"character {token.start() + 1} of its body"
        if text == ".":
            raise ValueError(
                f"url has a clue of unknown value, at {where}; Beams needs every number"
            )
        if "g" <= text <= "z":
            place += ord(text) - ord("f")
        elif re.fullmatch(r"[0-9a-f]|-..", text):
            clues[place // columns, place % columns] = int(text.lstrip("-"), 16)
            place += 1
        else:
            raise ValueError(f"url has {text!r}, which is no clue and no skip, at {where}")
        if place > rows * columns:
            raise ValueError(f"url runs past the end of its {rows * columns} cells, at {where}")
    return rows, columns, clues


def write_url(rows: int, columns: int, clues: Mapping[Cell, int]) -> str:
    body, place = [], 0

    def skip(cells: int) -> str:
        whole, rest = divmod(cells, _LONGEST_SKIP)
        return "z" * whole + chr(ord("f") + rest) * (rest > 0)

    for (row, column), clue in sorted(clues.items()):
        if clue > _LARGEST_CLUE:
            raise ValueError(f"a URL cannot hold a clue over {_LARGEST_CLUE}, such as {clue}")
        body += [skip(row * columns + column - place), f"{clue:x}" if clue < 16 else f"-{clue:02x}"]
        place = row * columns + column + 1
    body.append(skip(rows * columns - place))
    return f"https://puzz.link/p?walllogic/{columns}/{rows}/{''.join(body)}"
