// The cells of many small games that the solver's two rules prove safe.
#include "batch_clue_rules.cuh"
#include "batch_group.cuh"

// Returns the hidden cells that the two rules prove safe. Only open cells are clues: the number of
// a cell that is merely proved has not been seen.
template <bool HEX>
__device__ inline WarpTile proved_safe(const Games& games, i64 game) {
  Board board = {};  // the rules take only its kind of grid
  board.slant_down = games.slant_down;
  board.slant_up = games.slant_up;
  const u32 row = 2 * lane();
  const Row<u64> upper = read_row(games, game, row);
  const Row<u64> lower = read_row(games, game, row + 1);
  const WarpTile mines = {upper.mine, lower.mine};
  const WarpTile clues = {upper.open, lower.open};
  const auto hidden = [&] {  // worked out twice, since keeping it costs registers
    const u64 columns = all_columns<u64>(games);
    return WarpTile{row < games.rows ? columns : 0, row + 1 < games.rows ? columns : 0} & ~clues;
  };
  WarpTile unknown = hidden();
  for (;;) {
    const WarpTile found = decided_cells<HEX>(board, clues, mines, unknown);
    if (!has_any(found)) return hidden() & ~unknown & ~mines;
    unknown = unknown & ~found;
  }
}

// Writes which cells are proved safe. A game that is over has none.
extern "C" __global__ void prove_games(Games games, bool* mask) {
  const bool is_square = games.slant_up == games.slant_down;
  for (i64 game = warp_index(); game < games.count; game += warp_count()) {
    WarpTile safe = {0, 0};
    if (!is_terminated(games, game))
      safe = is_square ? proved_safe<false>(games, game) : proved_safe<true>(games, game);
    for (u32 row = 0; row < games.rows; row++) {
      const u64 word = __shfl_sync(ALL_LANES, row % 2 ? safe.lower : safe.upper, row / 2);
      for (u32 column = lane(); column < games.columns; column += WARP)
        mask[(game * games.rows + row) * games.columns + column] = (word >> column) & 1;
    }
  }
}

// Does the same for boards of up to 32 x 32. A lane holds a row, so a warp takes as many games as
// it has lanes for. A thread block takes a group, whose results it gathers to store them in runs.
extern "C" __global__ void prove_small_games(Games games, bool* mask) {
  __shared__ Digits<u32, 1> safe[GROUP_BYTES / sizeof(Row<u32>)];
  const bool is_square = games.slant_up == games.slant_down;
  const u32 warp_games = quotient(WARP, games.per_row);
  const u32 own_game = quotient(lane(), games.per_row);
  const LaneRow place = {lane() - own_game * games.rows, games.rows};
  const i64 first = first_of_group(games);
  const u32 count = count_of_group(games);
  const u32 stride = GROUP_THREADS / WARP * warp_games;
  for (u32 start = threadIdx.x / WARP * warp_games; start < count; start += stride) {
    const u32 member = start + own_game;
    const bool has_row = own_game < warp_games && member < count;
    const i64 game = first + (has_row ? member : start);
    const auto [mines, open] = stored_rows<u32>(games, game)[place.row];
    const bool is_over = games.won[game] | games.lost[game];
    const u32 hidden = has_row && !is_over ? all_columns<u32>(games) & ~open : 0;
    const u32 unknown = is_square ? undecided<false>(place, open, mines, hidden)
                                  : undecided<true>(place, open, mines, hidden);
    if (has_row) safe[member * games.rows + place.row] = {{hidden & ~unknown & ~mines}};
  }
  __syncthreads();
  const u32 cells = count * games.rows * games.columns;
  bool* group_mask = mask + first * games.rows * games.columns;
  for (u32 cell = RUN_CELLS * threadIdx.x; cell < cells; cell += RUN_CELLS * GROUP_THREADS) {
    const u32 length = min(cells - cell, u32(RUN_CELLS));
    store_run(group_mask + cell, bytes_of(run_from(games, safe, cell, length)), length);
  }
}
