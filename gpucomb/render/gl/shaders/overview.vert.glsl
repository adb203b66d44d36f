// A textured rectangle: the overview in world space, or the minimap on the screen.

attribute vec2 corner;  // from 0 to 1

uniform mat4 to_clip;
uniform vec4 rectangle;  // the least x and z, and the greatest

varying vec2 uv;

void main() {
  uv = corner;
  vec2 position = mix(rectangle.xy, rectangle.zw, corner);
  gl_Position = to_clip * vec4(position.x, 0.0, position.y, 1.0);
}
