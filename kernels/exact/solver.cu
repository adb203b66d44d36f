// The exact solver of small games, a warp a game. It is compiled for one size of board at a time,
// so that a whole position fits in registers.
//
//   cell_sets.cuh, position.cuh             sets of cells, and the rule of one clue
//   tables.cuh, planner.cuh, counting.cuh   each cell's exact risk
//   guessing.cuh, endgame.cuh               the best guess
//   jobs.cuh                                which warp takes which game, and for how long
//
// All lanes of a warp take the same path through whatever votes or shuffles.
#include "batch.cuh"
#include "exact/guessing.cuh"
#include "exact/jobs.cuh"

// How a player has done so far.
struct Effort {
  u32 rounds;  // times that the rule of one clue stalled
  u32 guesses;
};

// The player. Its moves are some cells that are proved safe or, if there are none, one guess.
__device__ inline Status next_moves(const Worker& worker, Position& position, bool may_guess,
                                    Effort& effort, CellSet& moves) {
  Numbers need, room;
  if (!deduce(position, need, room)) return NO_LAYOUT;
  if (any(moves = proved_safe(position))) return SOLVED;
  if (worker.is_late()) return PAUSED;  // only here, where every flood is complete
  const Count count = count_layouts(worker.work, position, need, room);
  if (count.status != SOLVED) return count.status;
  if (!any(moves = proved_safe(position)) && any(position.unknown) && may_guess) {
    int cell;
    const Status status = guess(worker.work, position, count, cell);
    if (status != SOLVED) return status;
    moves = only(cell), effort.guesses++;
  }
  effort.rounds++;
  return SOLVED;
}

// Writes each cell's probability of being a mine, or NaN if it is open.
extern "C" __global__ void __launch_bounds__(WARP, RESIDENT_WARPS)
    game_probabilities(Job job, const u8* symbols, double* risks) {
  const Worker worker(job);
  const Workspace& work = worker.work;
  for (i64 game; (game = worker.take(job)) >= 0;) {
    Position position = read_position(symbols + game * CELLS, job.total_mines);
    const CellSet hidden = position.unknown;
    const Count found = analyse(work, position);
    hand_back(job, game, found.status);
#pragma unroll
    for (int i = 0; i < PARTS; i++) {
      for (int row = i * WARP; row < min(ROWS, (i + 1) * WARP); row++) {
        const RowBits is_hidden =
            from_lane(found.status == SOLVED ? hidden.part[i] : 0, row % WARP);
        const RowBits is_unknown = from_lane(position.unknown.part[i], row % WARP);
        const RowBits is_mine = from_lane(position.mine.part[i], row % WARP);
        for (int column = lane(); column < COLUMNS; column += WARP) {
          double risk = is_hidden >> column & 1 ? double(is_mine >> column & 1) : nan("");
          if ((is_hidden & is_unknown) >> column & 1) {
            const bool is_boxed = work.map[place_at(row, column)] & BOXED;
            risk = is_boxed ? box_risk(work, row, column) : found.interior_risk;
          }
          risks[game * CELLS + row * COLUMNS + column] = risk;
        }
      }
    }
  }
}

// Writes the player's next cell in each game: `first` if the game is ready, and -1 if it is over.
extern "C" __global__ void __launch_bounds__(WARP, RESIDENT_WARPS)
    choose_moves(Job job, const u8* symbols, i64 first, i64* cells) {
  const Worker worker(job);
  for (i64 game; (game = worker.take(job)) >= 0;) {
    Position position = read_position(symbols + game * CELLS, job.total_mines);
    const bool is_lost = any(position.mine), is_ready = !is_lost && !any(position.clue);
    Effort effort = {};
    CellSet moves = {};
    if (!is_lost && !is_ready)
      hand_back(job, game, next_moves(worker, position, true, effort, moves));
    const int cell = first_of(moves);
    if (lane() == 0) cells[game] = is_ready ? first : cell;
  }
}

// Plays the games that have begun. Only this function reads the mines, and it shows the player
// nothing but the numbers of open cells. `proved` keeps the player's mines while a game is paused.
extern "C" __global__ void __launch_bounds__(WARP, RESIDENT_WARPS)
    play_games(Job job, Games games, bool may_guess, void* proved, i64* rounds, i64* guesses) {
  const Worker worker(job);
  for (i64 game; (game = worker.take(job)) >= 0;) {
    Row<RowBits>* rows = stored_rows<RowBits>(games, game);
    RowBits* proved_rows = static_cast<RowBits*>(proved) + game * ROWS;
    const CellSet mines = CELL_SET(row_of(i) < ROWS ? rows[row_of(i)].mine : 0);
    CellSet open = CELL_SET(row_of(i) < ROWS ? rows[row_of(i)].open : 0);
    const CellSet known = CELL_SET(row_of(i) < ROWS ? proved_rows[row_of(i)] : 0);
    const Numbers numbers = count_neighbours(mines);
    Position position = {{}, {}, known, whole_board() & ~known, int(job.total_mines)};
    Effort effort = {};
    Status status = SOLVED;
    while (any(open) && !any(open & mines) && any(whole_board() & ~(open | mines))) {
      position.clue = open;
      position.unknown = position.unknown & ~open;
#pragma unroll
      for (int d = 0; d < 4; d++) position.number.digit[d] = numbers.digit[d] & open;
      CellSet moves;
      status = next_moves(worker, position, may_guess, effort, moves);
      if (status != SOLVED || !any(moves & ~open)) break;
      open = open | moves;  // the rule of one clue does the work of a flood
    }
#pragma unroll
    for (int i = 0; i < PARTS; i++) {
      if (row_of(i) < ROWS) rows[row_of(i)].open = open.part[i];
      if (row_of(i) < ROWS && status != SOLVED) proved_rows[row_of(i)] = position.mine.part[i];
    }
    const u32 safe_cells = size_of(open & ~mines);
    const bool exploded = any(open & mines);
    if (lane() == 0) {
      games.revealed[game] = safe_cells;
      games.won[game] = safe_cells == CELLS - job.total_mines && !exploded;
      games.lost[game] = exploded;
      rounds[game] += effort.rounds;
      guesses[game] += effort.guesses;
    }
    hand_back(job, game, status);
  }
}
