// The last pass: from the film to the screen.
#include "tonemapping.glsl"

uniform sampler2D film;

varying vec2 here;

void main() {
  vec3 shown = tonemap(decode_hdr(texture2D(film, here)), here);
#if !EIGHT_BIT_TARGET
  // Half a step of noise hides the bands in a faint glow.
  shown += (fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5) / 255.0;
#endif
  gl_FragColor = vec4(shown, 1.0);
}
