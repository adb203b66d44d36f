// The size and the style of a glyph in blocks, for blocks.cu and its check in verify_blocks.cu.
#pragma once
#include "glyph_grid.cuh"

constexpr int GLYPH_WIDTH = 5;
constexpr int GLYPH_BLOCKS = 35;

// How a theme draws one glyph.
struct Style {
  u64 bitmap;        // the raised blocks, with bit 5 * row + column
  float raised[3];   // the colour of the raised blocks
  float plain[3];    // the colour of the others
  float height;      // of the plain blocks
  float glow;        // how much light the raised blocks emit
  float plain_size;  // 0 leaves only the raised blocks, as lettering does
  float tint[3];     // added to plain blocks in the trough of a ripple
};
