// How light is stored on the film: squeezed into 0 to 1, so that averaging samples at a bright
// edge gives a smooth one. An 8-bit film takes the square root too, to keep its dark tones.

float brightest(vec3 colour) { return max(colour.r, max(colour.g, colour.b)); }

vec4 encode_hdr(vec3 light) {
  vec3 squeezed = max(light, 0.0) / (1.0 + brightest(light));
#if EIGHT_BIT_TARGET
  squeezed = sqrt(squeezed);
#endif
  return vec4(squeezed, 1.0);
}

vec3 decode_hdr(vec4 stored) {
  vec3 squeezed = stored.rgb;
#if EIGHT_BIT_TARGET
  squeezed *= squeezed;
#endif
  return squeezed / max(1.0 - brightest(squeezed), 0.01);
}
