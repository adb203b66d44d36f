// What a group of games shows. See batch_group.cuh.
#pragma once
#include "batch_group.cuh"

// Returns what the cells of a row show. It counts the mines around all of them at once, with
// bit-sliced adders.
template <class Word>
__device__ inline Digits<Word, 4> symbols_of(const Games& games, const Row<Word>* row,
                                             u8 closed_mine) {
  struct Sum {
    Word low;
    Word carry;
  };
  const auto add = [](Word a, Word b, Word c) { return Sum{a ^ b ^ c, (a & b) | (c & (a | b))}; };
  const auto add_row = [&](Word mines, Word slant) {
    return add(mines << 1 & slant, mines, mines >> 1 & slant);
  };
  const Row<Word> own = *row;
  const Sum above = add_row(row[-1].mine, games.slant_up);
  const Sum below = add_row(row[1].mine, games.slant_down);
  const Sum beside = add(own.mine << 1, 0, own.mine >> 1);
  const Sum ones = add(above.low, below.low, beside.low);
  const Sum carries = add(above.carry, below.carry, beside.carry);
  const Sum twos = add(ones.carry, carries.low, 0);
  const Sum fours = add(twos.carry, carries.carry, 0);

  // In binary HIDDEN is 1001, FLAG is 1010, MINE is 1100 and EXPLODED is 1101.
  const Word numbers = own.open & ~own.mine;
  const Word others = all_columns<Word>(games) & ~numbers;
  const Word flags = closed_mine == FLAG ? own.mine & ~own.open : 0;
  const Word mines = closed_mine == MINE ? own.mine & ~own.open : 0;
  return {{(numbers & ones.low) | (others & ~flags & ~mines), (numbers & twos.low) | flags,
           (numbers & fours.low) | mines | (own.open & own.mine),
           (numbers & fours.carry) | others}};
}

// Returns a bit for each cell of a run, which is set if the cell's game is over. The run starts at
// number `cell` of the group's cells, in the game `member`. The result may
// have stray bits past `length`.
__device__ inline u32 cells_of_ended(const Games& games, const GroupMemory& memory, u32 member,
                                     u32 cell, u32 length) {
  const u32 board_cells = games.rows * games.columns;
  u32 bits = memory.closed_mine[member] == HIDDEN ? 0 : ~0u;
#pragma unroll 1
  for (u32 taken = (member + 1) * board_cells - cell; taken < length; taken += board_cells) {
    const u32 rest = ~0u << taken;
    bits = memory.closed_mine[++member] == HIDDEN ? bits & ~rest : bits | rest;
  }
  return bits;
}

// Returns the action mask of a run: a 1 for each cell that is HIDDEN, or whose game is over. No
// other symbol of a batch is 10x1 in binary.
__device__ inline Run mask_of(const Digits<u32, 4>& symbols, u32 ended) {
  const u32* digits = symbols.digits;
  return bytes_of(Digits<u32, 1>{{(digits[3] & ~digits[2] & digits[0]) | ended}});
}

// Writes what a group shows and, `with_mask`, its action mask. It starts with a barrier.
//
// It goes through as many rows at a time as fit `piece`. First each thread works out a row's
// symbols, and then each thread stores a run.
template <class Word>
__device__ inline void show_group(const Games& games, const Group<Word>& group, bool with_mask,
                                  u8* symbols, i8* mask) {
  constexpr u32 PIECE_ROWS = PIECE_BYTES / sizeof(Digits<Word, 4>);
  Digits<Word, 4>* piece = reinterpret_cast<Digits<Word, 4>*>(group.memory.piece);
  const u32 group_rows = group.count * games.rows;
  for (u32 top = 0; top < group_rows; top += PIECE_ROWS) {
    const u32 rows = min(group_rows - top, PIECE_ROWS);
    __syncthreads();
#pragma unroll 1
    for (u32 i = threadIdx.x; i < rows; i += GROUP_THREADS) {
      const u32 member = quotient(top + i, games.per_row);
      const Row<Word>* row = group.rows + top + i + member + 1;
      piece[i] = symbols_of(games, row, group.memory.closed_mine[member]);
    }
    __syncthreads();
    const i64 start = (group.first * games.rows + top) * games.columns;
    const u32 cells = rows * games.columns;
#pragma unroll 1
    for (u32 cell = RUN_CELLS * threadIdx.x; cell < cells; cell += RUN_CELLS * GROUP_THREADS) {
      const u32 length = min(cells - cell, u32(RUN_CELLS));
      const Digits<u32, 4> run = run_from(games, piece, cell, length);
      store_run(symbols + start + cell, bytes_of(run), length);
      if (!with_mask) continue;
      const u32 member = quotient(top + quotient(cell, games.per_column), games.per_row);
      const u32 ended =
          cells_of_ended(games, group.memory, member, top * games.columns + cell, length);
      store_run(mask + start + cell, mask_of(run, ended), length);
    }
  }
}
