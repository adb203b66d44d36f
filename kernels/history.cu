// Taking snapshots for undo, and restoring them.
#include "history.cuh"
#include "worklist.cuh"

// Copies the touched tiles into a snapshot.
extern "C" __global__ void snapshot(Board board, Worklist work, Snapshot saved) {
  for (i64 i = thread_index(); i < saved.count; i += thread_count())
    saved.tiles[i] = work.touched[i];
  save_rows(board, saved, [&](i64 i) { return work.touched[i]; });
}

// Writes a snapshot back to the board.
extern "C" __global__ void restore(Board board, Snapshot saved) {
  const auto tile_at = [&](i64 i) { return saved.tiles[i]; };
  for_rows(board, saved, tile_at, [&](i64 word, const u64* kept) {
    board.flag[word] = kept[0];
    board.unsure[word] = kept[saved.height];
  });
}

// Lists a snapshot's tiles as touched, so that they can be copied before `restore` overwrites them.
extern "C" __global__ void touch_tiles(Board board, Worklist work, Snapshot saved) {
  for (i64 i = thread_index(); i < saved.count; i += thread_count()) {
    const i64 tile = saved.tiles[i];
    touch(board, work, tile / board.tiles_down, tile % board.tiles_down * TILE_ROWS);
  }
}

// Lists as touched every tile with a mark and, with `or_open`, every tile with an open cell.
extern "C" __global__ void touch_marked(Board board, Worklist work, bool or_open) {
  for (i64 word = thread_index(); word < board.strips * board.rows; word += thread_count()) {
    const u64 flag = board.flag[word];
    const u64 unsure = board.unsure[word];
    const u64 cells = or_open ? flag | unsure : flag ^ unsure;
    if (cells != 0) touch(board, work, word / board.rows, word % board.rows);
  }
}
