// Laying one small game's mines, in shared memory.
#pragma once
#include "batch_rows.cuh"
#include "picks.cuh"

// The lanes that lay one game's mines together. On an H100, both 1 and 8 are slower.
constexpr int TEAM = 4;

// Returns the cells that the start keeps free. It follows `safe_zone_for` in mines/placement.py.
template <class Word>
__device__ inline Touched<Word> safe_zone_for(const Games& games, Spot<Word> first) {
  Touched<Word> zone = touched_by(games, first.bit);
  if (first.row == 0) zone.above = 0;
  if (first.row == games.rows - 1) zone.below = 0;
  const bool has_room = games.mines + count_bits(zone) <= games.rows * games.columns;
  if (games.start == START_OPENING && has_room) return zone;
  return {0, games.start == START_ANY ? 0 : first.bit, 0};
}

// Returns the sum over a team's lanes. The whole warp must call it.
__device__ inline int team_sum(int value) {
#pragma unroll
  for (int distance = TEAM / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(ALL_LANES, value, distance);
  return value;
}

// Lays a game's mines as docs/seeds.md defines. One team does the work of `place_uniformly` and
// placement.cu, and its lanes share out the rows and the draws. The whole warp must call it, and a
// team with no game says that it `is_idle`.
//
// Until the end, the safe zone counts as picked, so that a draw that falls there gains nothing.
template <class Word>
__device__ inline void lay_mines(const Games& games, bool is_idle, Row<Word>* rows, u64 seed,
                                 Spot<Word> first) {
  const u32 part = threadIdx.x % TEAM;
  const Touched<Word> zone = safe_zone_for(games, first);
  const auto kept = [&](u32 row) -> Word {
    if (row == first.row) return zone.middle;
    return row + 1 == first.row ? zone.above : row == first.row + 1 ? zone.below : 0;
  };
  const u32 cells = games.rows * games.columns;
  const u32 allowed_cells = cells - count_bits(zone);
  const bool invert = 2 * games.mines > allowed_cells;
  const int wanted = is_idle ? 0 : invert ? allowed_cells - games.mines : games.mines;
  const int target = max(0, wanted - 3 * int(sqrtf(wanted)));  // exact, for numbers this small
  const u32 density = (target << DENSITY_DIGITS) / max(allowed_cells, 1u);

  u64 key = 0;
  int picked = is_idle ? 0 : wanted + 1;
  for (u32 attempt = 0; __any_sync(ALL_LANES, picked > wanted); attempt++) {
    int gained = 0;
    if (picked > wanted) {
      key = random_word(random_word(seed, 0), attempt);
      picked = 0;
#pragma unroll 1
      for (u32 row = part; row < games.rows; row += TEAM) {
        const Word picks = random_picks(random_word(key, 0), density, row);
        rows[row].mine = (picks & all_columns<Word>(games)) | kept(row);
        gained += count_bits(picks & all_columns<Word>(games) & ~kept(row));
      }
    }
    picked += team_sum(gained);
  }
  __syncwarp();

  const u32 wrap = (0u - cells) % cells;  // 2^32 % cells: a card has no quick % for 64 bits
  for (u32 round = 1; __any_sync(ALL_LANES, picked < wanted); round++) {
    const u64 round_key = random_word(key, round);
    int gained = 0;
#pragma unroll 1
    for (int draw = part; draw < wanted - picked; draw += TEAM) {
      const u64 word = random_word(round_key, draw);
      const u32 number = (u32(word >> 32) % cells * wrap + u32(word) % cells) % cells;
      const Spot<Word> spot = spot_numbered<Word>(games, number);
      gained += !(atomicOr(&rows[spot.row].mine, spot.bit) & spot.bit);
    }
    picked += team_sum(gained);
  }
  __syncwarp();

#pragma unroll 1
  for (u32 row = part; !is_idle && row < games.rows; row += TEAM)
    rows[row].mine ^= invert ? all_columns<Word>(games) : kept(row);
}
