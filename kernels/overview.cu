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

// One cell among a million must still show, so any at all take at least this much of a texel.
__device__ inline float noticeable(float share, float least) {
  return share > 0.0f ? max(share, least) : 0.0f;
}

extern "C" __global__ void overview(const float4* __restrict__ fractions, Palette palette, GlyphGrid grid,
                                    Ripples ripples, float4* __restrict__ texels) {
  for (i64 i = thread_index(); i < i64(grid.rows) * grid.columns; i += thread_count()) {
    const float4 share = fractions[i];
    const float open = noticeable(share.x, 0.05f), closed = share.w;
    const float exploded = noticeable(share.y, 0.5f), flagged = noticeable(share.z, 0.1f);
    const float boundary = open * closed * closed * closed;  // faint among the mines of an opening
    const float2 corner = corner_of(grid, u32(i));
    const float wave = ripple_sum(ripples, corner.x, corner.y);

    const auto channel = [&](int c) {
      const float still = open * palette.open[c] + boundary * palette.boundary[c] +
                          exploded * palette.exploded[c] + flagged * palette.flagged[c] +
                          closed * palette.closed[c];
      return still * shade_of(wave) + palette.tint[c] * tint_of(wave);
    };
    texels[i] = make_float4(channel(0), channel(1), channel(2), 1.0f);
  }
}
