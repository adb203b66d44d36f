"""The lines of a text that are no rows: whether each may be passed over, and the grid they name.

Passing over a damaged row would give a smaller board with no warning. So a line is passed over only
if it plainly is prose, and one test decides that for titles, notes and comments alike.
"""

import re
from typing import NamedTuple

from gpucomb.formats.text_lines import DATE, Lines, line_error, trim, values_of
from gpucomb.mines.levels import LEVELS

# "# grid: hex", "grid = hexagons", or a line of just "Hex grid".
GRID_LINE = re.compile(
    r"\W{0,9}(?:grid\W{0,9}(?P<named>hex|square)\w*|(?P<alone>hex|square)\w*(?: grid)?)\W{0,9}",
    re.I,
)
_GRID_SETTING = re.compile(
    r"\bgrid(?: ?[:=]\W{0,9}| (?=hex|square))(?P<named>hex|square|\w+)", re.I
)
_GRID_WORD = re.compile(r"\b(hex|square|triangle)(?:e?s|agons?|agonal)?\b", re.I)

# A link; two different letters in a row, which are not both cells; or a name such as Q1.
_WORD = re.compile(r"\w+://\S+|\w*(?![xXMF]{2})([^\W\d_])(?!\1)[^\W\d_]\w*|\b[^\W\d_xXMF][0-9]+\b")
# A date, a time, a size or a year. No outer row starts with 20: that 2 would put a mine by the 0.
_FIGURE = re.compile(
    rf"(?<![\w*.#?])(?:(?:{DATE.pattern})(?:T\S+)?|\d\d?[-/]\d\d?(?:[-/]\d+)?|\d\d(?::\d\d)+"
    r"|[1-9]\d?x[1-9]\d?|20\d\d)(?![\w*#?])"
)
_DECIMALS = re.compile(r"(?<=[0-8])(?:\.0+(?:[eE]\+?0+)?|[eE]\+0+)")  # of a count, as in 1.0
_NUMBER_OR_BANNER = re.compile(r"#+[0-9]*")


class RowStyle(NamedTuple):
    """How a board's rows are written."""

    width: int
    cells: str  # the characters that a row may have
    separator: str  # "" if the cells have none between them
    empty_columns: int = 0  # before the first cell, in a spreadsheet


def doubt_about(line: str, style: RowStyle) -> str | None:
    """Say why a line that is no row cannot be passed over, or return None if it is prose."""
    text = trim(line)
    if DATE.fullmatch(text) or GRID_LINE.fullmatch(text):
        return None
    if style.separator:
        text = _DECIMALS.sub("", text)
    values = values_of(text)
    characters = re.sub(r"[\s,;]", "", "".join(values))
    strays = [character for character in characters if character not in style.cells]
    cause = f"{strays[0]!r} is no cell" if strays else "a cell or a separator is missing or extra"
    cells = len(characters) - len(strays)
    if len(strays) <= 1 and style.width - 1 <= cells <= style.width + 1 - len(strays):
        return f"it is a row but for one character: {cause}"
    prose = _FIGURE.sub("", text if "#" in style.cells else _NUMBER_OR_BANNER.sub("", text))
    cell = f"[{re.escape(style.cells)}]"
    gap = r"[\s,;]+" if style.separator else ""
    if re.search(f"{cell}(?:{gap}{cell}){{{style.width - 1}}}", prose):
        return f"it holds a whole row, but {cause}"
    if style.separator.strip(" "):
        columns = line.rstrip(" \t,;").count(style.separator) + 1 - style.empty_columns
        if style.width in (columns, text.count(style.separator) + 1):
            return f"it has a value for each column, but {cause}"
    if sum(map(set(style.cells).__contains__, values)) >= max(len(values), style.width, 3) - 1:
        return f"it is a row but for one value: {cause}"
    between_words = _WORD.sub("\n", prose).replace("\n...", "\n").split("\n")
    most_cells = max(sum(map(style.cells.__contains__, part)) for part in between_words)
    if most_cells >= max(style.width - 1, min(style.width, 3), 2):
        return f"it holds a whole row, or nearly, but {cause}"
    if len(between_words) == 1:
        has_cell = not set(_NUMBER_OR_BANNER.sub("", prose)).isdisjoint(style.cells)
        if has_cell or len(characters) == style.width:
            return f"it has no word, as a title or a note would, and {cause}"
    return None


def named_grid(lines: Lines) -> tuple[int, str] | None:
    """Return the index of a line that names the grid, and that grid. Two must not disagree."""
    found = None
    for index, text in lines.notes():
        match = GRID_LINE.fullmatch(text) or _GRID_SETTING.search(text)
        name = (match["named"] or match["alone"]).lower() if match else None
        if name is None or name in LEVELS:
            continue
        if name not in ("hex", "square"):
            raise line_error(index, f"names the grid {name[:20]!r}, not hex or square")
        if found and found[1] != name:
            raise line_error(index, f"names a {name} grid, and an earlier line a {found[1]} one")
        found = index, name
    return found


def require_grid(lines: Lines, grid: str) -> None:
    """Raise FormatError if a text speaks of another grid than the one that it was read as."""
    if named := named_grid(lines):
        if named[1] != grid:
            raise line_error(named[0], f"names a {named[1]} grid, but holds a {grid} board")
        return
    for index, text in lines.notes():
        for other in {name.lower() for name in _GRID_WORD.findall(text)} - {grid}:
            raise line_error(
                index,
                f"speaks of {other}, but the board would be {grid}: "
                "add the line '# grid: hex' or '# grid: square'",
            )
