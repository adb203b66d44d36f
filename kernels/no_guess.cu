// Removing mines where deduction has stalled, to make boards that need no guess.
// gpucomb/mines/no_guess.py has the loop. No cell is open yet, so `pending` is all that is known.
#include "counts.cuh"
#include "solver_tiles.cuh"
#include "splitmix.cuh"

// A patch is 8 x 8 cells, so that it fits one word, with bit 8 * row + column.
constexpr int PATCH_SIDE = 8;

// Counts the safe cells that are not proved.
extern "C" __global__ void unproved(Board board, u64* total) {
  u64 count = 0;
  for (i64 word = thread_index(); word < board.strips * board.rows; word += thread_count()) {
    const u64 proved_or_mine = board.pending[word] | board.mine[word];
    count += __popcll(~proved_or_mine & real_columns(board, word / board.rows));
  }
  add_to_total(total, count);
}

// Returns a word's unproved mines that touch a proved cell. With `walls`, it returns the proved
// mines that touch an unproved cell instead: those can shut an area off from every clue.
__device__ inline u64 blocking_mines(const Board& board, i64 strip, i64 row, bool walls) {
  // The cells that such a mine must touch, and must not be one of.
  const auto other_side = [&](i64 at_strip, i64 at_row) {
    if (!has_word(board, at_strip, at_row)) return 0ull;
    const u64 pending = board.pending[at_strip * board.rows + at_row];
    return walls ? ~pending & real_columns(board, at_strip) : pending;
  };
  const auto rows_in = [&](i64 at_strip) {
    return ThreeRows{other_side(at_strip, row - 1), other_side(at_strip, row),
                     other_side(at_strip, row + 1)};
  };
  const u64 near = dilate(board, rows_in(strip)) | sideways(board, rows_in(strip - 1)) >> 63 |
                   sideways(board, rows_in(strip + 1)) << 63;
  return board.mine[strip * board.rows + row] & near & ~other_side(strip, row);
}

// Returns the index of a set bit: the first at or after a random one, wrapping around.
__device__ inline int choose_bit(u64 bits, u64 random) {
  const u64 later = bits & (~0ull << (random % 64));
  return __ffsll(later != 0 ? later : bits) - 1;
}

// Removes one blocking mine, chosen at random, from every patch that has any, and queues the solver
// tiles around it. A thread takes eight words, and so eight patches. No other reads their mines.
extern "C" __global__ void remove_blocking_mines(Board board, Worklist solver_work, bool walls,
                                                 u64 key, u32 round, u64* removed) {
  const i64 patches_down = (board.rows + PATCH_SIDE - 1) / PATCH_SIDE;
  u64 count = 0;
  for (i64 i = thread_index(); i < board.strips * patches_down; i += thread_count()) {
    const i64 strip = i / patches_down;
    const i64 top = i % patches_down * PATCH_SIDE;
    u64 rows[PATCH_SIDE];
#pragma unroll
    for (int row = 0; row < PATCH_SIDE; row++)
      rows[row] = top + row < board.rows ? blocking_mines(board, strip, top + row, walls) : 0;

    for (int patch = 0; patch < PATCH_SIDE; patch++) {
      u64 mines = 0;
#pragma unroll
      for (int row = 0; row < PATCH_SIDE; row++)
        mines |= ((rows[row] >> (PATCH_SIDE * patch)) & 0xff) << (PATCH_SIDE * row);
      if (mines == 0) continue;
      const int bit = choose_bit(mines, random_word(key, i * PATCH_SIDE + patch));
      const i64 left = strip * STRIP_COLUMNS + PATCH_SIDE * patch;
      const Cell cell = {top + bit / PATCH_SIDE, left + bit % PATCH_SIDE};
      board.mine[word_of(board, cell)] ^= bit_of(cell);
      enqueue_solver_tiles(board, solver_work, cell, cell, round);
      count++;
    }
  }
  add_to_total(removed, count);
}
