// One step of the bloom: four filtered taps of `source`, which is twice or half the target's size.
//
// GATHER takes what is bright from the film. SHRINK halves the picture. GROW doubles it again, and
// mixes it with the picture that SHRINK left at that size.
#include "hdr.glsl"

uniform sampler2D source;
uniform vec2 reach;
uniform float threshold;
uniform sampler2D sharper;
uniform float scatter;

varying vec2 here;

vec3 tap(vec2 offset) {
  vec4 texel = texture2D(source, here + offset);
#ifdef GATHER
  // A soft knee, so that nothing pops as it crosses the threshold.
  vec3 light = decode_hdr(texel);
  float peak = brightest(light), knee = 0.5 * threshold;
  float soft = clamp(peak - threshold + knee, 0.0, 2.0 * knee);
  return light * max(peak - threshold, soft * soft / (4.0 * knee)) / max(peak, 1e-4);
#else
  return texel.rgb;
#endif
}

void main() {
  vec2 other = vec2(reach.x, -reach.y);
  vec3 light = 0.25 * (tap(reach) + tap(-reach) + tap(other) + tap(-other));
#ifdef GROW
  light = mix(texture2D(sharper, here).rgb, light, scatter);
#endif
  gl_FragColor = vec4(light, 1.0);
}
