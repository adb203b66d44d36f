// The far level of detail: one thread and one texel for each bin that `bin_counts` counted.
//
// `colour_bins` runs once after each count, and `overview` in each frame. `texels` is an OpenGL
// buffer, from which the board's texture is filled on the card.
#include "glyph_grid.cuh"

// Linear RGB. The first four go with a bin's fractions: open, exploded, flagged and other cells.
struct Palette {
  float open[3];
  float exploded[3];
  float flagged[3];
  float closed[3];
  float boundary[3];  // added where open and closed cells meet
  float last[3];      // a bin with any closed cell, once those are rare
  float clean[3];     // these three go with a bin's outcomes: see sectors.cu
  float scarred[3];
  float mine[3];
  float tint[3];
};

// Raises a fraction to `least`, unless it is 0, so that one cell among a million still shows.
__device__ inline float noticeable(float fraction, float least) {
  return fraction > 0.0f ? max(fraction, least) : 0.0f;
}

// Writes each bin's colour: a mix of the palette's. `first_diagonal` is the first bin's row plus
// its column, which keeps the stripes of scarred sectors in place as the view moves.
extern "C" __global__ void colour_bins(const float4* __restrict__ fractions, bool has_outcomes,
                                       const float4* __restrict__ outcomes, Palette palette,
                                       bool shows_last, u32 rows, u32 columns, i64 first_diagonal,
                                       float4* __restrict__ colours) {
  for (i64 i = thread_index(); i < i64(rows) * columns; i += thread_count()) {
    const float4 bin = fractions[i];
    const float open = noticeable(bin.x, 0.05f);
    const float exploded = noticeable(bin.y, 0.5f);
    const float flagged = noticeable(bin.z, 0.1f);
    const float closed = bin.w;
    // The cube keeps this faint inside an opening, where the only closed cells are its mines.
    const float boundary = open * closed * closed * closed;

    // These are painted over that mix, in this order.
    const float4 outcome = has_outcomes ? outcomes[i] : make_float4(0, 0, 0, 0);
    // One unfinished sector dims its bin, so that it can be found.
    const float strength = outcome.x + outcome.y > 0.999999f ? 0.9f : 0.5f;
    const float clean = strength * noticeable(outcome.x, 0.25f);
    const bool is_stripe = (first_diagonal + i / columns + i % columns) & 2;
    const float scarred = is_stripe ? strength * noticeable(outcome.y, 0.25f) : 0.0f;
    const float mine = noticeable(outcome.z, 0.15f);
    const float last = shows_last && closed > 0.0f ? 1.0f : 0.0f;

    const auto channel = [&](int c) {
      float mixed = open * palette.open[c] + boundary * palette.boundary[c] +
                    exploded * palette.exploded[c] + flagged * palette.flagged[c] +
                    closed * palette.closed[c];
      mixed += clean * (palette.clean[c] - mixed);
      mixed += scarred * (palette.scarred[c] - mixed);
      mixed += mine * (palette.mine[c] - mixed);
      return mixed + last * (palette.last[c] - mixed);
    };
    colours[i] = make_float4(channel(0), channel(1), channel(2), 1.0f);
  }
}

// Writes each bin's colour, shaded by the ripples.
extern "C" __global__ void overview(const float4* __restrict__ colours, Palette palette,
                                    GlyphGrid grid, Ripples ripples, float4* __restrict__ texels) {
  for (i64 i = thread_index(); i < i64(grid.rows) * grid.columns; i += thread_count()) {
    const float4 colour = colours[i];
    const float2 corner = corner_of(grid, u32(i));
    const float wave = ripple_sum(ripples, corner.x, corner.y);
    const auto shaded = [&](float value, int c) {
      return value * shade_of(wave) + palette.tint[c] * tint_of(wave);
    };
    texels[i] = make_float4(shaded(colour.x, 0), shaded(colour.y, 1), shaded(colour.z, 2), colour.w);
  }
}
