// A face darkens towards its edges, so that blocks of one colour still read as blocks.
#include "film.glsl"

varying vec3 light;
varying vec3 rim;
varying vec2 face;

void main() {
  vec2 edge = min(face * face, 1.0);  // MSAA may sample outside the face
  edge *= edge;
  vec3 colour = mix(light, rim, max(edge.x, edge.y));
#ifdef SKETCH
  gl_FragColor = vec4(colour, 1.0);
#else
  gl_FragColor = to_film(colour);
#endif
}
