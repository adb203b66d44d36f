// The two rules of clue_rules.cuh, for boards of up to 32 x 32: a lane holds one row as a u32, and
// a warp holds several games. The whole warp must call each function.
//
// The sets are so small that every loop over offsets is unrolled, and leaves no test behind.
#pragma once
#include "clue_rules.cuh"

// Which row of its game a lane holds.
struct LaneRow {
  u32 row;
  u32 rows;
};

// Gives each cell the bit of the cell at `offset` from it in the same game, or 0 if there is none.
template <bool HEX>
__device__ inline u32 shifted(LaneRow place, Offset offset, u32 set) {
  const auto from = [&](int down) {
    u32 row = down == 0 ? set : __shfl_sync(ALL_LANES, set, lane() + down);
    if (down != 0 && place.row + down >= place.rows) row = 0;  // above the top, it has wrapped
    return offset.across < 0 ? row << -offset.across : row >> offset.across;
  };
  if (!HEX) return from(offset.down);
  if (offset.across % 2 == 0) return from(offset.down - offset.across / 2);
  const u32 even_columns = from(offset.down - (offset.across >> 1)) & 0x55555555;
  return even_columns | (from(offset.down - ((offset.across + 1) >> 1)) & 0xaaaaaaaa);
}

// Calls visit(number, offset) for each of a cell's neighbours. Numbers run from 0 to 8.
template <bool HEX, class Visit>
__device__ inline void for_offsets(Visit visit) {
#pragma unroll
  for (int i = 0; i < 9; i++)
    if (i != 4 && is_near({i / 3 - 1, i % 3 - 1}, HEX)) visit(i, Offset{i / 3 - 1, i % 3 - 1});
}

// Calls visit(number) for a cell's own neighbours: those not shared with the cell at `other`.
template <bool HEX, class Visit>
__device__ inline void for_own(Offset other, Visit visit) {
  for_offsets<HEX>([&](int i, Offset offset) {
    if (!is_near({offset.down - other.down, offset.across - other.across}, HEX)) visit(i);
  });
}

// Returns the cells that are set or touch a set cell.
template <bool HEX>
__device__ inline u32 dilate(LaneRow place, u32 set) {
  const u32 above = shifted<HEX>(place, {-1, 0}, set);
  const u32 below = shifted<HEX>(place, {1, 0}, set);
  const u32 beside = set | (HEX ? (above & 0x55555555) | (below & 0xaaaaaaaa) : above | below);
  return above | set | below | beside << 1 | beside >> 1;
}

// Returns the cells that two clues decide. Each pair is taken once, with either clue as the first.
template <bool HEX>
__device__ inline u32 by_two_clues(LaneRow place, u32 clues, u32 safe, u32 mines) {
  // For each neighbour: the cells where it is safe, is a mine, and has been decided.
  u32 safe_at[9];
  u32 mine_at[9];
  u32 decided_at[9] = {};
  for_offsets<HEX>([&](int i, Offset offset) {
    safe_at[i] = shifted<HEX>(place, offset, safe);
    mine_at[i] = shifted<HEX>(place, offset, mines);
  });
  const auto lacking = [&](const u32(&at)[9], Offset other) {
    u32 cells = clues;
    for_own<HEX>(other, [&](int i) { cells &= ~at[i]; });
    return cells;
  };

#pragma unroll
  for (int i = 13; i < 25; i++) {  // the 5 x 5 offsets that come after the clue itself
    const Offset there = {i / 5 - 2, i % 5 - 2};
    const Offset back = {-there.down, -there.across};
    if (HEX && abs(there.down - there.across) > 2) continue;
    const u32 no_mine_there = shifted<HEX>(place, there, lacking(mine_at, back));
    const u32 no_safe_there = shifted<HEX>(place, there, lacking(safe_at, back));
    const u32 pairs =
        (lacking(safe_at, there) & no_mine_there) | (lacking(mine_at, there) & no_safe_there);
    const u32 partners = shifted<HEX>(place, back, pairs);
    for_own<HEX>(there, [&](int own) { decided_at[own] |= pairs; });
    for_own<HEX>(back, [&](int own) { decided_at[own] |= partners; });
  }

  u32 found = 0;
  for_offsets<HEX>([&](int i, Offset offset) {
    found |= shifted<HEX>(place, {-offset.down, -offset.across}, decided_at[i]);
  });
  return found;
}

// Applies both rules until they yield no more, and returns the cells that are still unknown.
template <bool HEX>
__device__ inline u32 undecided(LaneRow place, u32 clues, u32 mines, u32 unknown) {
  for (;;) {
    const u32 touches_both =
        dilate<HEX>(place, unknown & ~mines) & dilate<HEX>(place, unknown & mines);
    u32 found = dilate<HEX>(place, clues & ~touches_both) & unknown;
    if (!__any_sync(ALL_LANES, found != 0)) {
      const u32 active = clues & touches_both;  // all the others have nothing left to decide
      if (!__any_sync(ALL_LANES, active != 0)) return unknown;
      found = by_two_clues<HEX>(place, active, unknown & ~mines, unknown & mines) & unknown;
      if (!__any_sync(ALL_LANES, found != 0)) return unknown;
    }
    unknown &= ~found;
  }
}
