// Laying mines: an exact count, every layout equally likely, whatever the order of the threads.
//
// `scatter` picks each cell independently, with a probability that is a little too low. Rounds of
// `place_remaining` then draw the cells that are still missing. The picked cells are the mines or,
// with `invert`, the safe cells.
//
// docs/seeds.md defines the layout of a seed, which must never change.
#include "picks.cuh"

// Picks each cell with probability density / 4096, 64 cells at a time, and counts the picks.
extern "C" __global__ void scatter(Board board, SafeZone safe_zone, bool invert, u64 key,
                                   u32 density, i64 first_word, i64 end_word, u64* picked) {
  u64 count = 0;
  for (i64 word = first_word + thread_index(); word < end_word; word += thread_count()) {
    const u64 picks = random_picks(key, density, word);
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
