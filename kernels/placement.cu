// Laying mines: an exact count, every layout equally likely, whatever the order of the threads.
//
// `scatter` picks each cell independently, with a probability that is a little too low. Rounds of
// `place_remaining` then draw the cells that are still missing. The picked cells are the mines or,
// with `invert`, the safe cells.
//
// docs/seeds.md defines the layout of a seed, which must never change.
#include "placement.cuh"
#include "splitmix.cuh"

// Returns the cells of a word where a mine may lie.
__device__ inline u64 allowed(const Board& board, const SafeZone& safe_zone, i64 strip, i64 row) {
  const i64 down = row - safe_zone.top;
  const i64 across = safe_zone.left - strip * STRIP_COLUMNS;
  u64 kept = 0;
  if (0 <= down && down < 3 && -3 < across && across < STRIP_COLUMNS) {
    kept = (safe_zone.cells >> (3 * down)) & 7;
    kept = across < 0 ? kept >> -across : kept << across;
  }
  return real_columns(board, strip) & ~kept;
}

// Picks each cell with probability density / 4096, 64 cells at a time, and counts the picks.
//
// OR with a random word takes a probability p to (1 + p) / 2, and AND takes it to p / 2. So each
// shifts a 1 or a 0 into p's binary fraction, and the density's digits go in from the lowest up.
extern "C" __global__ void scatter(Board board, SafeZone safe_zone, bool invert, u64 key,
                                   u32 density, i64 first_word, i64 end_word, u64* picked) {
  u64 count = 0;
  for (i64 word = first_word + thread_index(); word < end_word; word += thread_count()) {
    u64 picks = 0;
#pragma unroll
    for (int digit = 0; digit < DENSITY_DIGITS; digit++) {
      const u64 noise = random_word(key, u64(word) * DENSITY_DIGITS + digit);
      picks = (density >> digit) & 1 ? picks | noise : picks & noise;
    }
    const u64 cells = allowed(board, safe_zone, word / board.rows, word % board.rows);
    board.mine[word] = (invert ? ~picks : picks) & cells;
    count += __popcll(picks & cells);
  }
  add_to_total(picked, count);
}

// Draws cells, and counts those not picked before. A cell drawn twice counts once, so drawing as
// many as are missing cannot overshoot.
extern "C" __global__ void place_remaining(Board board, SafeZone safe_zone, bool invert, u64 key,
                                           i64 draws, u64* picked) {
  u64 count = 0;
  for (i64 draw = thread_index(); draw < draws; draw += thread_count()) {
    const i64 index = random_word(key, draw) % u64(board.rows * board.columns);
    const Cell cell = {index / board.columns, index % board.columns};
    const u64 bit = bit_of(cell) & allowed(board, safe_zone, strip_of(cell), cell.row);
    u64* word = board.mine + word_of(board, cell);
    const u64 unpicked_before = invert ? atomicAnd(word, ~bit) : ~atomicOr(word, bit);
    if ((bit & unpicked_before) != 0) count++;
  }
  add_to_total(picked, count);
}
