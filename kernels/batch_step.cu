// Playing many small games, a group at a time. See batch_group.cuh.
#include "batch_lists.cuh"
#include "batch_symbols.cuh"

// What a step is given, besides its arrays. It is one argument, since each costs the host time.
//
// With `reset_ended`, a game that has ended is reset instead. A cell's number that is below `least`
// or past the last cell is a mistake, and its game passes. A game that is over may always pass.
struct Step {
  Games games;
  u64* first_mistake;  // the lowest game with a mistake, which the host reads later
  i64 least;
  bool is_wide;  // whether numbers take 8 bytes or 4: taking both spares a launch to convert them
  bool reset_ended;
};

// Where a step's results go, with an entry for each game.
struct StepResults {
  i64* opened;  // or null
  double* rewards;
  bool* terminated;
  bool* truncated;
  bool* won;  // or null
};

// Takes one step in each game of a group.
template <class Word>
__device__ inline void step_group(const Step& step, const void* cells, StepResults results,
                                  const Group<Word>& group, SlowGames& slow) {
  const Games& games = step.games;
  const u32 board_cells = games.rows * games.columns;
  const bool has_game = threadIdx.x < group.count;  // the other threads only help with the lists
  const u32 member = has_game ? threadIdx.x : 0;
  const i64 game = group.first + member;
  const i64 number = step.is_wide ? static_cast<const i64*>(cells)[game]
                                  : static_cast<const int*>(cells)[game];
  const u64 seed = games.seeds[game];
  u32 revealed = games.revealed[game];
  u32 steps = games.steps[game];
  bool won = games.won[game];
  bool lost = games.lost[game];
  const auto is_out_of_steps = [&] { return games.max_steps != 0 && steps >= games.max_steps; };
  if (threadIdx.x == 0) slow.starts = slow.floods = 0;
  __syncthreads();

  const i64 least = won || lost ? -1 : step.least;
  const bool moves = has_game && least <= number && number < board_cells;
  const bool resets = moves && step.reset_ended && (won || lost || is_out_of_steps());
  const bool reveals = moves && !resets && number >= 0 && !won && !lost;
  const bool starts = reveals && revealed == 0 && games.start != START_GIVEN;
  if (has_game && !moves) atomicMin(step.first_mistake, u64(game));
  if (resets) games.seeds[game] = seed + SEED_STEP;
  if (resets || starts) games.first_cell[game] = resets ? 0 : number;
  if (starts) add_to_list(slow, slow.starts, number);
  lay_listed(games, group, slow);

  u32 safe_cells = 0;
  bool exploded = false;
  int flood_place = -1;
  if (reveals) {
    const Spot<Word> spot = spot_numbered<Word>(games, number);
    Row<Word>* row = rows_of(games, group, member) + spot.row;
    if (spot.bit & ~row->open) {
      row->open |= spot.bit;
      exploded = spot.bit & row->mine;
      safe_cells = !exploded;
      if (spot.bit & zeros_of(games, row[-1].mine, row->mine, row[1].mine))
        flood_place = add_to_list(slow, slow.floods, number);
      else if (!starts)
        stored_rows<Word>(games, game)[spot.row] = *row;  // which is all that changes
    }
  }
  flood_listed(games, group, slow);

  if (has_game) {
    if (flood_place >= 0) safe_cells += slow.numbers[flood_place];
    games.revealed[game] = revealed = resets ? 0 : revealed + safe_cells;
    games.steps[game] = steps = resets ? 0 : steps + moves;
    if (safe_cells != 0) won = revealed == board_cells - games.mines;
    games.won[game] = won = won && !resets;
    games.lost[game] = lost = (lost && !resets) || exploded;
    if (results.opened) results.opened[game] = safe_cells;
    // A dividend of 0 would take the division's slow path.
    const double share = double(max(safe_cells, 1u)) / (board_cells - games.mines);
    results.rewards[game] = exploded ? -1 : safe_cells != 0 ? share : 0;
    results.terminated[game] = won || lost;
    results.truncated[game] = is_out_of_steps();
    if (results.won) results.won[game] = won;
    group.memory.closed_mine[member] = closed_mine_of(won, lost);
    const bool has_changed = starts || flood_place >= 0;
    group.memory.rewrite[member] =
        resets ? REWRITE_EMPTY : has_changed ? REWRITE_AS_THEY_ARE : REWRITE_NOT;
  }
  store_group(games, group);
}

