"""The game IDs of Mines, from Simon Tatham's Portable Puzzle Collection.

An ID such as "9x9:7,8,u24001100200082a008000" gives the columns and rows, the column and row of a
first click if there is one, and one bit for each cell, in hex. After a "u" the bits are plain.
After an "m" they are masked, so that a player cannot read the mines from the ID.
"""

import hashlib
import re
from urllib.parse import unquote

import numpy as np

from gpucomb.errors import FormatError
from gpucomb.formats.layout import Layout, require_safe_cell
from gpucomb.grid import Cell

_ID_IN_TEXT = re.compile(
    r"(?<![0-9a-z])[0-9]+x[0-9]+(?:n[0-9]+)?a?[:#]"  # the size, and options
    r"(?=[0-9]+,|[umr][0-9a-f]|[0-9]{4})"  # then a click, bits or a seed, unlike "4x3:2 mines"
    r"[^\s\"';>]*"
)
_PARAMETERS = re.compile(
    r"(?P<columns>[0-9]{1,9})x(?P<rows>[0-9]{1,9})(?:n[0-9]+)?a?(?P<separator>[:#])"
)
_DESCRIPTION = re.compile(
    r"(?:(?P<column>[0-9]{1,9}),(?P<row>[0-9]{1,9}),)?(?P<masking>[um])(?P<digits>.*)"
)
_BAD_START = "a game ID starts like 9x9:4,4,m and line 1 of this one does not"


def holds_id(text: str) -> bool:
    """Tell whether a game ID starts anywhere in a text."""
    return _ID_IN_TEXT.search(unquote(text)) is not None


def find_game_id(text: str) -> str | None:
    """Return the game ID in a text, or None. Two IDs raise FormatError.

    The text may also hold titles, and the ID may be part of a link.
    """
    if not any(character in text for character in ":#%"):  # which spares searching a large grid
        return None
    game_ids: list[str] = _ID_IN_TEXT.findall(unquote(text))
    if len(game_ids) > 1:
        raise FormatError(
            f"it holds {len(game_ids)} game IDs, and only one can be opened at a time"
        )
    return game_ids[0].rstrip(",.)") if game_ids else None  # without a sentence's punctuation


def read_game_id(text: str) -> Layout:
    """Read the layout and the first click in a game ID, or raise FormatError."""
    parameters = _PARAMETERS.match(text)
    if parameters is None:
        raise FormatError(_BAD_START)
    rest = text[parameters.end() :]
    if parameters["separator"] == "#" or rest.startswith("r"):
        raise FormatError(
            f"character {parameters.end()} starts a random seed, not a layout: in Mines, make the "
            "first click, and copy the game ID from Specific"
        )
    description = _DESCRIPTION.fullmatch(rest)
    if description is None:
        raise FormatError(_BAD_START)

    rows = int(parameters["rows"])
    columns = int(parameters["columns"])
    data = _decode_digits(text, description["digits"], rows, columns)
    if description["masking"] == "m":
        data = _unmask(data, bits=rows * columns)
    bits = np.unpackbits(np.frombuffer(data, np.uint8), count=rows * columns)
    mines = bits.reshape(rows, columns).view(bool)
    require_safe_cell(mines)
    if description["row"] is None:
        return Layout(mines)

    click: Cell = int(description["row"]), int(description["column"])
    is_on_board = click[0] < rows and click[1] < columns
    if not is_on_board or mines[click]:
        fault = "on a mine" if is_on_board else "off the board"
        raise FormatError(
            f"the game ID's first click, {description['column']},{description['row']}, is {fault}"
        )
    return Layout(mines, first=click)


def _decode_digits(game_id: str, digits: str, rows: int, columns: int) -> bytes:
    """Check the hex digits that end a game ID, and return them as whole bytes."""
    wrong = re.search("[^0-9a-fA-F]", digits)
    if wrong:
        place = len(game_id) - len(digits) + wrong.end()
        raise FormatError(f"character {place} of the game ID, {wrong[0]!r}, is not a hex digit")
    expected = (rows * columns + 3) // 4
    if len(digits) != expected or expected == 0:
        raise FormatError(
            f"a game ID of {columns}x{rows} ends in {expected} hex digits, not {len(digits)}"
        )
    return bytes.fromhex(digits + "0" * (len(digits) % 2))


def _unmask(data: bytes, bits: int) -> bytes:
    """Undo the masking, in which each half of the bytes was XORed with a hash of the other."""
    middle = len(data) // 2
    first = data[:middle]
    second = bytearray(_xor_with_hash(data[middle:], seed=first))
    padding_bits = -bits % 8
    second[-1] &= 0xFF << padding_bits  # they were 0 when the first half was masked
    return _xor_with_hash(first, seed=bytes(second)) + second


def _xor_with_hash(data: bytes, seed: bytes) -> bytes:
    """XOR with the stream SHA-1(seed + "0"), SHA-1(seed + "1"), and so on."""
    seeded = hashlib.sha1(seed, usedforsecurity=False)
    stream = bytearray()
    while len(stream) < len(data):
        hasher = seeded.copy()
        hasher.update(str(len(stream) // seeded.digest_size).encode())
        stream += hasher.digest()
    return (np.frombuffer(data, np.uint8) ^ np.frombuffer(stream, np.uint8, len(data))).tobytes()
