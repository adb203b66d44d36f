// Picking the cells of one word for mines. See placement.cu.
#pragma once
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

// Returns 64 bits for one word of a plane, each set with probability density / 4096.
//
// OR with a random word takes a probability p to (1 + p) / 2, and AND takes it to p / 2. So each
// shifts a 1 or a 0 into p's binary fraction, and the density's digits go in from the lowest up.
__device__ inline u64 random_picks(u64 key, u32 density, u64 word) {
  u64 picks = 0;
#pragma unroll
  for (int digit = 0; digit < DENSITY_DIGITS; digit++) {
    const u64 noise = random_word(key, word * DENSITY_DIGITS + digit);
    picks = (density >> digit) & 1 ? picks | noise : picks & noise;
  }
  return picks;
}