// Resets the members of a group that the step has ended, and writes which those were. Each thread
// reads only the results that it has written itself.
template <class Word>
__device__ inline void reset_after_step(const Games& games, const Group<Word>& group,
                                        StepResults results, bool* ended) {
  if (threadIdx.x < group.count) {
    const i64 game = group.first + threadIdx.x;
    const bool resets = results.terminated[game] || results.truncated[game];
    ended[game] = resets;
    if (resets) reset_values(games, game, games.seeds[game] + SEED_STEP);
    group.memory.closed_mine[threadIdx.x] = HIDDEN;  // since no game is over any more
    group.memory.rewrite[threadIdx.x] = resets ? REWRITE_EMPTY : REWRITE_NOT;
  }
  store_group(games, group);
}

// The three kernels below take one step in every game, and `cells` holds a cell's number for each.
// They differ in what else they do while the games are still in shared memory.

// It does nothing else.
extern "C" __global__ void __launch_bounds__(GROUP_THREADS, RESIDENT_GROUPS)
    step_games(Step step, const void* cells, i64* opened, double* rewards, bool* terminated,
               bool* truncated) {
  __shared__ GroupMemory memory;
  __shared__ SlowGames slow;
  const StepResults results = {opened, rewards, terminated, truncated, nullptr};
  if (is_narrow(step.games))
    step_group(step, cells, results, load_group<u32>(step.games, memory), slow);
  else
    step_group(step, cells, results, load_group<u64>(step.games, memory), slow);
}

template <class Word>
__device__ inline void step_and_show(const Step& step, const void* cells, StepResults results,
                                     const Group<Word>& group, SlowGames& slow, u8* symbols,
                                     i8* mask) {
  step_group(step, cells, results, group, slow);
  show_group(step.games, group, true, symbols, mask);
}

// It writes what the games then show, as `observe_games` would.
extern "C" __global__ void __launch_bounds__(GROUP_THREADS, RESIDENT_GROUPS)
    step_and_observe(Step step, const void* cells, double* rewards, bool* terminated,
                     bool* truncated, bool* won, u8* symbols, i8* mask) {
  __shared__ GroupMemory memory;
  __shared__ SlowGames slow;
  const StepResults results = {nullptr, rewards, terminated, truncated, won};
  if (is_narrow(step.games))
    step_and_show(step, cells, results, load_group<u32>(step.games, memory), slow, symbols, mask);
  else
    step_and_show(step, cells, results, load_group<u64>(step.games, memory), slow, symbols, mask);
}

// Where `step_and_reset` writes, besides the StepResults.
struct ResetResults {
  u8* symbols;
  i8* mask;
  u8* final_symbols;
  i8* final_mask;
  bool* ended;
};

template <class Word>
__device__ inline void step_show_and_reset(const Step& step, const void* cells, StepResults results,
                                           const Group<Word>& group, SlowGames& slow,
                                           ResetResults out) {
  step_and_show(step, cells, results, group, slow, out.final_symbols, out.final_mask);
  __syncthreads();  // the masks read `closed_mine`, which the resets write
  reset_after_step(step.games, group, results, out.ended);
  show_group(step.games, group, true, out.symbols, out.mask);
}

// It writes what the games then show to the `final_` arrays, resets the games that have ended, and
// writes what all show after that. This is Gymnasium's SameStep.
extern "C" __global__ void __launch_bounds__(GROUP_THREADS, RESIDENT_GROUPS)
    step_and_reset(Step step, const void* cells, double* rewards, bool* terminated, bool* truncated,
                   bool* won, u8* symbols, i8* mask, u8* final_symbols, i8* final_mask,
                   bool* ended) {
  __shared__ GroupMemory memory;
  __shared__ SlowGames slow;
  const StepResults results = {nullptr, rewards, terminated, truncated, won};
  const ResetResults out = {symbols, mask, final_symbols, final_mask, ended};
  if (is_narrow(step.games))
    step_show_and_reset(step, cells, results, load_group<u32>(step.games, memory), slow, out);
  else
    step_show_and_reset(step, cells, results, load_group<u64>(step.games, memory), slow, out);
}

// Resets every game, or those that `which` has set. Each goes on to its next seed.
extern "C" __global__ void reset_games(Games games, bool every, const bool* which) {
  for (i64 game = thread_index(); game < games.count; game += thread_count())
    if (every || which[game]) reset_game(games, game, games.seeds[game] + SEED_STEP);
}

// Resets every game, and gives them consecutive seeds.
extern "C" __global__ void seed_games(Games games, u64 first_seed) {
  for (i64 game = thread_index(); game < games.count; game += thread_count())
    reset_game(games, game, first_seed + game);
}
