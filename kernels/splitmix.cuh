// SplitMix64, read at any index: the only source of randomness in a layout.
#pragma once
#include "common.cuh"

// Returns word number `index` of the SplitMix64 stream that starts from `key`.
__device__ inline u64 random_word(u64 key, u64 index) {
  u64 x = key + (index + 1) * 0x9e3779b97f4a7c15ull;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ull;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebull;
  return x ^ (x >> 31);
}
