// The kernels that start a deduction, and that read its results. See solver_tiles.cuh.
#include "counts.cuh"
#include "solver_tiles.cuh"

// Queues the solver tiles over every tile that has an open cell, or that the move has touched.
extern "C" __global__ void enqueue_clues(Board board, Worklist work, Worklist solver_work,
                                         u32 round) {
  for (i64 tile = thread_index(); tile < work.tiles; tile += thread_count()) {
    const Cell first = {tile % board.tiles_down * TILE_ROWS,
                        tile / board.tiles_down * STRIP_COLUMNS};
    const Cell last = {first.row + TILE_ROWS - 1, first.column + STRIP_COLUMNS - 1};
    if (board.tile_counts[tile].safe != 0 || work.stamps[tile] != 0)
      enqueue_solver_tiles(board, solver_work, first, last, round);
  }
}

// Takes cells as proved, and queues their solver tiles.
extern "C" __global__ void mark_known(Board board, Worklist work, Worklist solver_work,
                                      const i64* rows, const i64* columns, i64 count, u32 round) {
  for (i64 i = thread_index(); i < count; i += thread_count()) {
    const Cell cell = {rows[i], columns[i]};
    const i64 word = word_of(board, cell);
    const u64 open = board.flag[word] & board.unsure[word];
    atomicOr(board.pending + word, bit_of(cell) & ~open);
    touch(board, work, strip_of(cell), cell.row);
    enqueue_solver_tiles(board, solver_work, cell, cell, round);
  }
}

// Writes what the solver knows of each cell: its number if it is safe, FLAG if a mine, or HIDDEN.
extern "C" __global__ void knowledge(Board board, CellRange range, bool trust_flags, u8* shown) {
  for (i64 i = thread_index(); i < range.rows * range.columns; i += thread_count()) {
    const Cell cell = cell_in(range, i);
    if (!(known_cells(board, word_of(board, cell), trust_flags) & bit_of(cell)))
      shown[i] = HIDDEN;
    else
      shown[i] = is_set(board, board.mine, cell) ? u8(FLAG) : u8(count_mines(board, cell));
  }
}
