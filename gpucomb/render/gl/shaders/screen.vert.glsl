// One triangle that covers the target, for passes over a whole picture.

attribute vec2 corner;

uniform float upright;  // -1 turns the picture over

varying vec2 here;

void main() {
  here = corner * 0.5 + 0.5;
  gl_Position = vec4(corner.x, corner.y * upright, 0.0, 1.0);
}
