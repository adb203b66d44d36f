// A square of 64 x 64 cells in a warp's registers: rows 2 * lane and 2 * lane + 1 to a lane.
#pragma once
#include "counts.cuh"

struct WarpTile {
  u64 upper;
  u64 lower;
};

__device__ inline WarpTile operator&(WarpTile a, WarpTile b) { return {a.upper & b.upper, a.lower & b.lower}; }
__device__ inline WarpTile operator|(WarpTile a, WarpTile b) { return {a.upper | b.upper, a.lower | b.lower}; }
__device__ inline WarpTile operator~(WarpTile a) { return {~a.upper, ~a.lower}; }

// The whole warp must call these.

__device__ inline bool has_any(WarpTile set) { return __any_sync(ALL_LANES, (set.upper | set.lower) != 0); }

// Each of a lane's two rows, between the rows above and below it. Outside the square is 0.
struct LaneRows {
  ThreeRows upper;
  ThreeRows lower;
};

__device__ inline LaneRows with_adjacent_rows(WarpTile set) {
  const u64 above = __shfl_up_sync(ALL_LANES, set.lower, 1);
  const u64 below = __shfl_down_sync(ALL_LANES, set.upper, 1);
  return {{lane() == 0 ? 0 : above, set.upper, set.lower},
          {set.upper, set.lower, lane() == WARP - 1 ? 0 : below}};
}

// The cells that are set or touch a set cell.
__device__ inline WarpTile dilate(const Board& board, WarpTile set) {
  const LaneRows near = with_adjacent_rows(set);
  return {dilate(board, near.upper), dilate(board, near.lower)};
}
