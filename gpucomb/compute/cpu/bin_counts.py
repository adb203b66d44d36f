"""Counting the cells of each kind in square bins, for the overview and the minimap."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.board import Planes
from gpucomb.compute.cpu.glyph_grid import Floats
from gpucomb.compute.tiling import STRIP_COLUMNS, TILE_ROWS, ceil_div

_STACK_WORDS = 1 << 15  # bounds the temporaries, which may take a byte for each cell


def bin_counts(board: Planes, rows: range, columns: range) -> Floats:
    """Return the fractions of each bin's cells that are open, exploded, flagged, and other."""
    side = rows.step
    counts = np.zeros((4, len(columns), len(rows)), np.int64)  # columns first, as memory runs
    if side < STRIP_COLUMNS:
        _count_from_planes(board, rows, columns, counts[:3])
    else:
        _count_from_tiles(board, rows, columns, counts[:3])
    heights = np.minimum(side, board.rows - np.arange(rows.start, rows.stop, side))
    widths = np.minimum(side, board.columns - np.arange(columns.start, columns.stop, side))
    cells = np.outer(widths, heights)
    counts[3] = cells - counts[:3].sum(axis=0)
    return np.ascontiguousarray((counts.astype(np.float32) / cells.astype(np.float32)).T)


def _count_from_tiles(board: Planes, rows: range, columns: range, out: NDArray[np.int64]) -> None:
    """Count bins of a tile or more into `out`, which is (kind, bin across, bin down)."""
    per_bin = rows.step // TILE_ROWS
    tile_counts = board.tile_counts.view(np.uint32).reshape(board.strips, board.tiles_down, 3)
    tile_counts = tile_counts[columns.start // STRIP_COLUMNS :, rows.start // TILE_ROWS :]
    tile_counts = tile_counts[: len(columns) * per_bin, : len(rows) * per_bin]
    summed_across = _sum_runs(tile_counts, per_bin)
    out[...] = _sum_runs(summed_across.swapaxes(0, 1), per_bin).T


def _count_from_planes(board: Planes, rows: range, columns: range, out: NDArray[np.int64]) -> None:
    """Count bins smaller than a tile into `out`, which is (kind, bin across, bin down)."""
    side = rows.step
    bins_per_strip = STRIP_COLUMNS // side
    down = np.arange(rows.start, min(rows[-1] + side, board.rows))
    first = columns.start // STRIP_COLUMNS
    last = columns[-1] // STRIP_COLUMNS
    stack = max(1, _STACK_WORDS // down.size)
    for strip in range(first, last + 1, stack):
        words = np.arange(strip, min(strip + stack, last + 1))[:, None] * board.rows + down
        if not board.flag[words].any():  # nothing is open or flagged, as on most of a huge board
            continue
        for kind, cells in enumerate(board.cells_by_kind(words)):
            if cells.any():
                by_row = _count_fields(cells, side).swapaxes(0, 1)
                counts = _sum_runs(by_row, side).reshape(len(rows), -1).T
                # The first and the last strip may hold bins that were not asked for.
                start = strip * bins_per_strip - columns.start // side
                counts = counts[max(0, -start) : len(columns) - start]
                out[kind, max(0, start) :][: len(counts)] = counts


def _count_fields(words: NDArray[np.uint64], side: int) -> NDArray[np.uint8]:
    """Count the set bits in each run of `side` bits, along a new last axis."""
    if side >= 8:
        return np.asarray(np.bitwise_count(words[..., None].view(f"<u{side // 8}")))
    bits = np.unpackbits(words[..., None].view(np.uint8), axis=-1, bitorder="little")
    return bits if side == 1 else np.bitwise_count(bits.view(f"u{side}"))


def _sum_runs(values: NDArray[np.integer], run: int) -> NDArray[np.int64]:
    """Add up `run` entries at a time, along the first axis. The last run may be short."""
    whole = len(values) // run
    sums = np.empty((ceil_div(len(values), run), *values.shape[1:]), np.int64)
    values[: whole * run].reshape(whole, run, *values.shape[1:]).sum(axis=1, out=sums[:whole])
    if whole < len(sums):
        sums[whole] = values[whole * run :].sum(axis=0)
    return sums
