"""Finding the one board in a text grid: a run of rows, all of one width."""

import re
from collections import Counter
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.formats.layout import unknown_kind
from gpucomb.formats.text_lines import DATE, Lines, left_padding, line_error, separator_of, trim
from gpucomb.formats.text_notes import GRID_LINE, RowStyle, doubt_about

# The characters that are cells, in each kind of text grid.
MINES = "*xXM"
DIGITS = "012345678"
LAYOUT = DIGITS + MINES + "._"
POSITION = DIGITS + "#F?"

_TWO_BOARDS = "the text holds two boards, and only one can be opened at a time"
_EDGES = np.s_[:, :1], np.s_[:, -1:], np.s_[:1, :], np.s_[-1:, :]  # left, right, top and bottom


class Rows(NamedTuple):
    """The rows of a board, and where they are in the text."""

    cells: NDArray[np.uint8]  # the code of each cell's character
    indices: list[int]  # of their lines

    def holding(self, characters: str) -> NDArray[np.bool_]:
        """Tell which cells are one of these characters."""
        is_wanted = np.zeros(128, bool)
        is_wanted[list(characters.encode())] = True
        return is_wanted[self.cells]


def find_rows(lines: Lines, alphabet: str | None = None, has_size: bool = False) -> Rows:
    """Pick out the rows, or raise FormatError.

    Args:
        lines: The text.
        alphabet: The characters that are cells. By default the rows tell: LAYOUT or POSITION.
        has_size: Whether the caller checks the board against a size, which settles most doubts.
    """
    counts = Counter(filter(None, reversed(lines.cells)))  # so a tie goes to the last width
    widths: Counter[int] = Counter()
    for cells, count in counts.items():
        widths[len(cells)] += count
    width = max(widths, key=widths.__getitem__, default=0)
    candidates = [cells for cells in counts if len(cells) == width]
    alphabet = alphabet or _alphabet_of(candidates)
    accepted = set(filter(re.compile(f"[{re.escape(alphabet)}]+").fullmatch, candidates))
    indices = [index for index, cells in enumerate(lines.cells) if cells in accepted]
    if not indices:
        raise unknown_kind("from line 1 on it has no row of a board")

    first = lines.texts[indices[0]]
    separator = separator_of(trim(first))
    # Rows of digits alone do not tell which other cells a damaged row may have.
    cells = LAYOUT + POSITION if alphabet == DIGITS else alphabet
    style = RowStyle(width, cells, separator, left_padding(first).count(separator or ","))
    _check_other_lines(lines, indices, style, alphabet)
    codes = "".join(lines.cells[index] for index in indices).encode()
    rows = Rows(np.frombuffer(codes, np.uint8).reshape(len(indices), width), indices)
    _refuse_shifted_row(lines, rows, style)
    if not has_size:
        _refuse_second_board(indices)
        _refuse_ruled_line(rows)
        _refuse_row_numbers(rows, style)
        _refuse_blank_cells(lines, rows)
    return rows


def _alphabet_of(rows: list[str]) -> str:
    """The cells of a layout if a row is plainly of one, else of a position, and else digits."""
    others = [set(row) for row in rows if not row.isdigit()]
    kinds = (LAYOUT, POSITION)
    return next((kind for kind in kinds if any(row <= set(kind) for row in others)), DIGITS)


def _check_other_lines(lines: Lines, indices: list[int], style: RowStyle, alphabet: str) -> None:
    """Raise FormatError unless every line that is no row can be passed over."""
    is_other = np.ones(len(lines.texts), bool)
    is_other[indices] = False
    for index in np.flatnonzero(is_other).tolist():
        text, cells = trim(lines.texts[index]), lines.cells[index]
        is_underline = set(text) in ({"-"}, {"="}) and 0 < index < indices[0]
        if not text or (is_underline and trim(lines.texts[index - 1])):
            continue
        doubt = doubt_about(lines.texts[index], style)
        # Cells with no separator may be a banner, unless they are as likely a board as the one row.
        if cells and (separator_of(text) or len(indices) == 1):
            doubt = doubt or "it is a row of another kind of board"
        is_cut_short = cells and index > indices[0] and set(cells) <= set(alphabet)
        if doubt or is_cut_short:
            if cells and set(cells) <= set(style.cells) and len(cells) != style.width:
                doubt = f"it has {len(cells)} cells, and the rows have {style.width}"
                doubt += f", so perhaps {_TWO_BOARDS}" * (abs(len(cells) - style.width) > 1)
            raise line_error(index, f"is not a row of the board, and {doubt}")
        is_remark = text.startswith("# ") or GRID_LINE.fullmatch(text) or DATE.fullmatch(text)
        if indices[0] < index < indices[-1] and not is_remark:
            raise line_error(index, f"lies between rows, so it is a mistake or {_TWO_BOARDS}")


