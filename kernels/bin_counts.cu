// The tile_counts of square bins of cells, for the overview and the minimap: one thread a bin.
//
// A bin's side is a power of two, and bins start on multiples of it. A bin smaller than a tile
// lies within one strip, and is counted from the planes. A larger one adds up its tiles' tile_counts,
// which every move keeps up to date. So the cost follows the window, not the board.
#include "board.cuh"

// `window` picks each bin's first cell, and its steps are the side.
extern "C" __global__ void bin_counts(Board board, CellRange window, float4* fractions) {
  const i64 side = window.row_step;
  for (i64 i = thread_index(); i < window.rows * window.columns; i += thread_count()) {
    // Neighbouring threads go down the rows, as memory does.
    const i64 bin = i % window.rows * window.columns + i / window.rows;
    const Cell first = cell_in(window, bin);
    const Cell end = {min(first.row + side, board.rows), min(first.column + side, board.columns)};
    u64 safe = 0, exploded = 0, flags = 0;
    const auto add = [&](CellCounts part) {
      safe += part.safe, exploded += part.exploded, flags += part.flags;
    };

    if (side < STRIP_COLUMNS) {
      const u64 cells = ((1ull << side) - 1) * bit_of(first);
      for (i64 row = first.row; row < end.row; row++)
        add(count_cells(board, word_of(board, {row, first.column}), cells));
    } else {
      for (i64 strip = strip_of(first); strip * STRIP_COLUMNS < end.column; strip++)
        for (i64 down = first.row / TILE_ROWS; down * TILE_ROWS < end.row; down++)
          add(board.tile_counts[strip * board.tiles_down + down]);
    }
    const u64 cells = (end.row - first.row) * (end.column - first.column);
    fractions[bin] = make_float4(float(safe) / cells, float(exploded) / cells, float(flags) / cells,
                              float(cells - safe - exploded - flags) / cells);
  }
}
