// Many small games of one kind. Each is a board of at most one tile, so a row is one word.
//
// The rows lie one game after another, each as a Row. There are no marks, so two planes are enough.
// A game is ready, until its first reveal. That lays its mines, unless its layout was given.
#pragma once
#include "counts.cuh"

// What the first reveal is promised. See Start in gpucomb/compute/batch_types.py.
enum Start : u8 { START_OPENING, START_SAFE, START_ANY, START_GIVEN };

// What a reset adds to a game's seed.
constexpr u64 SEED_STEP = 1ull << 32;

// A row of both planes. `Word` is u32 for a narrow board, which halves both the memory and the
// work, and otherwise u64.
template <class Word>
struct alignas(2 * sizeof(Word)) Row {
  Word mine;
  Word open;
};

constexpr int NARROW_COLUMNS = 32;

// Kernels take it by value. The arrays after the first have one entry for each game.
struct Games {
  u64* planes;  // see `stored_rows`
  u64* seeds;
  u32* first_cell;  // by its number; it means nothing while the game is ready
  u32* revealed;    // open safe cells
  u32* steps;
  bool* won;
  bool* lost;
  i64 count;
  u32 rows;
  u32 columns;
  u64 slant_down;  // as in Board
  u64 slant_up;
  u32 mines;
  u32 max_steps;    // after which an episode is truncated; 0 for no limit
  u32 group_games;  // how many games a thread block takes. See batch_group.cuh
  u32 per_row;      // the reciprocal of `rows`, for `quotient`
  u32 per_column;   // the reciprocal of `columns`
  u8 start;
};

// Divides a number below 2^25 by a side of the board, with one multiplication. `reciprocal` is
// 2^31 / side, rounded up.
__device__ inline u32 quotient(u32 number, u32 reciprocal) {
  return u64(number) * reciprocal >> 31;
}

__device__ inline bool is_narrow(const Games& games) { return games.columns <= NARROW_COLUMNS; }

// Returns a game's top row in the card's memory.
template <class Word>
__device__ inline Row<Word>* stored_rows(const Games& games, i64 game) {
  return reinterpret_cast<Row<Word>*>(games.planes) + game * games.rows;
}

// Reads a row of a board of any width. Below the board it is empty.
__device__ inline Row<u64> read_row(const Games& games, i64 game, u32 row) {
  if (row >= games.rows) return {0, 0};
  if (!is_narrow(games)) return stored_rows<u64>(games, game)[row];
  const Row<u32> narrow = stored_rows<u32>(games, game)[row];
  return {narrow.mine, narrow.open};
}

// Returns the bits of a row that are cells.
template <class Word>
__device__ inline Word all_columns(const Games& games) {
  return ~Word(0) >> (8 * sizeof(Word) - games.columns);
}

__device__ inline bool is_terminated(const Games& games, i64 game) {
  return games.won[game] || games.lost[game];
}

// Makes a game ready, with a new seed. It leaves the planes to the caller.
__device__ inline void reset_values(const Games& games, i64 game, u64 seed) {
  games.seeds[game] = seed;
  games.first_cell[game] = 0;
  games.revealed[game] = 0;
  games.steps[game] = 0;
  games.won[game] = false;
  games.lost[game] = false;
}

// Returns a row as a reset leaves it.
template <class Word>
__device__ inline Row<Word> after_reset(const Games& games, Row<Word> row) {
  return {games.start == START_GIVEN ? row.mine : 0, 0};
}

template <class Word>
__device__ inline void reset_rows(const Games& games, i64 game) {
  Row<Word>* rows = stored_rows<Word>(games, game);
  for (u32 row = 0; row < games.rows; row++) rows[row] = after_reset(games, rows[row]);
}

// Makes a game ready, with a new seed, and resets its planes too.
__device__ inline void reset_game(const Games& games, i64 game, u64 seed) {
  if (is_narrow(games))
    reset_rows<u32>(games, game);
  else
    reset_rows<u64>(games, game);
  reset_values(games, game, seed);
}
