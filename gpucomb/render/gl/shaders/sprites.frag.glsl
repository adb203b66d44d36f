// The atlas holds the light from the top of each block, and in alpha whether ripples tint it.
#include "hdr.glsl"

uniform sampler2D atlas;
uniform vec3 tint;

varying vec2 in_atlas;
varying vec2 ripple;

void main() {
  vec4 block = texture2D(atlas, in_atlas);
  // Squeezed like the film, so that filtering does not fatten the bright strokes.
  vec3 light = block.rgb / max(1.0 - brightest(block.rgb), 0.01);
  gl_FragColor = encode_hdr(light * ripple.x + tint * ripple.y * block.a);
}
