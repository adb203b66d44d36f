// Every float that `blocks` wrote, against its formula in double precision. See verify.cuh.
#include "blocks.cuh"
#include "verify.cuh"

__device__ inline double reference_wave(const Ripples& ripples, double x, double z) {
  double wave = 0;
#pragma unroll 1
  for (u32 i = 0; i < ripples.count; i++) {
    const double dx = x - ripples.rings[i][0];
    const double dz = z - ripples.rings[i][1];
    const double behind = ripples.rings[i][2] - sqrt(dx * dx + dz * dz) / ripples.unit;
    if (0 < behind && behind < RIPPLE_WIDTH)
      wave += (1 - cospi(2 * behind / RIPPLE_WIDTH)) * ripples.rings[i][3];
  }
  return wave;
}

// In its findings a "word" is an instance, with one bit for each of its eight floats.
extern "C" __global__ void check_blocks(const u8* glyphs, const Style* styles, GlyphGrid grid,
                                        Ripples ripples, const Instance* instances, u64* findings) {
  check_words(i64(grid.rows) * grid.columns * GLYPH_BLOCKS, findings, [&](i64 index) {
    const i64 cell = index / GLYPH_BLOCKS;
    const int block = index % GLYPH_BLOCKS;
    const i64 column = cell % grid.columns;
    const double offset = column % 2 ? grid.column_offset[1] : grid.column_offset[0];
    const double x = double(column) * grid.pitch[0] + block % GLYPH_WIDTH;
    const double z = double(cell / grid.columns) * grid.pitch[1] + offset + block / GLYPH_WIDTH;
    const double wave = reference_wave(ripples, x, z);
    const Style& style = styles[glyphs[cell]];
    const bool raised = style.bitmap >> block & 1;
    const auto channel = [&](int c) {
      if (raised) return style.raised[c] * (1 - wave / 20);
      return style.plain[c] * (1 - wave / 20) + style.tint[c] * wave * wave / 4;
    };

    const Instance got = instances[index];
    u64 wrong = 0;
    const auto compare = [&](int bit, float value, double expected) {
      // A position may be large and must still be close. A colour's error grows with the wave.
      const double tolerance = 2e-3 + (bit < 4 ? 1e-6 : 1e-3) * fabs(expected);
      if (!(fabs(value - expected) <= tolerance)) wrong |= 1 << bit;  // a NaN is wrong too
    };
    const double y = style.height + (raised ? 0.5 : 0) - wave / 2;
    compare(0, got.position.x, grid.origin[0] + grid.scale * x);
    compare(1, got.position.y, grid.origin[1] + grid.scale * y);
    compare(2, got.position.z, grid.origin[2] + grid.scale * z);
    compare(3, got.position.w, grid.scale * (raised ? 1 : style.plain_size));
    compare(4, got.colour.x, channel(0));
    compare(5, got.colour.y, channel(1));
    compare(6, got.colour.z, channel(2));
    compare(7, got.colour.w, raised ? style.glow : 0);
    return wrong;
  });
}
