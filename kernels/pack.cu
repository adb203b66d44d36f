// Converting between the mine plane and a mask of one boolean a cell.
#include "board.cuh"

// Stores a mask whose left edge is a strip's, and counts its mines. A warp makes each word with two
// ballots, so that its reads of the mask are coalesced.
extern "C" __global__ void pack(Board board, CellRange range, const bool* mask, u64* mines) {
  const i64 strips = (range.columns + STRIP_COLUMNS - 1) / STRIP_COLUMNS;
  u64 count = 0;
  for (i64 i = warp_index(); i < range.rows * strips; i += warp_count()) {
    const i64 row = i / strips;
    const i64 left = i % strips * STRIP_COLUMNS;
    u64 word = 0;
    for (int half = 0; half < STRIP_COLUMNS; half += WARP) {
      const i64 column = left + half + lane();
      const bool mine = column < range.columns && mask[row * range.columns + column];
      word |= u64(__ballot_sync(ALL_LANES, mine)) << half;
    }
    if (lane() == 0) {
      board.mine[word_of(board, {range.top + row, range.left + left})] = word;
      count += __popcll(word);
    }
  }
  add_to_total(mines, count);
}

// Writes whether each cell of a range is a mine.
extern "C" __global__ void unpack(Board board, CellRange range, bool* mask) {
  for (i64 i = thread_index(); i < range.rows * range.columns; i += thread_count())
    mask[i] = is_set(board, board.mine, cell_in(range, i));
}
