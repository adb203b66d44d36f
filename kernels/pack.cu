// Between the mine plane and a mask of one boolean a cell.
#include "board.cuh"

// Stores a mask whose left edge is a strip's. A warp makes each word by two votes, which keeps
// its reads of the mask side by side.
extern "C" __global__ void pack(Board board, CellRange window, const bool* mask, u64* mines) {
  const i64 strips = (window.columns + STRIP_COLUMNS - 1) / STRIP_COLUMNS;
  u64 count = 0;
  for (i64 i = thread_index() / WARP; i < window.rows * strips; i += thread_count() / WARP) {
    const i64 row = i / strips, left = i % strips * STRIP_COLUMNS;
    u64 word = 0;
    for (int half = 0; half < STRIP_COLUMNS; half += WARP) {
      const i64 column = left + half + lane();
      const bool mine = column < window.columns && mask[row * window.columns + column];
      word |= u64(__ballot_sync(ALL_LANES, mine)) << half;
    }
    if (lane() == 0) {
      board.mine[word_of(board, {window.top + row, window.left + left})] = word;
      count += __popcll(word);
    }
  }
  add_to_total(mines, count);
}

extern "C" __global__ void unpack(Board board, CellRange window, bool* mask) {
  for (i64 i = thread_index(); i < window.rows * window.columns; i += thread_count())
    mask[i] = is_set(board, board.mine, cell_in(window, i));
}
