"""MBF: the columns, the rows, a count, and each mine's column and row. As bytes, or in hex."""

import re
import struct

import numpy as np

from gpucomb.errors import FormatError
from gpucomb.formats.layout import Layout, with_a_safe_cell
from gpucomb.mines.game import Game

_HEADER = struct.Struct(">BBH")
_LONGEST_SIDE = 255
MOST_BYTES = _HEADER.size + 2 * 0xFFFF


def read_mbf(data: bytes) -> Layout:
    if len(data) < _HEADER.size:
        raise FormatError(f"an MBF header takes 4 bytes, and this ends at byte {len(data)}")
    columns, rows, count = _HEADER.unpack_from(data)
    if not (rows and columns):
        raise FormatError(f"the MBF header, at byte 0, gives {columns} columns and {rows} rows")
    if len(data) != (size := _HEADER.size + 2 * count):
        raise FormatError(
            f"the MBF header gives {count} mines, so it should end at byte {size}, and it does not"
        )
    mines = np.zeros((rows, columns), bool)
    for at in range(_HEADER.size, size, 2):
        column, row = data[at : at + 2]
        if row >= rows or column >= columns or mines[row, column]:
            fault = "is repeated" if row < rows and column < columns else "is off the board"
            raise FormatError(f"the mine at byte {at} (row {row}, column {column}) {fault}")
        mines[row, column] = True
    return Layout(with_a_safe_cell(mines))


def hex_bytes(text: str) -> bytes | None:
    """None unless the text is whole bytes in hex."""
    words = re.sub(r"[\"',;]|\b0x", " ", text).split() if len(text) < 8 * MOST_BYTES else []
    is_hex = all(re.fullmatch("(?:[0-9a-fA-F]{2})+", word) for word in words)
    return bytes.fromhex("".join(words)) if words and is_hex else None


def mbf_of(game: Game) -> bytes:
    if game.grid != "square":
        raise ValueError("MBF cannot hold a hex board; save it as .txt or .comb")
    if max(game.rows, game.columns) > _LONGEST_SIDE:
        raise ValueError(f"MBF cannot hold a side over {_LONGEST_SIDE}; save it as .txt or .comb")
    cells = np.argwhere(game.mine_mask())[:, ::-1].astype(np.uint8)
    return _HEADER.pack(game.columns, game.rows, game.mines) + cells.tobytes()
