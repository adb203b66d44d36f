// The solver's squares of work, and what it knows.
//
// A pane is 64 x 64 cells, and one starts every 60 rows and columns, from (-2, -2). They overlap so
// that any two clues that share a cell lie in one pane with all their neighbours. SolverState are queued
// in a Worklist of their own: pane = across * solver_tiles_down + down.
//
// What the solver has proved is in `pending`, mines and safe cells alike, until it is concluded.
#pragma once
#include "worklist.cuh"

constexpr int SOLVER_TILE_STRIDE = 60;
constexpr int SOLVER_TILE_HALO = 2;

__device__ inline i64 panes_along(i64 cells) { return (cells + SOLVER_TILE_STRIDE - 1) / SOLVER_TILE_STRIDE; }

__device__ inline void wake_pane(const Board& board, const Worklist& panes, i64 down, i64 across,
                                 u32 round) {
  const i64 solver_tiles_down = panes_along(board.rows);
  if (u64(down) < u64(solver_tiles_down) && u64(across) < u64(panes_along(board.columns)))
    enqueue(panes, across * solver_tiles_down + down, round);
}

// Queues every pane that holds a cell of this rectangle, corners included.
__device__ inline void wake_panes(const Board& board, const Worklist& panes, Cell first, Cell last,
                                  u32 round) {
  const auto from = [](i64 at) { return max(at - SOLVER_TILE_HALO, 0ll) / SOLVER_TILE_STRIDE; };
  const auto to = [](i64 at) { return (at + SOLVER_TILE_HALO) / SOLVER_TILE_STRIDE; };
  for (i64 across = from(first.column); across <= to(last.column); across++)
    for (i64 down = from(first.row); down <= to(last.row); down++)
      wake_pane(board, panes, down, across, round);
}

// The cells of a word that are open, or proved. A flag is proof only once the solver has cleared
// the player's marks, which `own_flags` tells.
__device__ inline u64 decided(const Board& board, i64 word, bool own_flags) {
  return (board.flag[word] & (own_flags ? ~0ull : board.unsure[word])) | load_volatile(board.pending + word);
}
