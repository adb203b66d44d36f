// A bit set of 64 x 64 cells, held in a warp's registers.
#pragma once
#include "counts.cuh"

// One lane's part of the set: rows 2 * lane and 2 * lane + 1.
struct WarpTile {
  u64 upper;
  u64 lower;
};

__device__ inline WarpTile operator&(WarpTile a, WarpTile b) {
  return {a.upper & b.upper, a.lower & b.lower};
}

__device__ inline WarpTile operator|(WarpTile a, WarpTile b) {
  return {a.upper | b.upper, a.lower | b.lower};
}

__device__ inline WarpTile operator~(WarpTile a) { return {~a.upper, ~a.lower}; }

// Each of a lane's two rows, with the rows above and below it.
struct LaneRows {
  ThreeRows upper;
  ThreeRows lower;
};

// The functions below exchange values between lanes, so the whole warp must call them.

// Tells whether any cell is set, in any lane.
__device__ inline bool has_any(WarpTile set) {
  return __any_sync(ALL_LANES, (set.upper | set.lower) != 0);
}

// Fetches the adjacent rows from the neighbouring lanes. Rows outside the tile are 0.
__device__ inline LaneRows with_adjacent_rows(WarpTile set) {
  const u64 above = __shfl_up_sync(ALL_LANES, set.lower, 1);
  const u64 below = __shfl_down_sync(ALL_LANES, set.upper, 1);
  return {{lane() == 0 ? 0 : above, set.upper, set.lower},
          {set.upper, set.lower, lane() == WARP - 1 ? 0 : below}};
}

// Returns the cells that are set or touch a set cell.
__device__ inline WarpTile dilate(const Board& board, WarpTile set) {
  const LaneRows rows = with_adjacent_rows(set);
  return {dilate(board, rows.upper), dilate(board, rows.lower)};
}
