// Reading many small games out, a byte a cell.
#include "batch_symbols.cuh"

// Does the work of `observe_games` for this block's group.
template <class Word>
__device__ inline void observe_group(const Games& games, GroupMemory& memory, bool with_mask,
                                     u8* symbols, i8* mask) {
  const Group<Word> group = load_group<Word>(games, memory);
  const i64 game = group.first + threadIdx.x;
  if (threadIdx.x < group.count)
    memory.closed_mine[threadIdx.x] = closed_mine_of(games.won[game], games.lost[game]);
  show_group(games, group, with_mask, symbols, mask);
}

// Writes what every cell shows and, `with_mask`, the action mask.
extern "C" __global__ void observe_games(Games games, bool with_mask, u8* symbols, i8* mask) {
  __shared__ GroupMemory memory;
  if (is_narrow(games))
    observe_group<u32>(games, memory, with_mask, symbols, mask);
  else
    observe_group<u64>(games, memory, with_mask, symbols, mask);
}

// Writes where the mines are: one warp a game, so that its stores are consecutive.
extern "C" __global__ void unpack_games(Games games, bool* mask) {
  const u32 cells = games.rows * games.columns;
  for (i64 game = warp_index(); game < games.count; game += warp_count()) {
    for (u32 number = lane(); number < cells; number += WARP) {
      const u32 row = quotient(number, games.per_column);
      const u32 column = number - row * games.columns;
      mask[game * cells + number] = read_row(games, game, row).mine >> column & 1;
    }
  }
}
