// One triangle that covers the target, for passes over a whole picture.

attribute vec2 corner;

uniform float y_sign;  // 1, or -1 to turn the picture upside down

varying vec2 uv;

void main() {
  uv = corner * 0.5 + 0.5;
  gl_Position = vec4(corner.x, corner.y * y_sign, 0.0, 1.0);
}
