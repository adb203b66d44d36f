// The far level of detail. A texel is a bin of cells, coloured by kernels/overview.cu.
#include "hdr.glsl"

uniform sampler2D bins;
uniform vec2 texture_size;
uniform vec2 covered;  // how many bins the rectangle spans; the last may be cut short
uniform vec2 column_offset;  // how far even and odd columns of bins are moved down

varying vec2 uv;

void main() {
  vec2 at = uv * covered;  // in bins
  vec2 per_pixel = fwidth(at);
  at.y -= mix(column_offset.x, column_offset.y, mod(floor(at.x), 2.0));
  // Blend two bins only within a pixel of their border: crisp when large, smooth when small.
  vec2 border = floor(at + 0.5);
  at = border + clamp((at - border) / per_pixel, -0.5, 0.5);
  gl_FragColor = encode_hdr(texture2D(bins, at / texture_size).rgb);
}
