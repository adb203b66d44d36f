// Masks of cells that come into many small games: as layouts, and as cells to open.
#include "batch_lists.cuh"

// Returns one row of a mask, by its number among all rows of the batch.
template <class Word>
__device__ inline Word packed_row(const Games& games, const bool* mask, i64 row) {
  Word bits = 0;
  for (u32 column = 0; column < games.columns; column++)
    bits |= Word(mask[row * games.columns + column]) << column;
  return bits;
}

// Gives every game a layout with all its cells hidden, and adds its mines to its count.
extern "C" __global__ void pack_games(Games games, const bool* mask, u32* counts) {
  for (i64 row = thread_index(); row < games.count * games.rows; row += thread_count()) {
    const u64 mines = packed_row<u64>(games, mask, row);
    if (is_narrow(games)) stored_rows<u32>(games, 0)[row] = {u32(mines), 0};
    else stored_rows<u64>(games, 0)[row] = {mines, 0};
    atomicAdd(counts + row / games.rows, u32(count_bits(mines)));
  }
}

// Returns the number of a game's first open cell, or -1.
template <class Word>
__device__ inline int first_open(const Games& games, const Row<Word>* rows) {
  for (u32 row = 0; row < games.rows; row++)
    if (rows[row].open) return row * games.columns + __ffsll(rows[row].open) - 1;
  return -1;
}

template <class Word>
__device__ inline void reveal_in_group(const Games& games, const Group<Word>& group,
                                       SlowGames& slow, const bool* mask, i64* opened) {
  if (threadIdx.x == 0) slow.starts = 0;
  __syncthreads();
  for (u32 i = threadIdx.x; i < group.count * games.rows; i += GROUP_THREADS) {
    const u32 member = quotient(i, games.per_row);
    const Word cells = packed_row<Word>(games, mask, group.first * games.rows + i);
    if (!is_terminated(games, group.first + member)) group.rows[i + member + 1].open |= cells;
  }
  __syncthreads();

  const i64 game = group.first + threadIdx.x;
  const bool has_game = threadIdx.x < group.count, plays = has_game && !is_terminated(games, game);
  Row<Word>* rows = rows_of(games, group, plays ? threadIdx.x : 0);
  const bool is_unlaid = plays && games.revealed[game] == 0 && games.start != START_GIVEN;
  const int first = is_unlaid ? first_open(games, rows) : -1;
  if (first >= 0) add_to_list(slow, slow.starts, games.first_cell[game] = first);
  lay_listed(games, group, slow);

  if (has_game) {
    opened[game] = 0;
    games.steps[game]++;
    group.memory.rewrite[threadIdx.x] = plays ? REWRITE_AS_THEY_ARE : REWRITE_NOT;
  }
  if (plays) {
    flood_from(games, rows, ~0ull >> (64 - games.rows));
    u32 revealed = 0;
    bool exploded = false;
    for (u32 row = 0; row < games.rows; row++) {
      revealed += count_bits(Word(rows[row].open & ~rows[row].mine));
      exploded |= (rows[row].open & rows[row].mine) != 0;
    }
    opened[game] = revealed - games.revealed[game];
    games.revealed[game] = revealed;
    games.won[game] = !exploded && revealed == games.rows * games.columns - games.mines;
    games.lost[game] = exploded;
  }
  store_group(games, group);
}

// Opens every cell of a mask as one move, and writes how many safe cells opened in each game.
extern "C" __global__ void reveal_masks(Games games, const bool* mask, i64* opened) {
  __shared__ GroupMemory memory;
  __shared__ SlowGames slow;
  if (is_narrow(games)) reveal_in_group(games, load_group<u32>(games, memory), slow, mask, opened);
  else reveal_in_group(games, load_group<u64>(games, memory), slow, mask, opened);
}
