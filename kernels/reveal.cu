// Checking and staging a reveal or a chord. A list of cells is two arrays: rows and columns.
#include "counts.cuh"
#include "worklist.cuh"

// Finds the first listed cell that is off the board, and the first that may open. Each goes into
// `found` as its distance from the end of the list, so that 0 can mean none.
extern "C" __global__ void check_cells(Board board, const i64* rows, const i64* columns, i64 count,
                                       u64* found) {
  u64 off_board = 0;
  u64 may_open = 0;
  for (i64 i = thread_index(); i < count; i += thread_count()) {
    const Cell cell = {rows[i], columns[i]};
    if (!has_cell(board, cell))
      off_board = max(off_board, u64(count - i));
    else if (openable(board, strip_of(cell), cell.row) & bit_of(cell))
      may_open = max(may_open, u64(count - i));
  }
  if (off_board != 0) atomicMax(found, off_board);
  if (may_open != 0) atomicMax(found + 1, may_open);
}

// Makes pending those of the cells that may open, and queues their tiles for the flood.
extern "C" __global__ void reveal(Board board, Worklist work, const i64* rows, const i64* columns,
                                  i64 count) {
  for (i64 i = thread_index(); i < count; i += thread_count())
    start_at(board, work, {rows[i], columns[i]});
}

// Does the same for one cell or, for a chord, for its neighbours. A chord needs an open number that
// equals the flags and exploded mines around it. That is nine cells at most, so one thread does it.
extern "C" __global__ void reveal_cell(Board board, Worklist work, Cell cell, bool is_chord) {
  if (thread_index() != 0) return;
  if (!is_chord)
    start_at(board, work, cell);
  else if (is_accounted_for(board, cell))
    for_neighbours(board, cell, [&](Cell near) { start_at(board, work, near); });
}
