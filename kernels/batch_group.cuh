// A group: some consecutive games, which one thread block holds in its shared memory.
//
// In shared memory a thread can walk over one game's rows at little cost, while the card's memory
// is still read and written in order. The whole block must call each function that has a barrier.
//
// A launch must have one block for each group, of GROUP_THREADS threads. A group has at most a
// game for each thread.
#pragma once
#include "batch_bytes.cuh"

constexpr int GROUP_THREADS = 128;
constexpr int GROUP_BYTES = 17424;  // for the rows: enough for 128 expert games, or 16 of any size
constexpr int PIECE_BYTES = 4096;   // for the symbols of the rows that are being written out
constexpr int RESIDENT_GROUPS = 8;  // on a multiprocessor: a launch bound that limits the registers

// What `store_group` must do with a game's rows.
enum Rewrite : u8 { REWRITE_NOT, REWRITE_AS_THEY_ARE, REWRITE_EMPTY };

struct GroupMemory {
  Run rows[GROUP_BYTES / sizeof(Run)];
  Run piece[PIECE_BYTES / sizeof(Run)];
  u8 closed_mine[GROUP_THREADS];  // what each game's mines show, unless they are open
  Rewrite rewrite[GROUP_THREADS];
};

// In `rows`, a border lies above and below each game: a row with no mines, and nothing to open.
template <class Word>
struct Group {
  i64 first;  // the number of its first game in the batch
  u32 count;  // of its games, which are its *members*
  Row<Word>* rows;
  GroupMemory& memory;
};

__device__ inline i64 first_of_group(const Games& games) {
  return i64(blockIdx.x) * games.group_games;
}

__device__ inline u32 count_of_group(const Games& games) {
  return min(games.count - first_of_group(games), i64(games.group_games));
}

// Returns the top row of one of a group's games.
template <class Word>
__device__ inline Row<Word>* rows_of(const Games& games, const Group<Word>& group, u32 member) {
  return group.rows + member * (games.rows + 1) + 1;
}

// Returns what a mine shows, unless it is open.
__device__ inline u8 closed_mine_of(bool won, bool lost) {
  return won ? FLAG : lost ? MINE : HIDDEN;
}

// Copies this block's games into shared memory. They may be read after the next barrier.
template <class Word>
__device__ inline Group<Word> load_group(const Games& games, GroupMemory& memory) {
  const Group<Word> group = {first_of_group(games), count_of_group(games),
                             reinterpret_cast<Row<Word>*>(memory.rows), memory};
  const Row<Word>* stored = stored_rows<Word>(games, group.first);
  const u32 last = group.count * games.rows - 1;
  constexpr int AT_ONCE = 4;  // loads with no branch between them are under way together
#pragma unroll 1
  for (u32 start = threadIdx.x; start <= last; start += AT_ONCE * GROUP_THREADS) {
    Row<Word> loaded[AT_ONCE];
#pragma unroll
    for (int i = 0; i < AT_ONCE; i++) loaded[i] = stored[min(start + i * GROUP_THREADS, last)];
#pragma unroll
    for (int i = 0; i < AT_ONCE; i++) {
      const u32 row = start + i * GROUP_THREADS;
      if (row <= last) group.rows[row + quotient(row, games.per_row) + 1] = loaded[i];
    }
  }
  for (u32 border = threadIdx.x; border <= group.count; border += GROUP_THREADS)
    group.rows[border * (games.rows + 1)] = {0, ~Word(0)};
  return group;
}

// Copies back the games that `rewrite` names, a thread a row. It starts with a barrier.
//
// If each game's thread stored its own rows, a step of 10 x 10 would take an H100 30% longer.
template <class Word>
__device__ inline void store_group(const Games& games, const Group<Word>& group) {
  Row<Word>* stored = stored_rows<Word>(games, group.first);
  __syncthreads();
#pragma unroll 2
  for (u32 i = threadIdx.x; i < group.count * games.rows; i += GROUP_THREADS) {
    const u32 member = quotient(i, games.per_row);
    const Rewrite rewrite = group.memory.rewrite[member];
    Row<Word>& row = group.rows[i + member + 1];
    if (rewrite == REWRITE_EMPTY) row = after_reset(games, row);
    if (rewrite != REWRITE_NOT) stored[i] = row;
  }
}
