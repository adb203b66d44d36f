"""Finding the rows of the one board in a text grid, and refusing whatever puts them in doubt."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.errors import FormatError
from gpucomb.formats.layout import unknown_kind
from gpucomb.formats.text_lines import (
    DATE,
    Lines,
    is_comment,
    left_padding,
    line_error,
    trim,
    values_of,
)
from gpucomb.formats.text_notes import RowStyle, could_be_row, has_word

MINE_CHARACTERS = "*xXM"
_ZERO_CHARACTERS = "._0"

GRID_LINE = re.compile(r"#\s*grid\s*:\s*(.*)", re.IGNORECASE)
SIZE_LINE = re.compile(
    r"([0-9]{1,9})(?:\s*[x,;\u00d7]\s*|\s+)([0-9]{1,9})"  # two sides
    r"(?:(?:\s*[x,;/]\s*|\s+)([0-9]{1,18}))?",  # and perhaps the number of mines
    re.IGNORECASE,
)
_WIDE_GAP_BETWEEN_COUNTS = re.compile(r"[1-8] {2,}[1-8]")
_SINGLE_SPACE = re.compile(r"\S \S")
_ONE_AT_A_TIME = "the text holds two boards, and only one can be opened at a time"


class Alphabet(NamedTuple):
    """The characters that are cells in one kind of text grid."""

    cells: str
    legend: str  # for error messages


class Rows(NamedTuple):
    """The rows of a board, and where they are in the text."""

    cells: NDArray[np.uint8]  # the code of each cell's character
    indices: list[int]  # of their lines


def find_rows(lines: Lines, alphabet: Alphabet, has_size: bool) -> Rows:
    """Pick out the rows, or raise FormatError. `has_size` says that the caller checks a size."""
    is_row = re.compile(f"[{re.escape(alphabet.cells)}]+").fullmatch
    indices = [index for index, cells in enumerate(lines.cells) if is_row(cells)]
    if not indices:
        raise _no_rows_error(lines, alphabet)
    rows = [lines.cells[index] for index in indices]
    joined = "".join(rows)
    # A tie goes to the width nearest the end.
    width, count = Counter(map(len, reversed(rows))).most_common(1)[0]
    used = {character for character in alphabet.cells if character in joined}
    style = RowStyle(width, _likely_characters(used, alphabet), _separator(lines, indices[-1]))

    is_other = np.ones(len(lines.texts), bool)
    is_other[indices] = False
    others = [index for index in np.flatnonzero(is_other).tolist() if lines.texts[index]]
    if count < len(rows):
        _refuse_ragged(lines, indices, width)
    _check_other_lines(lines, others, range(indices[0], indices[-1]), style, alphabet)
    if not has_size:
        _refuse_second_board(indices)
        _refuse_ruled_line(rows, indices, used)
        if used.isdisjoint(_ZERO_CHARACTERS):
            _refuse_blank_zeros(lines, indices, others)
    if style.separator not in ("", " "):
        _refuse_shifted_row(lines, indices, style.separator)
    return Rows(np.frombuffer(joined.encode(), np.uint8).reshape(len(rows), width), indices)


def _likely_characters(used: set[str], alphabet: Alphabet) -> frozenset[str]:
    """The characters that a first or last row might have, if the others have these."""
    if "#" in alphabet.cells:
        return frozenset(alphabet.cells)
    likely = used | set("*.")
    if used <= set("01"):
        likely |= set("01")
    if used.isdisjoint(MINE_CHARACTERS + "1"):
        likely |= set(MINE_CHARACTERS)
    elif not (used <= set("01") or used.isdisjoint("12345678")):
        likely |= set("0123")  # a higher count needs a mine in the row itself
    return frozenset(likely)


def _separator(lines: Lines, index: int) -> str:
    text = trim(lines.texts[index])
    return next((separator for separator in ",;\t " if separator in text), "")


def _check_other_lines(
    lines: Lines, others: list[int], span: range, style: RowStyle, alphabet: Alphabet
) -> None:
    """Raise FormatError unless every line that is no row can be passed over."""
    for index in others:
        text = trim(lines.texts[index])
        if not text:
            continue
        if index in span and not is_comment(text) and not _is_plain_remark(text):
            if SIZE_LINE.fullmatch(text) or not could_be_row(text, style):
                raise line_error(
                    index,
                    f"is not a row of the board, and lies between rows: {text[:40]!r} is a "
                    f"mistake, or {_ONE_AT_A_TIME}",
                )
            raise _no_row_error(index, text, alphabet)
        is_under_title = index > 0 and any(map(str.isalnum, lines.texts[index - 1]))
        if could_be_row(text, style, is_under_title and index <= span.start):
            raise _no_row_error(index, text, alphabet)


def _is_plain_remark(text: str) -> bool:
    """Whether a line is a date or names the grid. Those are never rows, wherever they lie."""
    return bool(DATE.fullmatch(text) or GRID_LINE.fullmatch(text))


def _no_row_error(index: int, text: str, alphabet: Alphabet) -> FormatError:
    characters = "".join(values_of(text))
    stray = next((character for character in characters if character not in alphabet.cells), None)
    fault = f"{stray!r} is no cell" if stray else "a cell or a separator is missing"
    return line_error(
        index,
        f"is not a row of the board, but is too like one to pass over: {fault} ({alphabet.legend})",
    )


def _no_rows_error(lines: Lines, alphabet: Alphabet) -> FormatError:
    for index, text in lines.trimmed():
        if re.search(r"<(Game|Position) [0-9,]+ x [0-9,]+ ", text):
            return line_error(
                index, "only describes a board, as print() does above 64 x 64: use save() instead"
            )
        characters = "".join(values_of(text))
        cells = sum(character in alphabet.cells for character in characters)
        if 2 * cells >= len(characters) > 0 and not (has_word(text) or SIZE_LINE.fullmatch(text)):
            return _no_row_error(index, text, alphabet)
    return unknown_kind("from line 1 on it has no row of a board")


def _refuse_ragged(lines: Lines, indices: list[int], width: int) -> None:
    for index in indices[1:-1]:
        size = SIZE_LINE.fullmatch(trim(lines.texts[index]))
        if size and len(lines.cells[index]) != width and lines.cells[index + 1]:
            next_width = len(lines.cells[index + 1])
            if next_width in (int(size[1]), int(size[2])):
                raise line_error(index, f"gives another size, so {_ONE_AT_A_TIME}")
    index = next(index for index in indices if len(lines.cells[index]) != width)
    raise line_error(index, f"has {len(lines.cells[index])} cells, and the others have {width}")


def _refuse_second_board(indices: list[int]) -> None:
    """Refuse two groups of several rows. Even spacing, or one row set apart, makes no groups."""
    if len(indices) < 4:
        return
    steps = np.diff(indices)
    starts = np.flatnonzero(np.concatenate(([True], steps > steps.min())))
    heights = np.diff(starts, append=len(indices))
    boards = starts[heights > 1]
    if len(boards) > 1:
        raise line_error(
            indices[boards[1]],
            f"follows a gap, so perhaps {_ONE_AT_A_TIME}; if it is one board, close the gap",
        )


def _refuse_ruled_line(rows: list[str], indices: list[int], used: set[str]) -> None:
    """Refuse a first or last row of only _ or *, if the others write that cell in another way."""
    for character, synonyms in (("_", ".0"), ("*", "xXM")):
        if character not in used or used.isdisjoint(synonyms):
            continue
        ruled = [end for end in (0, len(rows) - 1) if set(rows[end]) == {character}]
        if ruled and sum(character in row for row in rows) == len(ruled):
            raise line_error(
                indices[ruled[0]],
                f"is ambiguous: it could be a row, or a line of {character!r} drawn by the board; "
                "remove it, or write it as the other rows are",
            )


def _refuse_blank_zeros(lines: Lines, indices: list[int], others: list[int]) -> None:
    """On a board that shows no zero, refuse blanks that lie where zeros could: beside no mine."""
    fault = "has blanks that could be cells: write a safe cell as . or 0, or remove them"
    mines = set(MINE_CHARACTERS)
    for end in (0, -1):
        if mines.isdisjoint(lines.cells[index][end] for index in indices):
            for index in indices:
                if lines.texts[index][end] in " \t,;" and "#" not in lines.cells[index]:
                    raise line_error(index, fault)
    if (uneven := _unevenly_spaced_row(lines, indices)) is not None:
        raise line_error(uneven, fault)
    for index in others:
        beside = "".join(lines.cells[max(0, index - 1) : index + 2])
        if not trim(lines.texts[index]) and beside.isdigit():
            raise line_error(index, fault)


def _unevenly_spaced_row(lines: Lines, indices: list[int]) -> int | None:
    """Find a row with more spaces before a count than the other rows or cells have before them."""
    texts = [lines.texts[index] for index in indices]
    least_indent = min(len(left_padding(text)) for text in texts)
    has_single_spaces = any(map(_SINGLE_SPACE.search, texts))
    for index, text in zip(indices, texts, strict=True):
        is_indented = len(left_padding(text)) > least_indent and lines.cells[index][0].isdigit()
        if is_indented or (has_single_spaces and _WIDE_GAP_BETWEEN_COUNTS.search(text)):
            return index
    return None


def _refuse_shifted_row(lines: Lines, indices: list[int], separator: str) -> None:
    """Refuse rows of a spreadsheet that start in different columns, for a cell is then blank."""
    empty_cells = left_padding(lines.texts[indices[0]]).count(separator)
    for index in indices:
        if left_padding(lines.texts[index]).count(separator) != empty_cells:
            raise line_error(index, "starts in another column than the first row: a cell is blank")
