// The 3BV of many small games. Each thread clears a copy of its game, and counts the clicks.
#include "batch_flood.cuh"
#include "batch_group.cuh"

template <class Word>
__device__ inline void count_clicks(const Games& games, const Group<Word>& group, i64* clicks) {
  __syncthreads();
  if (threadIdx.x >= group.count) return;
  const i64 game = group.first + threadIdx.x;
  Row<Word>* rows = rows_of(games, group, threadIdx.x);
  for (u32 row = 0; row < games.rows; row++) rows[row].open = 0;
  u32 count = games.rows * games.columns - games.mines;  // one for each safe cell, to begin with
  for (int row = 0; row < games.rows; row++) {
    const Word zeros = zeros_of(games, rows[row - 1].mine, rows[row].mine, rows[row + 1].mine);
    while (const Word hidden = zeros & ~rows[row].open) {
      rows[row].open |= hidden & -hidden;
      count -= flood_from(games, rows, 1ull << row);  // what a flood opens takes no click
    }
  }
  const bool is_laid = games.start == START_GIVEN || games.revealed[game] != 0 || games.lost[game];
  clicks[game] = is_laid ? count : 0;
}

// Writes each game's 3BV, or 0 if its mines are not yet laid.
extern "C" __global__ void three_bv_games(Games games, i64* clicks) {
  __shared__ GroupMemory memory;
  if (is_narrow(games)) count_clicks(games, load_group<u32>(games, memory), clicks);
  else count_clicks(games, load_group<u64>(games, memory), clicks);
}
