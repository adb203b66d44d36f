// A decal is a flat picture over one cell, from an atlas of square pictures in rows.

attribute vec2 corner;  // from -0.5 to 0.5
// Written by kernels/sprites.cu.
attribute vec4 position;  // the middle, and the size of a block
attribute vec4 colour;  // the ripples' shade, their tint, and the picture's number

uniform mat4 world_to_clip;
uniform vec2 size;  // in blocks
uniform vec2 pictures;  // across the atlas, and down it
uniform float first_drawn;  // pictures before this one are empty
uniform float lift;  // in blocks

varying vec2 atlas_uv;
varying vec2 ripple;

void main() {
  float row = floor((colour.z + 0.5) / pictures.x);
  atlas_uv = (vec2(colour.z - row * pictures.x, row) + 0.5 + corner) / pictures;
  ripple = colour.xy;
  vec2 offset = corner * size * step(first_drawn, colour.z);
  vec3 world = position.xyz + vec3(offset.x, 0.0, offset.y) * position.w;
  gl_Position = world_to_clip * vec4(world, 1.0);
  // It is drawn where the cell is, but has the depth of a point above it, to cover raised blocks.
  vec4 lifted = world_to_clip * vec4(world + vec3(0.0, lift * position.w, 0.0), 1.0);
  gl_Position.z = lifted.z / lifted.w * gl_Position.w;
}
