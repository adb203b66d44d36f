// Matrices for a burn-in's products, and Freivalds' test of those products.
//
// If C = A B, then C r = A (B r) for any vector r. Products of whole numbers are exact, so both
// sides are worked out in 64-bit integers, which wrap around. They share no unit of the card with
// the floating-point product. With odd entries in r, one wrong entry of C always shows.
//
// A matrix is square, and its numbers are floats of `width` bytes: 2, 4 or 8.
#include "splitmix.cuh"

// NVRTC has no header for half precision. These two handle only the values that are needed.
__device__ inline unsigned short to_half(float value) {
  const u32 bits = __float_as_uint(value);
  return value == 0 ? 0 : (bits >> 16 & 0x8000) | (((bits & 0x7fffffff) >> 13) - (112 << 10));
}

__device__ inline float from_half(u32 bits) {
  return __uint_as_float((bits & 0x8000) << 16 | (bits & 0x7fff) << 13) * 0x1p112f +
         ((bits & 0x7c00) == 0 && (bits & 0x3ff) != 0 ? 0.5f : 0);  // a subnormal is not whole
}

// Fills a matrix with random whole numbers from -most to most, each times `scale`.
extern "C" __global__ void fill_matrix(void* matrix, u32 width, i64 count, u64 key, u32 most,
                                       double scale) {
  for (i64 index = thread_index(); index < count; index += thread_count()) {
    const i64 draw = (random_word(key, index) >> 32) * (2 * most + 1) >> 32;
    const double value = (draw - most) * scale;
    if (width == 2) static_cast<unsigned short*>(matrix)[index] = to_half(value);
    if (width == 4) static_cast<float*>(matrix)[index] = value;
    if (width == 8) static_cast<double*>(matrix)[index] = value;
  }
}

// What a number that is not whole counts as. It is odd, and far larger than any right value.
constexpr u64 NOT_WHOLE = 0x5555555555555555ull;

__device__ inline u64 as_integer(float value) {
  return fabsf(value) <= 0x1p24f && value == int(value) ? u64(i64(int(value))) : NOT_WHOLE;
}

__device__ inline u64 as_integer(double value) {
  return fabs(value) <= 0x1p53 && value == i64(value) ? u64(i64(value)) : NOT_WHOLE;
}

// Multiplies a matrix of whole numbers by a vector, modulo 2^64. A warp takes a row.
extern "C" __global__ void multiply_whole(const void* matrix, u32 width, i64 side,
                                          const u64* vector, u64* result) {
  for (i64 row = warp_index(); row < side; row += warp_count()) {
    u64 sum = 0;
    for (i64 column = lane(); column < side; column += WARP) {
      const i64 at = row * side + column;
      const u64 number =
          width == 2   ? as_integer(from_half(static_cast<const unsigned short*>(matrix)[at]))
          : width == 4 ? as_integer(static_cast<const float*>(matrix)[at])
                       : as_integer(static_cast<const double*>(matrix)[at]);
      sum += number * vector[column];
    }
    sum = warp_sum(sum);
    if (lane() == 0) result[row] = sum;
  }
}
