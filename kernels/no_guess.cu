// Easing a layout where deduction has stalled, for boards that need no guess. Nothing is open yet,
// so `pending` is all that is known.
#include "counts.cuh"
#include "solver_tiles.cuh"
#include "splitmix.cuh"

constexpr int PATCH_SIDE = 8;

// Counts the safe cells that are not proved.
extern "C" __global__ void unproved(Board board, u64* total) {
  u64 count = 0;
  for (i64 word = thread_index(); word < board.strips * board.rows; word += thread_count())
    count += __popcll(~(board.pending[word] | board.mine[word]) & real_columns(board, word / board.rows));
  add_to_total(total, count);
}

// The mines of a word that are unproved and touch a proved cell or, for `walls`, the reverse.
__device__ inline u64 in_the_way(const Board& board, i64 strip, i64 row, bool walls) {
  const auto other_side = [&](i64 at, i64 down) {
    if (!has_word(board, at, down)) return 0ull;
    const u64 pending = board.pending[at * board.rows + down];
    return walls ? ~pending & real_columns(board, at) : pending;
  };
  const auto stack = [&](i64 at) {
    return ThreeRows{other_side(at, row - 1), other_side(at, row), other_side(at, row + 1)};
  };
  const u64 near = dilate(board, stack(strip)) | sideways(board, stack(strip - 1)) >> 63 |
                   sideways(board, stack(strip + 1)) << 63;
  return board.mine[strip * board.rows + row] & near & ~other_side(strip, row);
}

// Removes one such mine, chosen by chance, from every block of 8 x 8 cells that has any. A thread
// takes the eight blocks of eight words, which no other thread reads.
extern "C" __global__ void remove_blocking_mines(Board board, Worklist panes, bool walls, u64 key, u32 round,
                                  u64* removed) {
  const i64 bands = (board.rows + PATCH_SIDE - 1) / PATCH_SIDE;
  u64 count = 0;
  for (i64 i = thread_index(); i < board.strips * bands; i += thread_count()) {
    const i64 strip = i / bands, top = i % bands * PATCH_SIDE;
    u64 rows[PATCH_SIDE];
#pragma unroll
    for (int row = 0; row < PATCH_SIDE; row++)
      rows[row] = top + row < board.rows ? in_the_way(board, strip, top + row, walls) : 0;

    for (int block = 0; block < PATCH_SIDE; block++) {
      u64 mines = 0;  // with bit 8 * row + column
#pragma unroll
      for (int row = 0; row < PATCH_SIDE; row++) mines |= (rows[row] >> 8 * block & 0xff) << 8 * row;
      if (mines == 0) continue;
      const u64 later = mines & ~0ull << random_word(key, i * PATCH_SIDE + block) % 64;
      const int bit = __ffsll(later != 0 ? later : mines) - 1;
      const Cell cell = {top + bit / 8, strip * STRIP_COLUMNS + 8 * block + bit % 8};
      board.mine[word_of(board, cell)] ^= bit_of(cell);
      wake_panes(board, panes, cell, cell, round);
      count++;
    }
  }
  add_to_total(removed, count);
}
