// The whole board, with an outline around it and another around the part in view.
#include "hdr.glsl"

uniform sampler2D bins;
uniform vec2 texture_size;
uniform vec2 covered;  // how many bins the rectangle spans; the last may be cut short
uniform vec4 in_view;  // as fractions of the board: the least x and z, and the greatest
uniform vec2 line_width;  // of an outline, in the same units
uniform vec3 outline_colour;

varying vec2 uv;

float inside(vec2 least, vec2 greatest) {
  vec2 within = step(least, uv) * step(uv, greatest);
  return within.x * within.y;
}

float outline(vec2 least, vec2 greatest) {
  return inside(least, greatest) - inside(least + line_width, greatest - line_width);
}

void main() {
  vec3 light = texture2D(bins, uv * covered / texture_size).rgb;
  light = mix(light, vec3(0.5), outline(vec2(0.0), vec2(1.0)));
  float around_view = outline(in_view.xy - 2.0 * line_width, in_view.zw + 2.0 * line_width) +
                      outline(in_view.xy - 3.0 * line_width, in_view.zw + 3.0 * line_width);
  gl_FragColor = encode_hdr(mix(light, outline_colour, around_view));
}
