// The last pass: from the HDR target to the screen.
#include "tonemapping.glsl"

uniform sampler2D scene;

varying vec2 uv;

void main() {
  vec3 mapped = tonemap(decode_hdr(texture2D(scene, uv)), uv);
#if !EIGHT_BIT_TARGET
  // Dither by half a step, which hides the banding in faint bloom.
  mapped += (fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5) / 255.0;
#endif
  gl_FragColor = vec4(mapped, 1.0);
}
