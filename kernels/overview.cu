// The far level of detail: one thread and one texel for each bin that `bin_counts` counted.
//
// `texels` is an OpenGL buffer, from which the board's texture is filled on the card.
#include "glyph_grid.cuh"

// Linear RGB. The first four go with a bin's fractions: open, exploded, flagged and other cells.
struct Palette {
  float open[3];
  float exploded[3];
  float flagged[3];
  float closed[3];
  float boundary[3];  // added where open and closed cells meet
  float tint[3];
};

// Raises a fraction to `least`, unless it is 0, so that one cell among a million still shows.
__device__ inline float noticeable(float fraction, float least) {
  return fraction > 0.0f ? max(fraction, least) : 0.0f;
}

// Writes each bin's colour: a mix of the palette's, shaded by the ripples.
extern "C" __global__ void overview(const float4* __restrict__ fractions, Palette palette,
                                    GlyphGrid grid, Ripples ripples, float4* __restrict__ texels) {
  for (i64 i = thread_index(); i < i64(grid.rows) * grid.columns; i += thread_count()) {
    const float4 bin = fractions[i];
    const float open = noticeable(bin.x, 0.05f);
    const float exploded = noticeable(bin.y, 0.5f);
    const float flagged = noticeable(bin.z, 0.1f);
    const float closed = bin.w;
    // The cube keeps this faint inside an opening, where the only closed cells are its mines.
    const float boundary = open * closed * closed * closed;
    const float2 corner = corner_of(grid, u32(i));
    const float wave = ripple_sum(ripples, corner.x, corner.y);

    const auto channel = [&](int c) {
      const float mixed = open * palette.open[c] + boundary * palette.boundary[c] +
                          exploded * palette.exploded[c] + flagged * palette.flagged[c] +
                          closed * palette.closed[c];
      return mixed * shade_of(wave) + palette.tint[c] * tint_of(wave);
    };
    texels[i] = make_float4(channel(0), channel(1), channel(2), 1.0f);
  }
}
