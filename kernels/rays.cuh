// Straight runs of a flood down an empty row or column, which would else take a round a tile.
#pragma once
#include "counts.cuh"
#include "worklist.cuh"

constexpr int LONGEST_RAY = 1 << 16;  // words; this keeps a launch short, and the next goes on

// The same cells of word after word. It starts next to filled cells.
struct Ray {
  i64 strip;
  i64 row;
  int strip_step;
  int row_step;
  u64 cells;
};

// Makes the ray's cells pending for as long as all are zeros that may open. A lane takes a word.
__device__ inline void shoot(const Board& board, const Worklist& work, Ray ray, u32 round) {
  for (int step = lane(); step < LONGEST_RAY && ray.cells != 0; step += WARP) {
    const i64 strip = ray.strip + step * ray.strip_step, row = ray.row + step * ray.row_step;
    const u64 passable = zeros(board, strip, row) & openable(board, strip, row);
    // Where the cells are pending already, another part of the flood has been.
    const bool clear = (passable & ray.cells) == ray.cells &&
                       (load_volatile(board.pending + strip * board.rows + row) & ray.cells) == 0;
    const u32 blocked = __ballot_sync(ALL_LANES, !clear);
    const bool before_the_block = blocked << (WARP - 1 - lane()) == 0;
    if (before_the_block && add_pending(board, strip, row, ray.cells)) enqueue_word(board, work, strip, row, round);
    if (blocked != 0) return;
  }
}
