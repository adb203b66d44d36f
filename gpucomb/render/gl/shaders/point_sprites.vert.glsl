// A block's top as one square point, already tone mapped. See ../point_sprites.py.
#include "tonemapping.glsl"

attribute vec4 position;  // as in blocks.vert.glsl
attribute vec4 colour;

uniform mat4 world_to_clip;
uniform vec2 screen;  // its size in pixels
uniform float top_light;
uniform float bevel;

varying vec3 light;
varying vec3 rim;

// The clip position of a point on the block's top, this many blocks from its centre.
vec4 on_top(vec2 offset) {
  return world_to_clip * vec4(position.xyz + vec3(offset.x, 0.5, offset.y) * position.w, 1.0);
}

void main() {
  gl_Position = on_top(vec2(0.0));
  vec2 ndc = gl_Position.xy / gl_Position.w;
  vec4 right = on_top(vec2(1.0, 0.0));
  vec4 below = on_top(vec2(0.0, 1.0));
  vec2 pitch = abs(vec2(right.x / right.w, below.y / below.w) - ndc) * 0.5 * screen;
  gl_PointSize = max(pitch.x, pitch.y) + 0.1;
  // A point is never smaller than a pixel, so a block of size 0 is clipped away instead.
  if (position.w == 0.0) gl_Position.z = 2.0 * gl_Position.w;

  vec3 top = colour.rgb * mix(top_light, 1.0, colour.a);
  light = tonemap(top, ndc * 0.5 + 0.5);
  rim = tonemap(top * (1.0 - bevel), ndc * 0.5 + 0.5);
}
