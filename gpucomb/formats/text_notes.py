"""The one rule for the titles and notes around a text grid.

A line above or below the rows is passed over only if it plainly is no row: it neither holds a row
beside other text, nor is about as wide as one and written like one. Passing over a row would give
a smaller board with no warning, so any doubt is a refusal.
"""

import re
from itertools import groupby
from string import ascii_uppercase
from typing import NamedTuple

from gpucomb.formats.text_lines import DATE, floats_as_digits, is_comment, values_of

# Letters and digits are common in titles too, so these cells are better evidence of a row.
_PUNCTUATION_CELLS = frozenset("*._")
_LAYOUT_CELLS = frozenset("*._xXM012345678")
_CELL_LETTERS = frozenset("xXMF")

# Letters and digits, with the full stop or the ellipsis that may follow them.
_TERM = re.compile(r"[^\W_]+(?:\.{1,3}(?![.*]))?")
_EMPHASISED = re.compile(r"(\*{1,9}|_{1,9}) ?[^\W_][^*_]{2,200}\1")
_NUMBER = re.compile(r"[-+]?[0-9]+(?:\.[0-9]*)?")
_NUMBERED_TITLE = re.compile(r"#[0-9]+")
_TIME_OR_RATIO = re.compile(r"[0-9]+(?:[:/][0-9]+)+")
# What parts a row from its label, its note or its brackets.
_AROUND_ROW = re.compile(r"[^\w*.#?@+-]+|(?<![0-9])[+-]+(?![0-9])")


class RowStyle(NamedTuple):
    """How a board's rows are written."""

    width: int
    characters: frozenset[str]  # those that one more row of this board might have
    separator: str  # "" if the cells have none between them


def could_be_row(text: str, style: RowStyle, is_under_title: bool = False) -> bool:
    """Tell whether a trimmed line that is no valid row may have been meant as one."""
    characters = "".join(values_of(text))
    names_columns = len(characters) > 2 and characters.upper().startswith(
        ascii_uppercase[: len(characters)]
    )
    if names_columns or DATE.fullmatch(text):
        return False
    is_numbered_title = "#" not in style.characters and _NUMBERED_TITLE.fullmatch(text)
    if is_comment(text) or is_numbered_title:
        # As wide as the board, it may be a row that has # for a mine.
        return len(characters) == style.width and _is_written_like_row(characters, style)
    if is_under_title and set(text) in ({"-"}, {"="}):
        return False
    return (
        _holds_row(text, style)
        or _is_written_like_row(characters, style)
        or _has_value_for_each_cell(text, style)
    )


def has_word(text: str) -> bool:
    """Tell whether a text has a word: two different letters that are no cells, in one term."""
    return any(_is_word(term) for term in _TERM.findall(text))


def _is_word(term: str) -> bool:
    letters = {character for character in term if character.isalpha()} - _CELL_LETTERS
    return len({letter.lower() for letter in letters}) > 1


def _holds_row(text: str, style: RowStyle) -> bool:
    """Whether a row is left once the words are taken out, as in "Board: *..." or "[0, 1, 0]"."""
    if _EMPHASISED.fullmatch(text) and has_word(text):
        return False
    # A word leaves a letter behind, which keeps the cells on either side of it apart.
    rest = _TERM.sub(lambda term: " w " if _is_word(term[0]) else term[0], text)
    if "#" not in style.characters:
        rest = rest.replace("#", " ")
    parts = _AROUND_ROW.sub(" ", rest).split()
    if style.separator:
        runs = groupby(values_of(" ".join(parts)), style.characters.__contains__)
        return any(are_cells and len(list(run)) >= style.width for are_cells, run in runs)
    return any(_is_row_with_at_most_a_slip(part, style) for part in parts)


def _is_row_with_at_most_a_slip(part: str, style: RowStyle) -> bool:
    """One wrong, missing or extra character counts as a slip only where the rest is telling."""
    if part.isdigit() and max(part) > "3" and "#" not in style.characters:
        return False  # such as a year: an outer row of a layout with no mine in it counts up to 3
    strays = sum(character not in style.characters for character in part)
    slips = strays + abs(len(part) - style.width)
    is_telling = len(part) > 3 and 2 * sum(map(part.count, "*._#")) > len(part)
    return slips <= is_telling


def _is_written_like_row(characters: str, style: RowStyle) -> bool:
    """Whether a line, without its separators, is a row with mistakes: "..o*", "x0o0" or "oooo"."""
    length = len(characters)
    cells = sum(character in style.characters for character in characters)
    has_punctuation = not _PUNCTUATION_CELLS.isdisjoint(characters)
    if length == style.width:
        is_half_cells = 2 * sum(character in _LAYOUT_CELLS for character in characters) >= length
        # Another program may write its mines and its safe cells with any two characters.
        is_two_kinds = len(set(characters.lower())) <= 2
        is_unexplained = (cells > 0 or is_two_kinds) and not has_word(characters)
        return is_half_cells or has_punctuation or is_unexplained
    if abs(length - style.width) == 1:
        if has_punctuation:
            # On a narrow board, two mistakes already outnumber the cells that are left.
            return 2 * cells >= length or (style.width <= 2 and not has_word(characters))
        return length > 2 and 3 * cells >= 2 * length and not _TIME_OR_RATIO.fullmatch(characters)
    return has_punctuation and 4 * cells > 3 * length


def _has_value_for_each_cell(text: str, style: RowStyle) -> bool:
    """Whether a line is a row of which some cells hold something else: "*,#N/A,." or "-1,-1,0"."""
    if style.separator in ("", " "):
        values = values_of(text)
        # Any title has spaces, so there it takes more than one cell to raise a doubt.
        least_cells = style.width / 2 if has_word(text) or not style.separator else 1
    else:
        values = floats_as_digits([value.strip() for value in text.split(style.separator)])
        least_cells = 1
    known = _LAYOUT_CELLS | style.characters | {"-1"}  # which some programs write for a mine
    cells = sum(value in known for value in values)
    if len(values) != style.width:
        # A cell has become two, as in "0 about 1 0", or the line is nearly all cells.
        is_telling = cells > 2 and 2 * sum(value in style.characters for value in values) > cells
        return is_telling and (cells >= style.width > 2 or 4 * cells > 3 * len(values))
    if all(_NUMBER.fullmatch(value) for value in values):
        return True
    return style.width > 1 and (cells >= least_cells or len(set(values)) == 1)