def _refuse_shifted_row(lines: Lines, rows: Rows, style: RowStyle) -> None:
    """Refuse rows of a spreadsheet that start in different columns, for a cell is then blank."""
    for index in rows.indices if style.separator.strip(" ") else ():
        if left_padding(lines.texts[index]).count(style.separator) != style.empty_columns:
            raise line_error(index, "starts in another column than the first row: a cell is blank")


def _refuse_second_board(indices: list[int]) -> None:
    """Refuse two groups of several rows. Even spacing, or one row set apart, makes no groups."""
    steps = np.diff(indices)
    starts = np.flatnonzero(np.append(True, steps > steps.min(initial=indices[-1])))
    boards = starts[np.diff(starts, append=len(indices)) > 1]
    if len(boards) > 1:
        gap = f"follows a gap, so perhaps {_TWO_BOARDS}; if it is one board, close the gap"
        raise line_error(indices[boards[1]], gap)


def _refuse_row_numbers(rows: Rows, style: RowStyle) -> None:
    """Refuse a table whose first column counts its rows."""
    first_column = rows.cells[:, 0].tobytes().decode()
    if style.separator and len(first_column) > 2 and DIGITS.find(first_column) in (0, 1):
        fault = "starts rows that seem numbered: remove the numbers, or else the separators"
        raise line_error(rows.indices[0], fault)


def _refuse_ruled_line(rows: Rows) -> None:
    """Refuse a first or last row of only _ or *, if the others write that cell in another way."""
    for character, synonyms in (("_", ".0"), ("*", "xXM")):
        has = rows.holding(character)
        ruled = [end for end in {0, len(has) - 1} if has[end].all()]
        if ruled and has.any(axis=1).sum() == len(ruled) and rows.holding(synonyms).any():
            raise line_error(
                rows.indices[ruled[0]],
                f"is ambiguous: it could be a row, or a line of {character!r} drawn by the board; "
                "remove it, or write it as the other rows are",
            )


def _refuse_blank_cells(lines: Lines, rows: Rows) -> None:
    """Refuse blanks that could stand for cells: for zeros if none is written, or for hidden ones.

    A zero touches no mine, and every number above 0 touches a hidden cell.
    """
    texts = [lines.texts[index] for index in rows.indices]
    above, below = (
        0 <= index < len(lines.texts) and bool(lines.texts[index]) and not trim(lines.texts[index])
        for index in (rows.indices[0] - 1, rows.indices[-1] + 1)
    )
    left, right = (any(text[end] in " \t,;" for text in set(texts)) for end in (0, -1))
    edges = list(compress(_EDGES, (left, right, above, below)))
    is_number = rows.holding(DIGITS[1:])
    if rows.holding("._0").any():
        unexplained = ~rows.holding("0")
        for edge in edges:
            unexplained[edge] &= ~is_number[edge]
        could_be_cells = is_number.any() and not unexplained.any()
    else:
        gaps = {len(gap) for text in set(texts) for gap in re.findall(" +", text.strip())}
        could_be_cells = any(is_number[edge].all() for edge in edges)
        could_be_cells |= 1 in gaps and len(gaps) > 1
        could_be_cells |= is_number.any() and len(set(map(left_padding, set(texts)))) > 1
    if could_be_cells:
        fault = "starts a board with blanks that could be cells: write them out, or remove them"
        raise line_error(rows.indices[0], fault)
