// Every block is an instance of one cube. The eye sees three faces of a cube at most, so the mesh
// has only those, and is mirrored to turn them towards it.

attribute vec3 corner;
attribute vec3 normal;
attribute vec2 on_face;  // from -1 to 1
// Written by kernels/blocks.cu.
attribute vec4 position;  // the centre, and the length of an edge
attribute vec4 colour;  // linear RGB, and how much of it is the block's own light

uniform mat4 world_to_clip;
uniform vec3 eye;
uniform vec3 to_sun;
uniform float ambient;
uniform float sun;

const float SIDE_DEPTH_BIAS = 0.03;  // as a fraction of an edge

varying vec3 light;
varying vec2 face;

void main() {
  vec3 mirror = vec3(eye.x < position.x ? -1.0 : 1.0, 1.0, eye.z < position.z ? -1.0 : 1.0);
  vec3 facing = normal * mirror;
  float lit = ambient * (0.65 + 0.35 * facing.y) + sun * max(dot(facing, to_sun), 0.0);
  float glowing = 0.06 + 0.94 * facing.y;  // dim sides keep a symbol's outline crisp
  light = colour.rgb * mix(lit, glowing, colour.a);
  face = on_face;
  vec3 vertex = position.xyz + corner * mirror * position.w;
  // A side's upper edge ties in depth with a neighbour's top, and would show through it as a line.
  // Moving the side away from the eye settles that, and leaves it on the same pixels.
  vertex += normalize(vertex - eye) * SIDE_DEPTH_BIAS * position.w * (1.0 - normal.y);
  gl_Position = world_to_clip * vec4(vertex, 1.0);
}
