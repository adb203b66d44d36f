// What goes into a deduction, and what comes out of it. See solver_tiles.cuh.
#include "counts.cuh"
#include "solver_tiles.cuh"

// Queues the panes over every tile that has an open cell, or that the move under way has reached.
extern "C" __global__ void wake_clues(Board board, Worklist work, Worklist panes, u32 round) {
  for (i64 tile = thread_index(); tile < work.tiles; tile += thread_count()) {
    const Cell first = {tile % board.tiles_down * TILE_ROWS, tile / board.tiles_down * STRIP_COLUMNS};
    const Cell last = {first.row + TILE_ROWS - 1, first.column + STRIP_COLUMNS - 1};
    if (board.tile_counts[tile].safe != 0 || work.stamps[tile] != 0)
      wake_panes(board, panes, first, last, round);
  }
}

// Takes cells as proved, and queues their panes.
extern "C" __global__ void mark_known(Board board, Worklist work, Worklist panes, const i64* rows,
                                  const i64* columns, i64 count, u32 round) {
  for (i64 i = thread_index(); i < count; i += thread_count()) {
    const Cell cell = {rows[i], columns[i]};
    const i64 word = word_of(board, cell);
    atomicOr(board.pending + word, bit_of(cell) & ~(board.flag[word] & board.unsure[word]));
    touch(board, work, strip_of(cell), cell.row);
    wake_panes(board, panes, cell, cell, round);
  }
}

// What the solver knows of the cells in a window: a number, FLAG for a mine, or HIDDEN.
extern "C" __global__ void knowledge(Board board, CellRange window, bool own_flags, u8* shown) {
  for (i64 i = thread_index(); i < window.rows * window.columns; i += thread_count()) {
    const Cell cell = cell_in(window, i);
    if (!(decided(board, word_of(board, cell), own_flags) & bit_of(cell)))
      shown[i] = HIDDEN;
    else
      shown[i] = is_set(board, board.mine, cell) ? u8(FLAG) : u8(count_mines(board, cell));
  }
}
