// Flooding one small game, with one thread, in shared memory.
#pragma once
#include "batch_rows.cuh"

__device__ inline u32 reversed(u32 word) { return __brev(word); }
__device__ inline u64 reversed(u64 word) { return __brevll(word); }

// Extends `filled` along its row through `passable`. Adding the two sends a carry from each filled
// cell to the end of its run of passable ones. Reversing the bits does the same to the left.
template <class Word>
__device__ inline Word fill_across(Word filled, Word passable) {
  const Word rightward = (passable + filled) ^ passable;
  const Word leftward = reversed(reversed(passable) + reversed(filled)) ^ passable;
  return filled | ((rightward | leftward) & passable);
}

// Floods from the open zeros of the rows in `worklist`, and counts the cells that open.
//
// The worklist is one word, with a bit for each row that has gained a cell. Visiting a row extends
// its open zeros along it, and opens what they touch.
template <class Word>
__device__ inline u32 flood_from(const Games& games, Row<Word>* rows, u64 worklist) {
  u32 opened = 0;
  while (worklist != 0) {
    const u64 own = worklist & -worklist;
    Row<Word>* row = rows + __ffsll(worklist) - 1;
    const Row<Word> above = row[-1], middle = row[0], below = row[1];
    const Word passable = zeros_of(games, above.mine, middle.mine, below.mine);
    const Touched<Word> touched = touched_by(games, fill_across(middle.open & passable, passable));
    const Touched<Word> gained = {touched.above & ~above.open, touched.middle & ~middle.open,
                                  touched.below & ~below.open};
    opened += count_bits(gained);
    row[0].open = middle.open | gained.middle;
    if (gained.above != 0) row[-1].open = above.open | gained.above;  // so never a border
    if (gained.below != 0) row[1].open = below.open | gained.below;
    worklist ^= own;
    worklist |= (gained.above != 0 ? own >> 1 : 0) | (gained.below != 0 ? own << 1 : 0);
  }
  return opened;
}
