// Stages a chord. It looks at nine cells at most, so one thread does it all.
#include "counts.cuh"
#include "worklist.cuh"

// If an open number equals the flags and exploded mines around it, makes its hidden, unmarked
// neighbours pending, and queues their tiles for the flood.
extern "C" __global__ void chord(Board board, Worklist work, Cell cell) {
  if (thread_index() == 0 && is_accounted_for(board, cell))
    for_neighbours(board, cell, [&](Cell near) { start_at(board, work, near); });
}
