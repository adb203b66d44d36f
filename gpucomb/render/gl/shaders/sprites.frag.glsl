// The atlas holds the light from the top of each block, and in alpha whether ripples tint it.
#include "hdr.glsl"

uniform sampler2D atlas;
uniform vec2 atlas_size;
uniform vec3 tint;

varying vec2 atlas_uv;
varying vec2 ripple;

void main() {
  // Sharp bilinear filtering: texels blend only within the one pixel that lies on their border.
  vec2 texel = atlas_uv * atlas_size;
  vec2 border = floor(texel + 0.5);
  texel = border + clamp((texel - border) / min(fwidth(texel), 1.0), -0.5, 0.5);
  vec4 block = texture2D(atlas, texel / atlas_size);
  // The atlas is compressed as in hdr.glsl, so that filtering does not fatten bright strokes.
  vec3 light = block.rgb / max(1.0 - brightest(block.rgb), 0.01);
  gl_FragColor = encode_hdr(light * ripple.x + tint * ripple.y * block.a);
}
