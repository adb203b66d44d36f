"""Taking in a text of any length, and the one grammar of a row, which every text format shares.

A row is a line of cells, with one kind of separator between every two of them, or with none.
Quotes do not count, nor do spaces and separators at either end.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gpucomb.errors import FormatError
from gpucomb.formats import tatham
from gpucomb.formats.layout import unknown_kind
from gpucomb.system import memory

# How much text is taken in between two checks of the limits.
BLOCK_SIZE = 1 << 18
# Twice what the longest MBF in hex may take, none of whose lines is a row.
MAX_CHARACTERS_WITHOUT_ROW = 2_000_000
# The memory that reading a text may need.
_BYTES_PER_CHARACTER = 12
_BYTES_PER_LINE = 200

# The cells of all formats together. Each reader then takes only its own.
_CELLS = re.compile(r"[0-8*xXM._#F?@Hhm]+")
# Straight and curly quotes, a byte order mark, a zero-width space, and DOS's end of file.
_IGNORED = "\"'\u201c\u201d\u2018\u2019\ufeff\u200b\x1a"
_PADDING = re.compile(r"[\s,;]*")
# A spreadsheet or NumPy may write 1 as 1.0, 1E+00 or 1.000e+00, or between semicolons as 1,0.
_COUNT_AS_FLOAT = re.compile(r"[0-8](?:[.,]0+(?:[eE]\+?0+)?|[eE]\+0+)")
# A date such as 12.03.2024 is all digits and dots, and would pass for a row.
DATE = re.compile(r"[0-3]?[0-9][./][0-3]?[0-9][./]20[0-9][0-9]|20[0-9][0-9]-[01][0-9]-[0-3][0-9]")
_HEX_DIGITS = re.compile(r"[0-9a-fA-F]+")


class Lines(NamedTuple):
    """A text's lines. Both lists have an item for each, so line 1 has the index 0."""

    texts: list[str]
    cells: list[str]  # a character for each cell, or "" if the line is not made of cells

    def trimmed(self) -> Iterator[tuple[int, str]]:
        """Yield the index and the trimmed text of each line that is not blank."""
        for index, text in enumerate(self.texts):
            if text and (text := trim(text)):
                yield index, text

    def notes(self) -> Iterator[tuple[int, str]]:
        """Do the same for the lines that are no rows."""
        for index, cells in enumerate(self.cells):
            if not cells and (text := trim(self.texts[index])):
                yield index, text

    def without(self, index: int) -> "Lines":
        """The same lines with one made blank, so that the others keep their numbers."""
        texts, cells = self.texts.copy(), self.cells.copy()
        texts[index] = cells[index] = ""
        return Lines(texts, cells)


def gather(pieces: Iterable[str]) -> str:
    """Join the pieces of a text, which may be endless, unless it soon proves to be no board.

    Raises FormatError after too much text that is no row, and MemoryError once the rows so far
    could no longer be read in the memory that is free.
    """
    blocks: list[str] = []
    line_count = character_count = 0
    since_row = 0  # the characters since the last block that held a row
    # Titles and notes are counted over the whole text, since a stray "..." in a log is a row.
    in_notes = 0
    for block in _blocks(pieces):
        texts = _without_decoration(block).splitlines()
        has_row, note_characters = _survey(texts)
        continues_game_id = blocks and _HEX_DIGITS.fullmatch(block) and tatham.holds_id(blocks[0])
        if not continues_game_id:
            since_row = 0 if has_row else since_row + len(block)
            in_notes += note_characters
        blocks.append(block)
        line_count += block.count("\n") or block.count("\r")
        character_count += len(block)
        if max(since_row, in_notes) > MAX_CHARACTERS_WITHOUT_ROW:
            raise unknown_kind(
                f"by line {line_count + 1:,} it has had over "
                f"{MAX_CHARACTERS_WITHOUT_ROW:,} characters in lines that are no rows"
            )
        needed = _BYTES_PER_CHARACTER * character_count + _BYTES_PER_LINE * line_count
        memory.require_on_host(needed, "reading this text")
    return "".join(blocks)


def split_lines(text: str) -> Lines:
    """Split a text into lines, and find the cells of each."""
    texts = _without_decoration(text).splitlines()
    # A tall, narrow board has few different rows.
    cells = {line: _cells_of(line) for line in set(texts)}
    return Lines(texts, [cells[line] for line in texts])


def trim(line: str) -> str:
    """Remove the spaces around a line, and the separators with which a spreadsheet pads it."""
    return line[len(left_padding(line)) :].rstrip(" \t,;")


def left_padding(line: str) -> str:
    """The spaces and separators that a line starts with."""
    padding = _PADDING.match(line)
    assert padding is not None
    return padding[0]


def separator_of(text: str) -> str:
    """The separator of a trimmed line, or "" if it has none."""
    return next((separator for separator in ";,\t " if separator in text), "")


def values_of(text: str) -> list[str]:
    """Split a trimmed line at its separator. A count that is written as a float becomes a digit."""
    separator = separator_of(text)
    if not separator:
        return [text]  # alone, "1.0" is three cells
    values = text.split(None if separator == " " else separator)
    plain = {value: value.strip() for value in set(values)}
    plain = {
        key: each[0] if _COUNT_AS_FLOAT.fullmatch(each) else each for key, each in plain.items()
    }
    return [plain[value] for value in values]


def line_error(index: int, fault: str) -> FormatError:
    """The error for a fault of the line with this index."""
    return FormatError(f"line {index + 1} {fault}")


def _cells_of(line: str) -> str:
    """A line's cells, or "" if it is no row."""
    cells = text = trim(line)
    if separator := separator_of(text):
        cells = text[::2]
        if text[1::2].strip(separator) or separator in cells:  # else a wide CSV needs no splitting
            values = values_of(text)
            cells = "".join(values) if set(map(len, values)) == {1} else ""
    return cells if _CELLS.fullmatch(cells) and not DATE.fullmatch(text) else ""


def _without_decoration(text: str) -> str:
    # NFKC turns a word processor's ellipsis back into three dots.
    text = unicodedata.normalize("NFKC", text)
    if '","' in text:  # a spreadsheet quotes the cells that have a decimal comma
        text = re.sub(r'"([0-8]),0+"', r"\1", text)
    for character in _IGNORED:
        text = text.replace(character, "")
    return text


def _blocks(pieces: Iterable[str]) -> Iterator[str]:
    """Cut the pieces anew, after a line or a separator where they have one, so no cell is split."""
    rest = ""
    for piece in pieces:
        text = rest + piece
        end = max(map(text.rfind, "\r\n")) + 1 or max(map(text.rfind, " ,;\t")) + 1 or len(text)
        yield text[:end]
        rest = text[end:]
    yield rest


def _survey(texts: list[str]) -> tuple[bool, int]:
    """Whether any of these lines is a row, and how many characters the titles and notes take."""
    has_row = False
    note_characters = 0
    for line, count in Counter(texts).items():
        if _cells_of(line):
            has_row = True
        elif (text := trim(line)) and not text.startswith("# "):
            note_characters += count * (len(line) + 1)
    return has_row, note_characters
