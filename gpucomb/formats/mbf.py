"""MBF, the Minesweeper board format, as bytes or written out in hex.

It holds a byte each for the columns and the rows, a big-endian 16-bit count of mines, and then a
byte each for every mine's column and row.
"""

import re
import struct

import numpy as np

from gpucomb.errors import FormatError
from gpucomb.formats.layout import Layout, require_safe_cell
from gpucomb.mines.game import Game

_HEADER = struct.Struct(">BBH")
_MAX_SIDE = 255
MAX_BYTES = _HEADER.size + 2 * 0xFFFF
# Enough for a byte in hex with a prefix, quotes and separators. A longer text is not even split.
_MAX_CHARACTERS_PER_BYTE = 8


def read_mbf(data: bytes) -> Layout:
    """Read the layout in an MBF, or raise FormatError."""
    if len(data) < _HEADER.size:
        raise FormatError(f"an MBF header takes 4 bytes, and this ends at byte {len(data)}")
    columns, rows, count = _HEADER.unpack_from(data)
    if rows == 0 or columns == 0:
        raise FormatError(f"the MBF header, at byte 0, gives {columns} columns and {rows} rows")
    size = _HEADER.size + 2 * count
    if len(data) != size:
        raise FormatError(
            f"the MBF header gives {count} mines, so it should end at byte {size}, and it does not"
        )
    mines = np.zeros((rows, columns), bool)
    for offset in range(_HEADER.size, size, 2):
        column, row = data[offset : offset + 2]
        is_on_board = row < rows and column < columns
        if not is_on_board or mines[row, column]:
            fault = "is repeated" if is_on_board else "is off the board"
            raise FormatError(f"the mine at byte {offset} (row {row}, column {column}) {fault}")
        mines[row, column] = True
    require_safe_cell(mines)
    return Layout(mines)


def is_mbf(data: bytes) -> bool:
    """Tell whether these bytes are a whole, valid MBF. The format has no magic number to go by."""
    try:
        read_mbf(data)
    except FormatError:
        return False
    return True


def resembles_mbf(data: bytes) -> bool:
    """Tell whether these bytes are an MBF, even a damaged one, and not a file of another kind.

    They count as an MBF if their length is what the header says. They also count if all that
    follows the header names distinct cells of its board.
    """
    if len(data) < _HEADER.size:
        return False
    columns, rows, count = _HEADER.unpack_from(data)
    if not count <= rows * columns > 0:
        return False
    body = data[_HEADER.size :]
    if len(body) == 2 * count:
        return True
    cells = list(zip(body[::2], body[1::2], strict=False))
    are_on_board = all(column < columns and row < rows for column, row in cells)
    return are_on_board and 0 < len(cells) == len(set(cells))


def hex_bytes(text: str) -> bytes | None:
    """Decode a text that is only bytes in hex, such as "04 03" or "0x04,0x03", or return None."""
    if len(text) >= _MAX_CHARACTERS_PER_BYTE * MAX_BYTES:
        return None
    words = re.sub(r"[\"',;]|\b0x", " ", text).split()
    if not words or not all(re.fullmatch("(?:[0-9a-fA-F]{2})+", word) for word in words):
        return None
    return bytes.fromhex("".join(words))


def mbf_of(game: Game) -> bytes:
    """Encode a game's layout as an MBF. Raises ValueError if the format cannot hold it."""
    if game.grid != "square":
        raise ValueError("MBF cannot hold a hex board; save it as .txt or .comb")
    if max(game.rows, game.columns) > _MAX_SIDE:
        raise ValueError(f"MBF cannot hold a side over {_MAX_SIDE}; save it as .txt or .comb")
    columns_and_rows = np.argwhere(game.mine_mask())[:, ::-1].astype(np.uint8)
    return _HEADER.pack(game.columns, game.rows, game.mines) + columns_and_rows.tobytes()
