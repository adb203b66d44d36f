// A point darkens towards its edges, as a face does in blocks.frag.glsl.

varying vec3 light;
varying vec3 rim;

void main() {
  vec2 edge = gl_PointCoord * 2.0 - 1.0;
  edge *= edge;
  edge *= edge;
  gl_FragColor = vec4(mix(light, rim, max(edge.x, edge.y)), 1.0);
}
