// Stages a chord. It looks at nine cells at most, so one thread does it all.
#include "counts.cuh"
#include "worklist.cuh"

// If an open number equals the flags and exploded mines around it, makes its hidden, unmarked
// neighbours pending, and queues their tiles for the flood.
extern "C" __global__ void chord(Board board, Worklist work, Cell cell) {
  if (thread_index() != 0) return;
  const bool open = is_set(board, board.flag, cell) && is_set(board, board.unsure, cell);
  if (!open || is_set(board, board.mine, cell)) return;

  int accounted = 0;
  for_neighbours(board, cell, [&](Cell near) {
    // With the flag bit set, a cell is flagged or open; an open one counts if it is a mine.
    if (!is_set(board, board.flag, near)) return;
    if (!is_set(board, board.unsure, near) || is_set(board, board.mine, near)) accounted++;
  });
  if (accounted == count_mines(board, cell))
    for_neighbours(board, cell, [&](Cell near) { start_at(board, work, near); });
}
