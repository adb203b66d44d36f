// Testing memory. A pattern differs in every word, so data that lands at a wrong address is seen.
#include "splitmix.cuh"
#include "verify.cuh"

__device__ inline u64 pattern(u64 key, bool invert, i64 index) {
  return invert ? ~random_word(key, index) : random_word(key, index);
}

extern "C" __global__ void write_pattern(u64* words, i64 count, u64 key, bool invert) {
  for (i64 index = thread_index(); index < count; index += thread_count())
    words[index] = pattern(key, invert, index);
}

extern "C" __global__ void check_pattern(const u64* words, i64 count, u64 key, bool invert,
                                         u64* findings) {
  check_words(count, findings,
              [&](i64 index) { return words[index] ^ pattern(key, invert, index); });
}

extern "C" __global__ void check_equal(const u64* words, const u64* expected, i64 count,
                                       u64* findings) {
  check_words(count, findings, [&](i64 index) { return words[index] ^ expected[index]; });
}
