// Making pending all that a tile's filled cells touch, in that tile and in the eight around it.
//
// The whole warp must call each function here. `row` is a lane's upper row, on the board.
#pragma once
#include "warp_tile.cuh"

// The cells that are filled or touch a filled cell, in and around a tile.
//
// A lane has three rows: its own two and, for the first lane and the last, the row beyond the tile.
// For each it has three words: from the strip to the left, from this one, and from the right.
struct Halo {
  u64 words[3][3];
  i64 rows[3];
};

__device__ inline Halo halo_of(const Board& board, i64 row, WarpTile filled) {
  const LaneRows own = with_adjacent_rows(filled);
  const ThreeRows beyond = {lane() == WARP - 1 ? filled.lower : 0, 0,
                            lane() == 0 ? filled.upper : 0};
  const ThreeRows around[3] = {own.upper, own.lower, beyond};
  Halo halo = {{}, {row, row + 1, lane() == 0 ? row - 1 : row + 2}};
#pragma unroll
  for (int i = 0; i < 3; i++) {
    halo.words[i][0] = sideways(board, around[i]) << 63;
    halo.words[i][1] = dilate(board, around[i]);
    halo.words[i][2] = sideways(board, around[i]) >> 63;
  }
  return halo;
}

// Makes pending all that the filled cells touch. Returns a bit for each of the 3 x 3 tiles, row by
// row, that has gained a cell.
//
// Nothing here waits for memory more than once. The loads have no branches between them, so all 27
// are under way together: a word that is not needed is replaced by the tile's first. The atomics'
// results are not used, so the warp does not wait for those at all. The price is that two warps may
// both think that they have set a bit, which only has its tile visited once more.
__device__ inline u32 add_halo_to_pending(const Board& board, i64 strip, i64 row, WarpTile filled) {
  const Halo halo = halo_of(board, row, filled);
  const i64 first_word = strip * board.rows + row - 2 * lane();
  i64 words[9];
  u64 gained[9];
#pragma unroll
  for (int i = 0; i < 9; i++) {
    const i64 at = strip + i % 3 - 1;
    const u64 cells = halo.words[i / 3][i % 3] & real_cells(board, at, halo.rows[i / 3]);
    const i64 word = cells != 0 ? at * board.rows + halo.rows[i / 3] : first_word;
    const u64 pending = load_volatile(board.pending + word);
    words[i] = word;
    gained[i] = cells & ~(board.flag[word] | board.unsure[word] | pending);
  }

  u32 gainers = 0;
#pragma unroll
  for (int i = 0; i < 9; i++) {
    if (gained[i] != 0) atomicOr(board.pending + words[i], gained[i]);
    const int beyond = lane() == 0 ? 0 : 2;
    const int tile_row = i < 6 ? 1 : beyond;
    gainers |= u32(gained[i] != 0) << (3 * tile_row + i % 3);
  }
  return warp_or(gainers);
}

// Does the same for an inner tile (see `is_inner`), with two differences that make it quicker. The
// result has only this lane's bits, for the caller to combine. And `pending` is not read, so a cell
// that was pending already counts as gained.
__device__ inline u32 add_inner_halo(const Board& board, i64 strip, i64 row, WarpTile filled) {
  const Halo halo = halo_of(board, row, filled);
  const i64 own_word = strip * board.rows + row;
  const int offsets[3] = {0, 1, lane() == 0 ? -1 : 2};
  u64 gained[9];
#pragma unroll
  for (int i = 0; i < 9; i++) {
    const i64 word = own_word + (i % 3 - 1) * board.rows;
    gained[i] = halo.words[i / 3][i % 3] &
                ~((board.flag + word)[offsets[i / 3]] | (board.unsure + word)[offsets[i / 3]]);
  }
  u32 beside = 0;  // a bit for each of the three tiles of this row that gains
  u32 beyond = 0;  // the same for the row of tiles above or below
#pragma unroll
  for (int i = 0; i < 9; i++) {
    if (gained[i] == 0) continue;
    atomicOr(board.pending + own_word + (i % 3 - 1) * board.rows + offsets[i / 3], gained[i]);
    (i < 6 ? beside : beyond) |= 1 << i % 3;
  }
  return beside << 3 | beyond << (lane() == 0 ? 0 : 6);
}
