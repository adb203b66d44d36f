// Straight runs of a flood along an empty row or column. Without them, a flood on a long, thin
// board would take a round for every tile.
#pragma once
#include "counts.cuh"
#include "worklist.cuh"

constexpr int LONGEST_RUN = 1 << 16;  // in words; it keeps a launch short, and the next one goes on

// The same cells in word after word, across or down the board. It starts next to filled cells.
struct StraightRun {
  i64 strip;
  i64 row;
  int strip_step;
  int row_step;
  u64 cells;
};

// Makes a run's cells pending for as long as all are zeros that may open. Each lane takes a word.
__device__ inline void follow_run(const Board& board, const Worklist& work, StraightRun run,
                                  u32 round) {
  for (int step = lane(); step < LONGEST_RUN && run.cells != 0; step += WARP) {
    const i64 strip = run.strip + step * run.strip_step;
    const i64 row = run.row + step * run.row_step;
    const u64 passable = zeros(board, strip, row) & openable(board, strip, row);
    // Where the cells are pending already, another part of the flood has been.
    const bool clear = (passable & run.cells) == run.cells &&
                       (load_volatile(board.pending + strip * board.rows + row) & run.cells) == 0;
    const u32 blocked_lanes = __ballot_sync(ALL_LANES, !clear);
    const bool is_reached = (blocked_lanes << (WARP - 1 - lane())) == 0;
    if (is_reached && add_pending(board, strip, row, run.cells))
      enqueue_word(board, work, strip, row, round);
    if (blocked_lanes != 0) return;
  }
}
