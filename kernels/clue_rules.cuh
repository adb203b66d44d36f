// The two rules of deduction, on 64 x 64 cells in a warp's registers.
//
// A clue's remainder is its number less the known mines around it, which is how many of its unknown
// neighbours are mines. Numbers are not stored, and need not be added up here:
//
//   One clue decides its unknown neighbours if its remainder is 0, or is all of them. That is so
//   exactly when they hold no mine, or no safe cell.
//
//   Two clues decide the neighbours that they do not share if their remainders differ by as many as
//   the first has to itself. That is so exactly when the first's own hold no safe cell, and the
//   second's own hold no mine.
//
// So the rules read the mine plane, but learn from it only what a player would learn from the
// numbers. Both still apply once more is known, so the end result does not depend on their order.
#pragma once
#include "warp_tile.cuh"

// The offset from one cell to another. On hex, `down` is counted as if each pair of columns lay one
// row higher than the last. These axial coordinates give every cell the same six offsets to its
// neighbours, whether its column is even or odd.
struct Offset {
  int down;
  int across;
};

// Tells whether an offset leads to a neighbour, or to the cell itself.
__device__ inline bool is_near(Offset offset, bool hex) {
  return abs(offset.down) <= 1 && abs(offset.across) <= 1 &&
         !(hex && offset.down * offset.across < 0);
}

// Gives each cell of a row the bit of the cell at `offset` from it. `row_at(n)` must return the row
// that lies n below.
template <bool HEX, class Rows>
__device__ inline u64 shifted_row(Offset offset, Rows row_at) {
  const auto shift = [&](u64 row) {
    return offset.across < 0 ? row << -offset.across : row >> offset.across;
  };
  if (!HEX) return shift(row_at(offset.down));
  const u64 even = 0x5555555555555555ull;
  return (shift(row_at(offset.down - (offset.across >> 1))) & even) |
         (shift(row_at(offset.down - ((offset.across + 1) >> 1))) & ~even);
}

// Gives each cell of a tile the bit of the cell at `offset`, which is up to two cells away.
template <bool HEX>
__device__ inline WarpTile shifted(Offset offset, WarpTile set) {
  const WarpTile above = {__shfl_up_sync(ALL_LANES, set.upper, 1),
                          __shfl_up_sync(ALL_LANES, set.lower, 1)};
  const WarpTile below = {__shfl_down_sync(ALL_LANES, set.upper, 1),
                          __shfl_down_sync(ALL_LANES, set.lower, 1)};
  const auto from_upper = [&](int down) -> u64 {
    if (down < 0) {
      const u64 row = down == -2 ? above.upper : above.lower;
      return lane() == 0 ? 0 : row;
    }
    if (down > 1) {
      const u64 row = down == 2 ? below.upper : below.lower;
      return lane() == WARP - 1 ? 0 : row;
    }
    return down == 0 ? set.upper : set.lower;
  };
  const auto from_lower = [&](int down) { return from_upper(down + 1); };
  return {shifted_row<HEX>(offset, from_upper), shifted_row<HEX>(offset, from_lower)};
}

// A cell's own neighbours are those that it does not share with the cell at `other` from it. With a
// `sign` of 1, this returns the cells that have a set cell among their own neighbours. With -1, it
// returns the own neighbours of the set cells.
template <bool HEX>
__device__ inline WarpTile dilate_unshared(const LaneRows& set, Offset other, int sign) {
  const auto reader = [](const ThreeRows& rows) {
    return [&](int down) {
      if (down < 0) return rows.above;
      return down > 0 ? rows.below : rows.middle;
    };
  };
  WarpTile found = {0, 0};
#pragma unroll
  for (int i = 0; i < 9; i++) {  // the 3 x 3 offsets, of which number 4 is the cell itself
    const Offset offset = {i / 3 - 1, i % 3 - 1};
    const Offset from_other = {sign * offset.down - other.down,
                               sign * offset.across - other.across};
    if (i != 4 && is_near(offset, HEX) && !is_near(from_other, HEX))
      found = found | WarpTile{shifted_row<HEX>(offset, reader(set.upper)),
                               shifted_row<HEX>(offset, reader(set.lower))};
  }
  return found;
}

// Returns the cells that one clue decides. `safe` and `mines` are the unknown cells of each kind.
__device__ inline WarpTile by_one_clue(const Board& board, WarpTile clues, WarpTile safe,
                                       WarpTile mines) {
  const WarpTile touches_both = dilate(board, safe) & dilate(board, mines);
  return dilate(board, clues & ~touches_both);
}

// Returns the cells that two clues decide. It tries each offset from the first clue to the second.
template <bool HEX>
__device__ inline WarpTile by_two_clues(WarpTile clues, WarpTile safe, WarpTile mines) {
  const LaneRows safe_rows = with_adjacent_rows(safe);
  const LaneRows mine_rows = with_adjacent_rows(mines);
  WarpTile found = {0, 0};
#pragma unroll 1
  for (int i = 0; i < 25; i++) {  // the 5 x 5 offsets, of which number 12 is the clue itself
    const Offset there = {i / 5 - 2, i % 5 - 2};
    const Offset back = {-there.down, -there.across};
    if (i == 12 || (HEX && abs(there.down - there.across) > 2)) continue;
    const WarpTile seconds = clues & ~dilate_unshared<HEX>(mine_rows, back, 1);
    const WarpTile firsts =
        clues & ~dilate_unshared<HEX>(safe_rows, there, 1) & shifted<HEX>(there, seconds);
    if (!has_any(firsts)) continue;
    found = found | dilate_unshared<HEX>(with_adjacent_rows(firsts), there, -1);
    const WarpTile partners = shifted<HEX>(back, firsts);
    found = found | dilate_unshared<HEX>(with_adjacent_rows(partners), back, -1);
  }
  return found;
}

// Returns the unknown cells that one clue decides or, if there are none, those that two decide.
template <bool HEX>
__device__ inline WarpTile decided_cells(const Board& board, WarpTile clues, WarpTile mines,
                                         WarpTile unknown) {
  const WarpTile unknown_safe = unknown & ~mines;
  const WarpTile unknown_mines = unknown & mines;
  const WarpTile found = by_one_clue(board, clues, unknown_safe, unknown_mines) & unknown;
  if (has_any(found)) return found;
  // Only clues that still have something to decide can help.
  const WarpTile active = clues & dilate(board, unknown);
  if (!has_any(active)) return found;
  return by_two_clues<HEX>(active, unknown_safe, unknown_mines) & unknown;
}
