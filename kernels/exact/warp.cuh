// What the lanes of one warp do together. The whole warp must call each of these functions.
#pragma once
#include "common.cuh"

__device__ inline u32 vote(bool yes) { return __ballot_sync(ALL_LANES, yes); }
__device__ inline int lowest(u32 bits) { return __ffs(bits) - 1; }
__device__ inline int lowest(u64 bits) { return __ffsll(bits) - 1; }
__device__ inline int votes_below(u32 votes) { return __popc(votes & ((1u << lane()) - 1)); }

template <class T>
__device__ inline T from_lane(T value, int source) {
  return __shfl_sync(ALL_LANES, value, source);
}

template <class T, class Join>
__device__ inline T reduce(T value, Join join) {
  for (int distance = WARP / 2; distance > 0; distance /= 2)
    value = join(value, __shfl_xor_sync(ALL_LANES, value, distance));
  return value;
}

__device__ inline double warp_sum(double value) {
  return reduce(value, [](double a, double b) { return a + b; });
}

template <class T>
__device__ inline T warp_max(T value) { return reduce(value, [](T a, T b) { return max(a, b); }); }

#if __CUDA_ARCH__ >= 800  // one instruction each
__device__ inline u32 warp_sum(u32 value) { return __reduce_add_sync(ALL_LANES, value); }
__device__ inline u32 warp_max(u32 value) { return __reduce_max_sync(ALL_LANES, value); }
__device__ inline u32 warp_or(u32 value) { return __reduce_or_sync(ALL_LANES, value); }
#else
__device__ inline u32 warp_sum(u32 value) {
  return reduce(value, [](u32 a, u32 b) { return a + b; });
}
#endif
__device__ inline u32 warp_min(u32 value) { return ~warp_max(~value); }
