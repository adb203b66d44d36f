// How HDR light is stored in the scene's target. A reversible tone map compresses it into 0 to 1,
// so that the MSAA resolve gives a smooth edge even where one side is very bright. An 8-bit target
// takes the square root too, to keep its dark tones.

float brightest(vec3 colour) { return max(colour.r, max(colour.g, colour.b)); }

vec4 encode_hdr(vec3 light) {
  vec3 compressed = max(light, 0.0) / (1.0 + brightest(light));
#if EIGHT_BIT_TARGET
  compressed = sqrt(compressed);
#endif
  return vec4(compressed, 1.0);
}

vec3 decode_hdr(vec4 stored) {
  vec3 compressed = stored.rgb;
#if EIGHT_BIT_TARGET
  compressed *= compressed;
#endif
  return compressed / max(1.0 - brightest(compressed), 0.01);
}
