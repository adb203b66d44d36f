// What the verify_*.cu kernels share. They check the whole of a benchmark's result, on the card.
//
// They are written plainly, and apart from the kernels that they check, so that one mistake or one
// faulty unit of the card is unlikely to spoil both in the same way. What looks repeated here is so
// on purpose. They share only the random words, and the indexing of board.cuh.
#pragma once
#include "common.cuh"

constexpr int MAX_LISTED = 16;

// The entries of a check's `findings`, which start at 0. After FIRST_LISTED come pairs: the index
// of a wrong word, and which of its bits are wrong.
enum Finding : u8 { WORDS_CHECKED, WRONG_WORDS, FIRST_LISTED };

// Calls wrong_bits(index) for every word, and notes those for which it is not 0.
//
// The words are counted too, so that a check which never ran is not taken for one that passed.
template <class WrongBits>
__device__ inline void check_words(i64 count, u64* findings, WrongBits wrong_bits) {
  u64 checked = 0;
  for (i64 index = thread_index(); index < count; index += thread_count()) {
    const u64 bits = wrong_bits(index);
    checked++;
    if (bits == 0) continue;
    const u64 number = atomicAdd(findings + WRONG_WORDS, 1ull);
    if (number >= MAX_LISTED) continue;
    findings[FIRST_LISTED + 2 * number] = index;
    findings[FIRST_LISTED + 2 * number + 1] = bits;
  }
  add_to_total(findings + WORDS_CHECKED, checked);
}
