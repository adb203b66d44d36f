// Cells and their neighbours in the rows of a small game. `Word` is as in batch.cuh.
#pragma once
#include "batch.cuh"

// A cell, as its row and its bit in that row.
template <class Word>
struct Spot {
  u32 row;
  Word bit;
};

template <class Word>
__device__ inline Spot<Word> spot_numbered(const Games& games, u32 number) {
  const u32 row = quotient(number, games.per_column);
  return {row, Word(1) << (number - row * games.columns)};
}

// Returns the cells of a row that would open as 0.
template <class Word>
__device__ inline Word zeros_of(const Games& games, Word above, Word mines, Word below) {
  const Word beside = mines | (above & Word(games.slant_down)) | (below & Word(games.slant_up));
  return ~(above | mines | below | beside << 1 | beside >> 1) & all_columns<Word>(games);
}

// Some cells of a row and all that they touch: in the row above, in their own, and below.
template <class Word>
struct Touched {
  Word above;
  Word middle;
  Word below;
};

template <class Word>
__device__ inline Touched<Word> touched_by(const Games& games, Word cells) {
  const auto widened = [&](Word beside) {
    return (cells | beside << 1 | beside >> 1) & all_columns<Word>(games);
  };
  return {widened(cells & Word(games.slant_up)), widened(cells),
          widened(cells & Word(games.slant_down))};
}

template <class Word>
__device__ inline u32 count_bits(Touched<Word> cells) {
  return count_bits(cells.above) + count_bits(cells.middle) + count_bits(cells.below);
}
