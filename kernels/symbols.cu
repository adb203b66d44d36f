// What each cell of a range shows: one thread and one byte a cell.
#include "counts.cuh"

// How the game has ended. See Ending in gpucomb/compute/types.py.
enum Ending : u8 { UNDECIDED, WON, LOST };

// The glyph of a hidden cell that touches an open one, shown while the solver plays.
constexpr u8 FRONTIER = WRONG_FLAG + 1;

__device__ inline bool touches_open_cell(const Board& board, Cell cell) {
  bool found = false;
  for_neighbours(board, cell, [&](Cell near) {
    found |= is_set(board, board.flag, near) && is_set(board, board.unsure, near);
  });
  return found;
}

__device__ inline u8 symbol_at(const Board& board, Cell cell, u8 ending, bool show_frontier) {
  const bool mine = is_set(board, board.mine, cell);
  const bool flag = is_set(board, board.flag, cell);
  const bool unsure = is_set(board, board.unsure, cell);
  if (flag && unsure) return mine ? u8(EXPLODED) : u8(count_mines(board, cell));
  if (ending == WON) return FLAG;  // only mines are still closed
  if (ending == LOST && mine != flag) return mine ? MINE : WRONG_FLAG;
  if (flag || unsure) return flag ? FLAG : UNSURE;
  const bool on_frontier = show_frontier && touches_open_cell(board, cell);
  return on_frontier ? FRONTIER : u8(HIDDEN);
}

// Writes each cell's Symbol, its number, or FRONTIER.
extern "C" __global__ void symbols(Board board, CellRange range, u8 ending, bool show_frontier,
                                   u8* shown) {
  for (i64 i = thread_index(); i < range.rows * range.columns; i += thread_count())
    shown[i] = symbol_at(board, cell_in(range, i), ending, show_frontier);
}
