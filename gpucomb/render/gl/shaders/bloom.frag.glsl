// One step of the bloom: four filtered taps of `source`, which is twice or half the target's size.
//
// A macro chooses the step. PREFILTER takes what is bright from the scene. DOWNSAMPLE halves the
// picture. UPSAMPLE doubles it again, and mixes it with what DOWNSAMPLE left at that size.
#include "hdr.glsl"

uniform sampler2D source;
uniform vec2 radius;  // of the taps, in texture coordinates
uniform float threshold;
uniform sampler2D sharper;  // what DOWNSAMPLE left at the target's size
uniform float scatter;

varying vec2 uv;

vec3 tap(vec2 offset) {
  vec4 texel = texture2D(source, uv + offset);
#ifdef PREFILTER
  // A soft knee, so that nothing pops as it crosses the threshold.
  vec3 light = decode_hdr(texel);
  float peak = brightest(light);
  float knee = 0.5 * threshold;
  float soft = clamp(peak - threshold + knee, 0.0, 2.0 * knee);
  return light * max(peak - threshold, soft * soft / (4.0 * knee)) / max(peak, 1e-4);
#else
  return texel.rgb;
#endif
}

void main() {
  vec2 mirrored = vec2(radius.x, -radius.y);
  vec3 light = 0.25 * (tap(radius) + tap(-radius) + tap(mirrored) + tap(-mirrored));
#ifdef UPSAMPLE
  light = mix(texture2D(sharper, uv).rgb, light, scatter);
#endif
  gl_FragColor = vec4(light, 1.0);
}
