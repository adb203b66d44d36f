// A block's top as one square point, already in the screen's colours. See sketch.py.
#include "tonemapping.glsl"

attribute vec4 position;  // as in blocks.vert.glsl
attribute vec4 colour;

uniform mat4 world_to_clip;
uniform vec2 screen;
uniform float top_light;
uniform float bevel;

varying vec3 light;
varying vec3 rim;

vec4 on_top(vec2 offset) {
  return world_to_clip * vec4(position.xyz + vec3(offset.x, 0.5, offset.y) * position.w, 1.0);
}

void main() {
  gl_Position = on_top(vec2(0.0));
  vec2 here = gl_Position.xy / gl_Position.w;
  vec4 right = on_top(vec2(1.0, 0.0)), below = on_top(vec2(0.0, 1.0));
  vec2 pitch = abs(vec2(right.x / right.w, below.y / below.w) - here) * 0.5 * screen;
  gl_PointSize = max(pitch.x, pitch.y) + 0.1;
  if (position.w == 0.0) gl_Position.z = 2.0 * gl_Position.w;  // a point is never less than a pixel

  vec3 top = colour.rgb * mix(top_light, 1.0, colour.a);
  light = tonemap(top, here * 0.5 + 0.5);
  rim = tonemap(top * (1.0 - bevel), here * 0.5 + 0.5);
}
