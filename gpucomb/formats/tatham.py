"""The game IDs of Simon Tatham's Mines."""

import hashlib
import re
from urllib.parse import unquote

import numpy as np

from gpucomb.errors import FormatError
from gpucomb.formats.layout import Layout, with_a_safe_cell

_START = re.compile(r"([0-9]{1,9})x([0-9]{1,9})(?:n[0-9]+)?a?([:#])")


def find_game_id(text: str) -> str | None:
    """The line that is one, among titles, or at the end of a link."""
    found = re.findall(
        r"(?<![0-9a-z])[0-9]+x[0-9]+(?:n[0-9]+)?a?[:#](?=[0-9]+,|[umr][0-9a-f]|[0-9]{4})[^\s\"';>]*",
        unquote(text),
    )
    if len(found) > 1:
        raise FormatError(f"it holds {len(found)} game IDs, and only one can be opened at a time")
    return found[0].rstrip(",.)") if found else None


def read_game_id(text: str) -> Layout:
    start = _START.match(text)
    if start and (start[3] == "#" or text[start.end() :].startswith("r")):
        raise FormatError(
            f"character {start.end()} starts a random seed, not a layout: in Mines, make the first "
            "click, and copy the game ID from Specific"
        )
    body = start and re.fullmatch(r"(?:([0-9]{1,9}),([0-9]{1,9}),)?([um])(.*)", text[start.end() :])
    if not (start and body):
        raise FormatError("a game ID starts like 9x9:4,4,m and line 1 of this one does not")
    columns, rows, digits = int(start[1]), int(start[2]), body[4]
    if wrong := re.search("[^0-9a-fA-F]", digits):
        place = len(text) - len(digits) + wrong.end()
        raise FormatError(f"character {place} of the game ID, {wrong[0]!r}, is not a hex digit")
    if len(digits) != (wanted := -(-rows * columns // 4)) or not wanted:
        raise FormatError(
            f"a game ID of {columns}x{rows} ends in {wanted} hex digits, not {len(digits)}"
        )

    data = bytes.fromhex(digits + "0" * (len(digits) % 2))
    if body[3] == "m":
        first, second = data[: len(data) // 2], data[len(data) // 2 :]
        second = _masked(second, first)
        second = second[:-1] + bytes([second[-1] & 0xFF << -rows * columns % 8])
        data = _masked(first, second) + second
    bits = np.unpackbits(np.frombuffer(data, np.uint8), count=rows * columns)
    mines = with_a_safe_cell(bits.reshape(rows, columns).view(bool))
    click = (int(body[2]), int(body[1])) if body[1] else None
    if click and (click[0] >= rows or click[1] >= columns or mines[click]):
        fault = "on a mine" if click[0] < rows and click[1] < columns else "off the board"
        raise FormatError(f"the game ID's first click, {body[1]},{body[2]}, is {fault}")
    return Layout(mines, first=click)


def _masked(data: bytes, seed: bytes) -> bytes:
    start, stream = hashlib.sha1(seed, usedforsecurity=False), bytearray()
    while len(stream) < len(data):
        block = start.copy()
        block.update(str(len(stream) // start.digest_size).encode())
        stream += block.digest()
    return (np.frombuffer(data, np.uint8) ^ np.frombuffer(stream, np.uint8, len(data))).tobytes()
