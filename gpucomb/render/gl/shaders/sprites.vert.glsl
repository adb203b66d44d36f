// One flat quad a cell, its share of the gaps included. The atlas holds the symbols side by side,
// a texel to a block, each with a border of one texel.

attribute vec2 corner;  // in blocks from the cell's middle
// Written by kernels/sprites.cu.
attribute vec4 position;  // the middle, and the size of a block
attribute vec4 colour;  // the ripples' shade, their tint, and the symbol

uniform mat4 world_to_clip;
uniform vec2 atlas_size;

varying vec2 in_atlas;
varying vec2 ripple;

const vec2 PICTURE = vec2(7.0, 9.0);

void main() {
  in_atlas = (PICTURE * vec2(colour.z + 0.5, 0.5) + corner) / atlas_size;
  ripple = colour.xy;
  gl_Position = world_to_clip * vec4(position.xyz + vec3(corner.x, 0.0, corner.y) * position.w, 1.0);
}
