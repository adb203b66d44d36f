// Undo: a copy of the tiles that a move touched, taken before it changes them.
//
// A tile's copy is its `height` flag words, and then its unsure words.
#include "worklist.cuh"

struct Snapshot {
  i64* tiles;
  u64* words;
  i64 count;
  i64 height;  // of a tile: less than 64 on a board of fewer rows
};

// Calls visit(word of the board, its flag word in the copy) for each row of each tile.
template <class Visit>
__device__ inline void for_rows(const Board& board, const Snapshot& copy, const i64* tiles, Visit visit) {
  for (i64 i = thread_index(); i < copy.count * copy.height; i += thread_count()) {
    const i64 slot = i / copy.height, down = i % copy.height, tile = tiles[slot];
    const i64 row = tile % board.tiles_down * TILE_ROWS + down;
    if (row < board.rows)
      visit(tile / board.tiles_down * board.rows + row, copy.words + 2 * slot * copy.height + down);
  }
}

extern "C" __global__ void snapshot(Board board, Worklist work, Snapshot copy) {
  for (i64 i = thread_index(); i < copy.count; i += thread_count()) copy.tiles[i] = work.touched[i];
  for_rows(board, copy, work.touched, [&](i64 word, u64* kept) {
    kept[0] = board.flag[word];
    kept[copy.height] = board.unsure[word];
  });
}

extern "C" __global__ void restore(Board board, Snapshot copy) {
  for_rows(board, copy, copy.tiles, [&](i64 word, const u64* kept) {
    board.flag[word] = kept[0];
    board.unsure[word] = kept[copy.height];
  });
}

// A move touches its tiles before it changes them, so that they can be copied.
extern "C" __global__ void touch_tiles(Board board, Worklist work, Snapshot copy) {
  for (i64 i = thread_index(); i < copy.count; i += thread_count()) {
    const i64 tile = copy.tiles[i];
    touch(board, work, tile / board.tiles_down, tile % board.tiles_down * TILE_ROWS);
  }
}

extern "C" __global__ void touch_marked(Board board, Worklist work, bool or_open) {
  for (i64 word = thread_index(); word < board.strips * board.rows; word += thread_count()) {
    const u64 flag = board.flag[word], unsure = board.unsure[word];
    if (or_open ? flag | unsure : flag ^ unsure) touch(board, work, word / board.rows, word % board.rows);
  }
}
