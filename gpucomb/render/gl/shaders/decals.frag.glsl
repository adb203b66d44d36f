// The atlas holds the square roots of colours, with premultiplied alpha. See vector_art.py.
#include "tonemapping.glsl"

uniform sampler2D atlas;
uniform vec3 tint;

varying vec2 atlas_uv;
varying vec2 ripple;

void main() {
  vec4 texel = texture2D(atlas, atlas_uv, -0.5);  // never a mipmap coarser than the pixels
  vec3 root = texel.rgb / max(texel.a, 0.004);
  vec3 light = max(root * root * ripple.x + tint * ripple.y, 0.0);
#if ON_SCREEN
  gl_FragColor = vec4(to_srgb(TONE_MAP(light)), texel.a);
#else
  gl_FragColor = vec4(encode_hdr(light).rgb, texel.a);
#endif
}
