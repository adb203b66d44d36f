// Tone mapping: from linear HDR light, with its bloom added, to sRGB.
// The macro TONE_MAP names the theme's operator, which is one of the next three functions.
#include "hdr.glsl"

uniform sampler2D bloom;
uniform float intensity;

// Compresses the largest channel and lets the others follow, whitening only the very bright.
vec3 keep_hue(vec3 light) {
  float peak = max(brightest(light), 1e-5);
  float mapped = peak < 0.6 ? peak : 1.0 - 0.16 / (peak - 0.2);
  float excess = peak - mapped;
  return mix(light * (mapped / peak), vec3(mapped), excess / (excess + 40.0));
}

// Leaves all that a screen can show as it is, for a theme that does not glow.
vec3 clip(vec3 light) { return light / max(brightest(light), 1.0); }

// Krzysztof Narkowicz's fit of the ACES curve.
vec3 aces(vec3 light) {
  vec3 x = 0.8 * light;
  return clamp(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 0.0, 1.0);
}

vec3 to_srgb(vec3 linear) {
#if EIGHT_BIT_TARGET
  // Close to sRGB, without the power that a software renderer is slow at.
  vec3 root = sqrt(linear);
  return root * (1.15 - 0.135 * root) - 0.015;
#else
  vec3 curve = 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055;
  return mix(12.92 * linear, curve, step(0.0031308, linear));
#endif
}

vec3 tonemap(vec3 light, vec2 uv) {
  return to_srgb(TONE_MAP(light + intensity * texture2D(bloom, uv).rgb));
}
