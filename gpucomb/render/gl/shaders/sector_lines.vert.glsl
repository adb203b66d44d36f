// A strip of the board, along the border between two rows or two columns of sectors.

attribute vec2 point;  // in blocks, from a sector's corner

uniform mat4 world_to_clip;
uniform vec3 origin;  // that corner, in world space
uniform float scale;

varying vec2 on_board;

void main() {
  on_board = point;
  vec3 world = origin + vec3(point.x, 0.0, point.y) * scale;
  gl_Position = world_to_clip * vec4(world, 1.0);
  // As in decals.vert.glsl.
  vec4 lifted = world_to_clip * vec4(world + vec3(0.0, max(0.6 * scale, 0.3), 0.0), 1.0);
  gl_Position.z = lifted.z / lifted.w * gl_Position.w;
}
