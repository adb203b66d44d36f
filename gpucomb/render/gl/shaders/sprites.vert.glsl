// A sprite is one flat quad that covers a cell and half of the gaps around it. The atlas holds the
// glyphs side by side, a texel to a block, each with a border of one texel.

attribute vec2 corner;  // in blocks from the cell's middle
// Written by kernels/sprites.cu.
attribute vec4 position;  // the middle, and the size of a block
attribute vec4 colour;  // the ripples' shade, their tint, and the glyph

uniform mat4 world_to_clip;
uniform vec2 atlas_size;

varying vec2 atlas_uv;
varying vec2 ripple;

const vec2 SPRITE_TEXELS = vec2(7.0, 9.0);

void main() {
  atlas_uv = (SPRITE_TEXELS * vec2(colour.z + 0.5, 0.5) + corner) / atlas_size;
  ripple = colour.xy;
  vec3 world = position.xyz + vec3(corner.x, 0.0, corner.y) * position.w;
  gl_Position = world_to_clip * vec4(world, 1.0);
}
