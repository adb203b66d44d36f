// Writing rows of bits out as a byte a cell, 16 bytes to a store.
#pragma once
#include "batch.cuh"

// A run is the cells of one store. A thread block starts at a multiple of RUN_CELLS games, so every
// run is aligned, whatever the size of a board.
constexpr int RUN_CELLS = 16;

struct alignas(16) Run {
  u32 words[4];
};

// A small number for each cell of a row: bit n of them all is in digits[n].
template <class Word, int DIGITS>
struct alignas(DIGITS == 4 ? 16 : sizeof(Word)) Digits {
  Word digits[DIGITS];
};

// Lays rows end to end, and returns `length` cells of them, starting at number `cell`. The rows
// must have no bits past their last column. The result may have stray bits past `length`.
template <class Word, int DIGITS>
__device__ inline Digits<u32, DIGITS> run_from(const Games& games, const Digits<Word, DIGITS>* rows,
                                               u32 cell, u32 length) {
  u32 row = quotient(cell, games.per_column);
  const u32 column = cell - row * games.columns;
  Digits<Word, DIGITS> next = rows[row];
  Digits<u32, DIGITS> run;
#pragma unroll
  for (int n = 0; n < DIGITS; n++) run.digits[n] = next.digits[n] >> column;
#pragma unroll 1
  for (u32 taken = games.columns - column; taken < length; taken += games.columns) {
    next = rows[++row];
#pragma unroll
    for (int n = 0; n < DIGITS; n++) run.digits[n] |= u32(next.digits[n]) << taken;
  }
  return run;
}

// Gives each of 16 numbers a byte. The product holds four copies of a nibble, 7 bits apart. So the
// lowest bit of the product's byte n is the nibble's bit n.
template <int DIGITS>
__device__ inline Run bytes_of(const Digits<u32, DIGITS>& run) {
  Run bytes = {};
#pragma unroll
  for (int i = 0; i < 4 * DIGITS; i++) {
    const int word = i % 4, digit = i / 4;
    const u32 nibble = run.digits[digit] >> 4 * word & 15;
    bytes.words[word] |= nibble * (0x00204081u << digit) & 0x01010101u << digit;
  }
  return bytes;
}

// Stores the first `length` bytes of a run. Only the last run of a whole batch can be short.
__device__ inline void store_run(void* address, Run run, u32 length) {
  if (length == RUN_CELLS) {
    *static_cast<Run*>(address) = run;
    return;
  }
  const u64 low = u64(run.words[1]) << 32 | run.words[0];
  const u64 high = u64(run.words[3]) << 32 | run.words[2];
#pragma unroll 1
  for (u32 i = 0; i < length; i++) static_cast<u8*>(address)[i] = (i < 8 ? low : high) >> i % 8 * 8;
}
