// What both ways of laying mines take: placement.cu, and its check in verify_layout.cu.
#pragma once
#include "board.cuh"

// The binary digits in the probability that `scatter` takes. Each costs a random word.
constexpr int DENSITY_DIGITS = 12;

// The cells kept free of mines for the first reveal: part of a 3 x 3 square, bit 3 * row + column.
struct SafeZone {
  i64 top;
  i64 left;
  u64 cells;
};
