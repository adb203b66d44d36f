"""A move on one cell that changes only that cell's tile, on Python's integers."""

import operator
from collections.abc import Callable

import numpy as np

from gpucomb.compute.cpu.board import Planes
from gpucomb.compute.cpu.counts import is_accounted_for
from gpucomb.compute.cpu.tile_bits import TileBits
from gpucomb.compute.tiling import STRIP_COLUMNS, TILE_ROWS
from gpucomb.compute.types import CellCounts, CommitResult, Snapshot
from gpucomb.grid import Cell
from gpucomb.symbols import NEXT_MARK, Symbol

# By whether a cell has its flag bit and its unsure bit.
_MARKS = {(False, False): Symbol.HIDDEN, (True, False): Symbol.FLAG, (False, True): Symbol.UNSURE}


def snapshot_tile(board: Planes, cell: Cell, copy: Snapshot) -> None:
    """Copy a cell's tile into a snapshot of one tile."""
    top = cell[0] // TILE_ROWS * TILE_ROWS
    first = board.word_of((top, cell[1]))
    height = min(copy.height, board.rows - top)
    copy.tiles[0] = _tile_of(board, cell)
    words = copy.words
    words[:height] = board.flag[first : first + height]
    words[copy.height : copy.height + height] = board.unsure[first : first + height]


def open_in_tile(board: Planes, cell: Cell, is_chord: bool) -> CommitResult | None:
    """Reveal a cell or chord on it. Return None, with no change, if the move leaves the tile."""
    bits = TileBits(board, cell[1] // STRIP_COLUMNS, cell[0] // TILE_ROWS)
    clicked = bits.bit(*cell)
    if not is_chord:
        centre = 0
        first = clicked & bits.openable()
    elif is_accounted_for(board, cell):
        centre = clicked  # a chord opens what its cell touches, as if that were a zero of the flood
        first = bits.touched_by(centre)[0]
    else:
        centre = first = 0

    touched_by_side = bits.touched_by(centre | bits.fill(first))
    if touched_by_side and bits.other_tiles_with(touched_by_side):
        return None
    opened = first | touched_by_side.get(0, 0)
    exploded = (opened & bits.read(board.mine)).bit_count()

    def write() -> None:
        bits.add(board.flag, opened)
        bits.add(board.unsure, opened)

    change = CellCounts(safe=opened.bit_count() - exploded, exploded=exploded)
    return CommitResult(_write_and_count(board, cell, write, change), changed=opened != 0)


def mark_cell(board: Planes, cell: Cell, to: Symbol | None) -> tuple[CommitResult, Symbol | None]:
    """Set or cycle a cell's mark. Return the commit's result, and the new mark or None if open."""
    had_flag = board.is_set(board.flag, cell)
    had_unsure = board.is_set(board.unsure, cell)
    old_mark = _MARKS.get((had_flag, had_unsure))
    if old_mark is None:
        assert board.totals is not None
        return CommitResult(board.totals, changed=False), None
    mark = NEXT_MARK[old_mark] if to is None else to
    has_flag = mark == Symbol.FLAG

    def write() -> None:
        bit = np.uint64(1 << cell[1] % STRIP_COLUMNS)
        if has_flag != had_flag:
            board.flag[board.word_of(cell)] ^= bit
        if (mark == Symbol.UNSURE) != had_unsure:
            board.unsure[board.word_of(cell)] ^= bit

    change = CellCounts(flags=int(has_flag) - int(had_flag))
    return CommitResult(_write_and_count(board, cell, write, change), mark != old_mark), mark


def _write_and_count(
    board: Planes, cell: Cell, write: Callable[[], None], change: CellCounts
) -> CellCounts:
    """Call `write`, and add `change` to the counts of the cell's tile and of the board.

    Returns the board's new counts.
    """
    totals = board.totals
    assert totals is not None
    board.totals = None  # in case this is stopped midway; see finish.commit
    write()
    tile = _tile_of(board, cell)
    board.tile_counts[tile] = tuple(map(operator.add, board.tile_counts.item(tile), change))
    board.totals = CellCounts(*map(operator.add, totals, change))
    return board.totals


def _tile_of(board: Planes, cell: Cell) -> int:
    return cell[1] // STRIP_COLUMNS * board.tiles_down + cell[0] // TILE_ROWS
