// Laying mines and flooding, for those games of a group that need it.
//
// Each game has a thread, and a warp is as slow as its slowest game. Laying mines and flooding take
// far longer than the rest of a step. Few games need them, but nearly every warp would have a game
// that does. So those games are listed, and the list is then worked through with full warps.
#pragma once
#include "batch_flood.cuh"
#include "batch_group.cuh"
#include "batch_placement.cuh"

// The games of a group that must be laid and, later, those that must be flooded.
struct SlowGames {
  u32 starts;  // the list's length while it holds the games to be laid
  u32 floods;  // its length while it holds the games to be flooded
  u8 members[GROUP_THREADS];
  unsigned short numbers[GROUP_THREADS];  // each game's cell; after a flood, how many cells opened
};

// Puts this thread's game on a list, and returns its place there.
__device__ inline u32 add_to_list(SlowGames& slow, u32& count, u32 number) {
  const u32 place = atomicAdd(&count, 1);
  slow.members[place] = threadIdx.x;
  slow.numbers[place] = number;
  return place;
}

// Lays the mines of the listed games, between two barriers.
template <class Word>
__device__ inline void lay_listed(const Games& games, const Group<Word>& group, SlowGames& slow) {
  __syncthreads();
#pragma unroll 1
  for (u32 i = threadIdx.x; i - lane() < slow.starts * TEAM; i += GROUP_THREADS) {
    const u32 place = min(i / TEAM, slow.starts - 1);
    const u32 member = slow.members[place];
    lay_mines(games, place != i / TEAM, rows_of(games, group, member),
              games.seeds[group.first + member], spot_numbered<Word>(games, slow.numbers[place]));
  }
  __syncthreads();
}

// Floods the listed games, between two barriers.
template <class Word>
__device__ inline void flood_listed(const Games& games, const Group<Word>& group, SlowGames& slow) {
  __syncthreads();
  const u32 place = threadIdx.x;
  if (place < slow.floods) {
    const u32 row = quotient(slow.numbers[place], games.per_column);
    Row<Word>* rows = rows_of(games, group, slow.members[place]);
    slow.numbers[place] = flood_from(games, rows, 1ull << row);
  }
  __syncthreads();
}
