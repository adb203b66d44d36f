// How the solver divides a board, and where it keeps what it knows.
//
// A solver tile is 60 x 60 cells with a halo of 2 on every side, which makes it 64 x 64. So the
// first starts at (-2, -2), and each overlaps the next by 4. Any two clues that share a cell then
// lie in one solver tile, with all their neighbours. Solver tiles are queued in a Worklist of their
// own, `solver_work`, by the number across * solver_tiles_down + down.
//
// What the solver has proved is in `pending`, mines and safe cells alike, until it is committed.
#pragma once
#include "worklist.cuh"

constexpr int SOLVER_TILE_STRIDE = 60;
constexpr int SOLVER_TILE_HALO = 2;

// Returns how many solver tiles cover a side of this many cells.
__device__ inline i64 solver_tiles_along(i64 cells) {
  return (cells + SOLVER_TILE_STRIDE - 1) / SOLVER_TILE_STRIDE;
}

// Queues a solver tile, if the board has one at that position.
__device__ inline void enqueue_solver_tile(const Board& board, const Worklist& solver_work,
                                           i64 down, i64 across, u32 round) {
  const i64 tiles_down = solver_tiles_along(board.rows);
  if (u64(down) < u64(tiles_down) && u64(across) < u64(solver_tiles_along(board.columns)))
    enqueue(solver_work, across * tiles_down + down, round);
}

// Queues every solver tile that holds a cell of the rectangle from `first` to `last`, inclusive.
__device__ inline void enqueue_solver_tiles(const Board& board, const Worklist& solver_work,
                                            Cell first, Cell last, u32 round) {
  const auto from = [](i64 at) { return max(at - SOLVER_TILE_HALO, 0ll) / SOLVER_TILE_STRIDE; };
  const auto to = [](i64 at) { return (at + SOLVER_TILE_HALO) / SOLVER_TILE_STRIDE; };
  for (i64 across = from(first.column); across <= to(last.column); across++)
    for (i64 down = from(first.row); down <= to(last.row); down++)
      enqueue_solver_tile(board, solver_work, down, across, round);
}

// Returns the cells of a word that are open or proved. A player's flag may be wrong, so flags count
// as proved only with `trust_flags`, which says that the solver has set them all.
__device__ inline u64 known_cells(const Board& board, i64 word, bool trust_flags) {
  const u64 committed = board.flag[word] & (trust_flags ? ~0ull : board.unsure[word]);
  return committed | load_volatile(board.pending + word);
}
