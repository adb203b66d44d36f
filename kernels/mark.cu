// Staging a mark on many cells at once, with one thread a cell. `commit` then writes the mark.
#include "worklist.cuh"

// Makes pending those of the listed cells that are not open. A cell may be listed twice.
extern "C" __global__ void mark(Board board, Worklist work, const i64* rows, const i64* columns,
                                i64 count) {
  for (i64 i = thread_index(); i < count; i += thread_count()) {
    const Cell cell = {rows[i], columns[i]};
    const i64 word = word_of(board, cell);
    if (board.flag[word] & board.unsure[word] & bit_of(cell)) continue;
    atomicOr(board.pending + word, bit_of(cell));
    touch(board, work, strip_of(cell), cell.row);
  }
}
