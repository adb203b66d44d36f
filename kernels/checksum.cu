// Hashes a plane and counts its set cells, for checking a benchmark's results.
//
// The hash is a sum with one term for each word, so threads may add theirs in any order.
#include "board.cuh"
#include "splitmix.cuh"

// Adds the hash to totals[0], and the count to totals[1].
extern "C" __global__ void checksum(Board board, const u64* __restrict__ plane, u64* totals) {
  u64 sum = 0;
  u64 cells = 0;
  for (i64 word = thread_index(); word < board.strips * board.rows; word += thread_count()) {
    sum += random_word(plane[word], word);
    cells += __popcll(plane[word]);
  }
  add_to_total(totals, sum);
  add_to_total(totals + 1, cells);
}
