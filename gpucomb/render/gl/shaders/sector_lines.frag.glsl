// A pixel is on the line if the points just to either side of it lie in different sectors. So the
// line follows the cells' edges, whatever their shape.
#include "hdr.glsl"

uniform vec4 line_colour;
uniform vec2 half_width;  // in blocks
uniform float stagger;  // how far even columns are moved down
uniform float stretch;

varying vec2 on_board;

const vec2 PITCH = vec2(6.0, 8.0);
const vec2 FIRST_CENTRE = vec2(2.5, 3.5);
const float SECTOR_SIDE = 16.0;

// Returns a column's cell that is nearest to a point, and its squared distance in the picture.
vec3 nearest_in(float column, vec2 point) {
  vec2 from_first = point - FIRST_CENTRE - vec2(0.0, stagger * (1.0 - mod(column, 2.0)));
  vec2 cell = vec2(column, floor(from_first.y / PITCH.y + 0.5));
  vec2 away = (from_first - cell * PITCH) * vec2(stretch, 1.0);
  return vec3(cell, dot(away, away));
}

vec2 sector_at(vec2 point) {
  float across = (point.x - FIRST_CENTRE.x) / PITCH.x;
#if TRUE_HEXAGONS
  vec3 left = nearest_in(floor(across), point);
  vec3 right = nearest_in(floor(across) + 1.0, point);
  vec2 cell = left.z < right.z ? left.xy : right.xy;
#else
  vec2 cell = nearest_in(floor(across + 0.5), point).xy;
#endif
  return floor(cell / SECTOR_SIDE);
}

void main() {
  vec2 other = half_width * vec2(1.0, -1.0);
  if (sector_at(on_board - half_width) == sector_at(on_board + half_width) &&
      sector_at(on_board - other) == sector_at(on_board + other)) discard;
  gl_FragColor = vec4(encode_hdr(line_colour.rgb).rgb, line_colour.a);
}
