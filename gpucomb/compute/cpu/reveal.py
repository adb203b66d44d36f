"""The start of a reveal."""

from gpucomb.compute.cpu.board import Indices, Planes, in_batches
from gpucomb.compute.cpu.worklist import add_pending
from gpucomb.compute.types import CellCheck


def check_cells(board: Planes, rows: Indices, columns: Indices) -> CellCheck:
    off_board = openable = None
    for start, down, across in in_batches(rows, columns):
        inside = (down >= 0) & (down < board.rows) & (across >= 0) & (across < board.columns)
        if off_board is None and not inside.all():
            off_board = start + int(inside.argmin())
        if openable is None:
            words, bits = board.locate(down * inside, across * inside)
            may_open = inside & (board.openable(words) & bits != 0)
            openable = start + int(may_open.argmax()) if may_open.any() else None
    return CellCheck(off_board, openable)


def reveal(board: Planes, rows: Indices, columns: Indices) -> None:
    for _, down, across in in_batches(rows, columns):
        add_pending(board, *board.locate(down, across))
