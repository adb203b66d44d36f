// A face darkens towards its edges, so that blocks of one colour still read as blocks.
#include "hdr.glsl"

uniform float bevel;

varying vec3 light;
varying vec2 face;

void main() {
  vec2 edge = min(face * face, 1.0);  // MSAA may sample outside the face
  edge *= edge;
  gl_FragColor = encode_hdr(light * (1.0 - bevel * max(edge.x, edge.y)));
}
