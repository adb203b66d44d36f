// The start of a chord: where an open number is matched by the flags and exploded mines around
// it, its other neighbours become pending. One thread does it all.
#include "counts.cuh"
#include "worklist.cuh"

extern "C" __global__ void chord(Board board, Worklist work, Cell cell) {
  if (thread_index() != 0) return;
  const bool open = is_set(board, board.flag, cell) && is_set(board, board.unsure, cell);
  if (!open || is_set(board, board.mine, cell)) return;

  int accounted = 0;
  for_neighbours(board, cell, [&](Cell near) {
    // With the flag bit set, a cell is flagged or open; an open one counts if it is a mine.
    accounted += is_set(board, board.flag, near) &&
                 (!is_set(board, board.unsure, near) || is_set(board, board.mine, near));
  });
  if (accounted == count_mines(board, cell))
    for_neighbours(board, cell, [&](Cell near) { start_at(board, work, near); });
}
