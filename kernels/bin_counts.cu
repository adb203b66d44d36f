// Counts the cells of each kind in square bins, for the overview and the minimap: one thread a bin.
//
// A bin's side is a power of two, and bins start on multiples of it. A bin smaller than a tile
// lies within one strip, and is counted from the planes. A larger one adds up its tiles' counts,
// which every move keeps up to date, so it reads one entry for every 4,096 cells.
#include "board.cuh"

// Writes the fractions of each bin's cells that are open and safe, exploded, flagged, and none of
// those. `bins` picks each bin's first cell, and both its steps are the side of a bin.
extern "C" __global__ void bin_counts(Board board, CellRange bins, float4* fractions) {
  const i64 side = bins.row_step;
  for (i64 i = thread_index(); i < bins.rows * bins.columns; i += thread_count()) {
    // Neighbouring threads go down the rows, as memory does.
    const i64 bin = i % bins.rows * bins.columns + i / bins.rows;
    const Cell first = cell_in(bins, bin);
    const Cell end = {min(first.row + side, board.rows), min(first.column + side, board.columns)};
    u64 safe = 0;
    u64 exploded = 0;
    u64 flags = 0;
    const auto add = [&](CellCounts part) {
      safe += part.safe;
      exploded += part.exploded;
      flags += part.flags;
    };

    if (side < STRIP_COLUMNS) {
      const u64 columns = ((1ull << side) - 1) * bit_of(first);
      for (i64 row = first.row; row < end.row; row++)
        add(count_cells(board, word_of(board, {row, first.column}), columns));
    } else {
      for (i64 strip = strip_of(first); strip * STRIP_COLUMNS < end.column; strip++)
        for (i64 down = first.row / TILE_ROWS; down * TILE_ROWS < end.row; down++)
          add(board.tile_counts[strip * board.tiles_down + down]);
    }
    const u64 cells = (end.row - first.row) * (end.column - first.column);
    const u64 others = cells - safe - exploded - flags;
    fractions[bin] = make_float4(float(safe) / cells, float(exploded) / cells,
                                 float(flags) / cells, float(others) / cells);
  }
}
