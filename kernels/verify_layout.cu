// A seed's layout once more, from docs/seeds.md, into the pending plane. See verify.cuh.
#include "placement.cuh"
#include "splitmix.cuh"

__device__ inline bool is_in_safe_zone(const SafeZone& safe_zone, i64 row, i64 column) {
  const i64 down = row - safe_zone.top;
  const i64 across = column - safe_zone.left;
  if (down < 0 || down > 2 || across < 0 || across > 2) return false;
  return safe_zone.cells >> (3 * down + across) & 1;
}

// `scatter` works up from the density's lowest digit. This compares from the highest down: a cell
// is decided by the first digit at which its random bit is equal to the density's.
extern "C" __global__ void reference_scatter(Board board, SafeZone safe_zone, bool invert, u64 key,
                                             u32 density, u64* picked) {
  u64 count = 0;
  for (i64 word = thread_index(); word < board.strips * board.rows; word += thread_count()) {
    u64 picks = 0;
    u64 undecided = ~0ull;
    for (int digit = DENSITY_DIGITS - 1; digit >= 0; digit--) {
      const u64 noise = random_word(key, word * DENSITY_DIGITS + digit);
      if (density >> digit & 1) {
        picks |= undecided & noise;
        undecided &= ~noise;
      } else {
        undecided &= noise;
      }
    }

    const i64 row = word % board.rows;
    const i64 left = word / board.rows * STRIP_COLUMNS;
    const bool is_near_safe_zone = safe_zone.top <= row && row < safe_zone.top + 3;
    u64 cells = ~0ull;
    if (is_near_safe_zone || left + STRIP_COLUMNS > board.columns) {
      for (int bit = 0; bit < STRIP_COLUMNS; bit++) {
        if (left + bit >= board.columns || is_in_safe_zone(safe_zone, row, left + bit))
          cells &= ~(1ull << bit);
      }
    }
    board.pending[word] = cells & (invert ? ~picks : picks);
    count += __popcll(cells & picks);
  }
  add_to_total(picked, count);
}

extern "C" __global__ void reference_top_up(Board board, SafeZone safe_zone, bool invert, u64 key,
                                            i64 draws, u64* picked) {
  u64 count = 0;
  for (i64 draw = thread_index(); draw < draws; draw += thread_count()) {
    const u64 cell = random_word(key, draw) % (board.rows * board.columns);
    const i64 row = cell / board.columns;
    const i64 column = cell % board.columns;
    if (is_in_safe_zone(safe_zone, row, column)) continue;
    u64* word = board.pending + column / STRIP_COLUMNS * board.rows + row;
    const u64 bit = 1ull << column % STRIP_COLUMNS;
    const bool was_mine = (invert ? atomicAnd(word, ~bit) : atomicOr(word, bit)) & bit;
    if (was_mine == invert) count++;
  }
  add_to_total(picked, count);
}
