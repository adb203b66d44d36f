// Snapshots for undo. A snapshot is a copy of the tiles that a move has touched, taken before the
// move changes them.
//
// Each tile is stored as its `height` flag words, and then its unsure words.
#include "worklist.cuh"

struct Snapshot {
  i64* tiles;
  u64* words;
  i64 count;
  i64 height;  // of a tile: less than 64 on a board of fewer rows
};

// Calls visit(word of the board, its flag word in the snapshot) for each row of each tile.
template <class Visit>
__device__ inline void for_rows(const Board& board, const Snapshot& saved, const i64* tiles,
                                Visit visit) {
  for (i64 i = thread_index(); i < saved.count * saved.height; i += thread_count()) {
    const i64 slot = i / saved.height;
    const i64 down = i % saved.height;
    const i64 tile = tiles[slot];
    const i64 row = tile % board.tiles_down * TILE_ROWS + down;
    const i64 word = tile / board.tiles_down * board.rows + row;
    if (row < board.rows) visit(word, saved.words + 2 * slot * saved.height + down);
  }
}

// Copies the touched tiles into a snapshot.
extern "C" __global__ void snapshot(Board board, Worklist work, Snapshot saved) {
  for (i64 i = thread_index(); i < saved.count; i += thread_count())
    saved.tiles[i] = work.touched[i];
  for_rows(board, saved, work.touched, [&](i64 word, u64* kept) {
    kept[0] = board.flag[word];
    kept[saved.height] = board.unsure[word];
  });
}

// Writes a snapshot back to the board.
extern "C" __global__ void restore(Board board, Snapshot saved) {
  for_rows(board, saved, saved.tiles, [&](i64 word, const u64* kept) {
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
