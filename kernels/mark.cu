// Setting the mark of many cells at once, with one thread a cell.
//
// A cell may be listed twice. Its old bit is cleared before its new one is set. A thread that
// sees the old bit and then the new one takes the cell for open and leaves it, which is right:
// it is already done.
#include "board.cuh"

extern "C" __global__ void mark(Board board, const i64* rows, const i64* columns, i64 count, u8 to) {
  for (i64 i = thread_index(); i < count; i += thread_count()) {
    const Cell cell = {rows[i], columns[i]};
    const u64 bit = bit_of(cell);
    u64* flag = board.flag + word_of(board, cell);
    u64* unsure = board.unsure + word_of(board, cell);
    if (peek(flag) & peek(unsure) & bit) continue;

    if (to != FLAG) atomicAnd(flag, ~bit);
    if (to != UNSURE) atomicAnd(unsure, ~bit);
    if (to == FLAG) atomicOr(flag, bit);
    if (to == UNSURE) atomicOr(unsure, bit);
  }
}
