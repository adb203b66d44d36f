// What the cells in a window show: one thread and one byte a cell.
#include "counts.cuh"

enum Ending : u8 { UNDECIDED, WON, LOST };

constexpr u8 FRONTIER = WRONG_FLAG + 1;  // while solving, a hidden cell that touches an open one

__device__ inline u8 symbol_at(const Board& board, Cell cell, u8 ending, bool show_frontier) {
  const bool mine = is_set(board, board.mine, cell);
  const bool flag = is_set(board, board.flag, cell);
  const bool unsure = is_set(board, board.unsure, cell);
  if (flag && unsure) return mine ? u8(EXPLODED) : u8(count_mines(board, cell));
  if (ending == WON) return FLAG;  // only mines are still closed
  if (ending == LOST && mine != flag) return mine ? MINE : WRONG_FLAG;
  if (flag || unsure) return flag ? FLAG : UNSURE;
  bool front = false;
  if (show_frontier)
    for_neighbours(board, cell, [&](Cell near) {
      front |= is_set(board, board.flag, near) && is_set(board, board.unsure, near);
    });
  return front ? FRONTIER : u8(HIDDEN);
}

extern "C" __global__ void symbols(Board board, CellRange window, u8 ending, bool show_frontier,
                                   u8* shown) {
  for (i64 i = thread_index(); i < window.rows * window.columns; i += thread_count())
    shown[i] = symbol_at(board, cell_in(window, i), ending, show_frontier);
}
