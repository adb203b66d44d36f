// Counts the cells of each kind in square bins, for the overview and the minimap.
//
// A bin's side is a power of two, and bins start on multiples of it. A bin smaller than a tile
// lies within one strip, and is counted from the planes. A larger one adds up its tiles' counts,
// which every move keeps up to date, so it reads one entry for every 4,096 cells.
//
// In every kernel here, `bins` picks each bin's first cell, and both its steps are a bin's side.
#include "board.cuh"

// A bin of many tiles is shared out among warps, this many tiles to each.
constexpr int TILES_A_WARP = 1024;

struct BinCounts {
  u64 safe;
  u64 exploded;
  u64 flags;
};

__device__ inline void add(BinCounts& total, CellCounts part) {
  total.safe += part.safe;
  total.exploded += part.exploded;
  total.flags += part.flags;
}

// Returns the cell just beyond a bin's last row and column.
__device__ inline Cell end_of_bin(const Board& board, Cell first, i64 side) {
  return {min(first.row + side, board.rows), min(first.column + side, board.columns)};
}

// Returns the fractions of a bin's cells that are open and safe, exploded, flagged, and other.
__device__ inline float4 fractions_of(BinCounts counts, Cell first, Cell end) {
  const u64 cells = (end.row - first.row) * (end.column - first.column);
  const u64 others = cells - counts.safe - counts.exploded - counts.flags;
  return make_float4(float(counts.safe) / cells, float(counts.exploded) / cells,
                     float(counts.flags) / cells, float(others) / cells);
}

// Writes each bin's fractions, with one thread a bin. That suits bins of up to a few dozen tiles.
extern "C" __global__ void bin_counts(Board board, CellRange bins, float4* fractions) {
  const i64 side = bins.row_step;
  for (i64 i = thread_index(); i < bins.rows * bins.columns; i += thread_count()) {
    // Neighbouring threads go down the rows, as memory does.
    const i64 bin = i % bins.rows * bins.columns + i / bins.rows;
    const Cell first = cell_in(bins, bin);
    const Cell end = end_of_bin(board, first, side);
    BinCounts counts = {};
    if (side < STRIP_COLUMNS) {
      const u64 columns = ((1ull << side) - 1) * bit_of(first);
      for (i64 row = first.row; row < end.row; row++)
        add(counts, count_cells(board, word_of(board, {row, first.column}), columns));
    } else {
      for (i64 strip = strip_of(first); strip * STRIP_COLUMNS < end.column; strip++)
        for (i64 down = first.row / TILE_ROWS; down * TILE_ROWS < end.row; down++)
          add(counts, board.tile_counts[strip * board.tiles_down + down]);
    }
    fractions[bin] = fractions_of(counts, first, end);
  }
}

// Adds up larger bins, with `warps_a_bin` warps for each, into three sums a bin that start at 0.
extern "C" __global__ void sum_large_bins(Board board, CellRange bins, i64 warps_a_bin, u64* sums) {
  for (i64 i = warp_index(); i < bins.rows * bins.columns * warps_a_bin; i += warp_count()) {
    const i64 bin = i / warps_a_bin;
    const Cell first = cell_in(bins, bin);
    const Cell end = end_of_bin(board, first, bins.row_step);
    const i64 height = (end.row - first.row + TILE_ROWS - 1) / TILE_ROWS;
    const i64 width = (end.column - first.column + STRIP_COLUMNS - 1) / STRIP_COLUMNS;
    const i64 first_tile = strip_of(first) * board.tiles_down + first.row / TILE_ROWS;
    const i64 start = i % warps_a_bin * TILES_A_WARP;
    BinCounts counts = {};
    for (i64 at = start + lane(); at < min(start + TILES_A_WARP, height * width); at += WARP)
      add(counts, board.tile_counts[first_tile + at / height * board.tiles_down + at % height]);
    add_to_total(sums + 3 * bin, counts.safe);
    add_to_total(sums + 3 * bin + 1, counts.exploded);
    add_to_total(sums + 3 * bin + 2, counts.flags);
  }
}

// Turns those sums into each bin's fractions.
extern "C" __global__ void large_bin_fractions(Board board, CellRange bins, const u64* sums,
                                               float4* fractions) {
  for (i64 bin = thread_index(); bin < bins.rows * bins.columns; bin += thread_count()) {
    const Cell first = cell_in(bins, bin);
    const BinCounts counts = {sums[3 * bin], sums[3 * bin + 1], sums[3 * bin + 2]};
    fractions[bin] = fractions_of(counts, first, end_of_bin(board, first, bins.row_step));
  }
}
