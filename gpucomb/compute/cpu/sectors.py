"""Sectors, and which of them are cleared. kernels/sectors.cu explains the cache."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.board import Indices, Planes, Words
from gpucomb.compute.cpu.glyph_grid import Floats
from gpucomb.compute.glyphs import FIRST_CLEAN_GLYPH, FIRST_SCARRED_GLYPH
from gpucomb.compute.tiling import (
    BAND_CELLS,
    SECTOR_SIDE,
    SECTORS_A_SIDE,
    STRIP_COLUMNS,
    TILE_ROWS,
    ceil_div,
)
from gpucomb.compute.types import (
    CLEAN_SECTORS,
    FIRST_FRESH,
    FRESH_SECTORS,
    MAX_FRESH,
    SCARRED_SECTORS,
    SectorArrays,
)
from gpucomb.symbols import Symbol
from gpucomb.system import progress

SCARRED_SHIFT = 16
_CLEAN_BITS = (1 << SCARRED_SHIFT) - 1
_STACK_TILES = 1024

States = NDArray[np.uint32]


def new_sectors(board: Planes) -> SectorArrays:
    """Create a cache in which no sector is cleared."""
    summary = np.zeros(FIRST_FRESH + MAX_FRESH, np.uint64)
    return SectorArrays(np.zeros(board.tiles, np.uint32), np.zeros(board.tiles, np.uint32), summary)


def update_sectors(board: Planes, sectors: SectorArrays, every: bool) -> None:
    """Derive the states of every tile, or of those whose open cells have changed in number."""
    open_counts = board.tile_counts["safe"] | board.tile_counts["exploded"] << 16
    stale = np.arange(board.tiles) if every else np.flatnonzero(open_counts != sectors.open_counts)
    states = np.empty(stale.size, np.uint32)
    for start in range(0, stale.size, _STACK_TILES):
        progress.report("Finding cleared sectors", start, stale.size)
        states[start : start + _STACK_TILES] = _derive(board, stale[start : start + _STACK_TILES])

    old = sectors.states[stale]
    fresh = _cleared(states) & ~_cleared(old)
    first_few = np.flatnonzero(fresh)[:MAX_FRESH]
    index, bit = np.nonzero(fresh[first_few, None] >> np.arange(SCARRED_SHIFT) & 1)
    listed = (stale[first_few[index]] * SECTORS_A_SIDE**2 + bit)[:MAX_FRESH]
    summary = sectors.summary.view(np.int64)
    summary[CLEAN_SECTORS] += _count(states & _CLEAN_BITS) - _count(old & _CLEAN_BITS)
    summary[SCARRED_SECTORS] += _count(states >> SCARRED_SHIFT) - _count(old >> SCARRED_SHIFT)
    summary[FRESH_SECTORS] = _count(fresh)
    summary[FIRST_FRESH:] = np.pad(listed, (0, MAX_FRESH - listed.size))
    sectors.states[stale] = states
    sectors.open_counts[stale] = open_counts[stale]


def tint_sectors(
    board: Planes, sectors: SectorArrays, rows: range, columns: range, glyphs: NDArray[np.uint8]
) -> None:
    """Change the symbols of these cells, in cleared sectors, to their glyphs there."""
    clean, scarred = _states_at(board, sectors, rows, columns)
    is_symbol = glyphs <= Symbol.WRONG_FLAG
    is_stripe = np.add.outer(rows, columns) & 2 != 0
    glyphs[clean & is_symbol] += FIRST_CLEAN_GLYPH
    glyphs[scarred & is_symbol & is_stripe] += FIRST_SCARRED_GLYPH


def bin_outcomes(
    board: Planes, sectors: SectorArrays, rows: range, columns: range, with_mines: bool
) -> Floats:
    """Return each bin's fractions of clean sectors, of scarred ones, and of mines not found."""
    side = rows.step
    down = range(rows.start, min(rows[-1] + side, board.rows))
    across = range(columns.start, min(columns[-1] + side, board.columns))
    heights = np.minimum(side, board.rows - np.array(rows))
    widths = np.minimum(side, board.columns - np.array(columns))
    outcomes = np.zeros((len(rows), len(columns), 4), np.float32)
    if sectors.summary[:FRESH_SECTORS].any():
        in_bin = np.outer(-(-heights // SECTOR_SIDE), -(-widths // SECTOR_SIDE))
        for kind, counts in enumerate(_count_sectors(board, sectors, down, across, side)):
            outcomes[..., kind] = counts / in_bin
    if with_mines:
        unfound = _count_unfound_mines(board, down, across, side)
        outcomes[..., 2] = unfound / np.outer(heights, widths)
    return outcomes


def _derive(board: Planes, tiles: Indices) -> States:
    """Derive some tiles' states from the planes."""
    strips, tiles_down = np.divmod(tiles, board.tiles_down)
    tops = tiles_down * TILE_ROWS

    def read(plane: Words) -> Words:
        words: Words = board.word_runs(plane, TILE_ROWS)[strips * board.rows + tops + 1]
        return words

    def sectors_with(cells: Words) -> States:
        merged = np.bitwise_or.reduce(cells.reshape(-1, SECTORS_A_SIDE, SECTOR_SIDE), axis=2)
        has_any = merged.astype("<u8").view("<u2") != 0
        return np.packbits(has_any, axis=1, bitorder="little").view("<u2")[:, 0].astype(np.uint32)

    columns = np.where(strips == board.strips - 1, board.last_columns, ~np.uint64(0))
    cells = columns[:, None] * (tops[:, None] + np.arange(TILE_ROWS) < board.rows)
    mines = read(board.mine)
    is_open = read(board.flag) & read(board.unsure) & cells
    cleared = sectors_with(cells) & ~sectors_with(cells & ~(is_open | mines))
    scarred = cleared & sectors_with(is_open & mines)
    return np.asarray((cleared ^ scarred) | scarred << SCARRED_SHIFT, np.uint32)


def _cleared(states: States) -> States:
    return np.asarray((states | states >> SCARRED_SHIFT) & _CLEAN_BITS, np.uint32)


def _count(bits: NDArray[np.integer]) -> int:
    return int(np.bitwise_count(bits).sum())


def _states_at(
    board: Planes, sectors: SectorArrays, rows: range, columns: range
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Tell, for each cell of a range, whether its sector is clean, and whether it is scarred."""
    tiles_down, down = np.divmod(np.array(rows), TILE_ROWS)
    strips, across = np.divmod(np.array(columns), STRIP_COLUMNS)
    states = sectors.states.reshape(board.strips, board.tiles_down).T[tiles_down][:, strips]
    states >>= (down // SECTOR_SIDE * SECTORS_A_SIDE).astype(np.uint32)[:, None]
    states >>= (across // SECTOR_SIDE).astype(np.uint32)
    return states & 1 != 0, states >> SCARRED_SHIFT & 1 != 0


def _count_sectors(
    board: Planes, sectors: SectorArrays, rows: range, columns: range, side: int
) -> list[NDArray[np.integer]]:
    """Count the clean sectors and the scarred ones in each bin of these cells."""
    if side < TILE_ROWS:
        step = min(side, SECTOR_SIDE)
        kinds = _states_at(board, sectors, rows[::step], columns[::step])
        return [_sum_squares(kind, side // step) for kind in kinds]
    states = sectors.states.reshape(board.strips, board.tiles_down).T[
        rows.start // TILE_ROWS : ceil_div(rows.stop, TILE_ROWS),
        columns.start // STRIP_COLUMNS : ceil_div(columns.stop, STRIP_COLUMNS),
    ]
    halves = states & _CLEAN_BITS, states >> SCARRED_SHIFT
    return [_sum_squares(np.bitwise_count(half), side // TILE_ROWS) for half in halves]


def _count_unfound_mines(board: Planes, rows: range, columns: range, side: int) -> Indices:
    """Count the mines that are neither flagged nor exploded, in each bin of these cells."""
    if side < STRIP_COLUMNS:
        counts = np.zeros((ceil_div(len(rows), side), ceil_div(len(columns), side)), np.int64)
        height = side * max(1, BAND_CELLS // (side * len(columns)))
        for top in range(0, len(rows), height):
            band = rows[top : top + height]
            unfound = board.read(board.mine, band, columns) > board.read(board.flag, band, columns)
            counts[top // side : (top + height) // side] = _sum_squares(unfound, side)
        return counts

    # Whole words are counted, a few strips at a time, since a bin may hold billions of cells.
    strips = range(columns.start // STRIP_COLUMNS, ceil_div(columns.stop, STRIP_COLUMNS))
    by_strip = np.empty((len(strips), ceil_div(len(rows), side)), np.int64)
    stack = max(1, BAND_CELLS // STRIP_COLUMNS // len(rows))
    for start in range(0, len(strips), stack):
        some = strips[start : start + stack]
        part = slice(some.start, some.stop), slice(rows.start, rows.stop)
        mines, flags = (plane.reshape(board.strips, -1)[part] for plane in (board.mine, board.flag))
        in_words = np.bitwise_count(mines & ~flags)
        by_strip[start : start + stack] = _sum_runs(in_words, side, axis=1)
    return _sum_runs(by_strip, side // STRIP_COLUMNS, axis=0).T


def _sum_runs(values: NDArray[np.generic], length: int, axis: int) -> Indices:
    starts = np.arange(0, values.shape[axis], length)
    return np.asarray(np.add.reduceat(values, starts, axis, dtype=np.int64))


def _sum_squares(values: NDArray[np.generic], side: int) -> Indices:
    if side == 1:
        return values.astype(np.int64)
    return _sum_runs(_sum_runs(values, side, axis=0), side, axis=1)
