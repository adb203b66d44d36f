// Snapshots for undo. A snapshot is a copy of the tiles that a move has touched, taken before the
// move changes them.
//
// Each tile is stored as its `height` flag words, and then its unsure words.
#pragma once
#include "board.cuh"

struct Snapshot {
  i64* tiles;
  u64* words;
  i64 count;
  i64 height;  // of a tile: less than 64 on a board of fewer rows
};

// Calls visit(word of the board, its flag word in the snapshot) for each row of each tile.
// tile_at(i) gives the snapshot's tile number i.
template <class TileAt, class Visit>
__device__ inline void for_rows(const Board& board, const Snapshot& saved, TileAt tile_at,
                                Visit visit) {
  for (i64 i = thread_index(); i < saved.count * saved.height; i += thread_count()) {
    const i64 index = i / saved.height;
    const i64 down = i % saved.height;
    const i64 tile = tile_at(index);
    const i64 row = tile % board.tiles_down * TILE_ROWS + down;
    const i64 word = tile / board.tiles_down * board.rows + row;
    if (row < board.rows) visit(word, saved.words + 2 * index * saved.height + down);
  }
}

// Copies these tiles' words into a snapshot.
template <class TileAt>
__device__ inline void save_rows(const Board& board, const Snapshot& saved, TileAt tile_at) {
  for_rows(board, saved, tile_at, [&](i64 word, u64* kept) {
    kept[0] = board.flag[word];
    kept[saved.height] = board.unsure[word];
  });
}
