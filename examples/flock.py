"""A spiral of triangles, moved by a CUDA kernel that writes VisPy's vertex buffer."""

import cupy
import numpy as np
from vispy import app, gloo, use

from gpucomb.interop import SharedBuffer

COUNT = 4000
BIRD = np.dtype([("place", "f4", 2), ("colour", "f4", 3)])
FLY = r"""
struct Bird { float x, y, red, green, blue; };
extern "C" __global__ void fly(Bird* birds, int count, float time) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float out = sqrtf((i + 0.5f) / count), turn = 2.39996f * i + time * (1.2f - out);
  if (i < count) birds[i] = {out * cosf(turn), out * sinf(turn), out, 0.6f, 1.0f - out};
}"""
VERTEX = """attribute vec2 corner;
attribute vec2 place;
attribute vec3 colour;
void main() { gl_Position = vec4(place + corner, 0, 1); gl_FrontColor = vec4(colour, 1); }"""

use(gl="gl+")  # instancing needs desktop OpenGL
canvas = app.Canvas(title="flock", size=(720, 720), keys="interactive", show=True)
canvas.set_current()
program = gloo.Program(VERTEX, "void main() { gl_FragColor = gl_Color; }")
program["corner"] = np.array([(-0.01, -0.01), (0.01, -0.01), (0, 0.012)], "f4")
fly, clock = cupy.RawKernel(FLY, "fly"), app.Timer("auto", canvas.update, start=True)


def draw(_: object) -> None:
    with birds.map() as array:  # a CuPy array over the vertex buffer, inside this block only
        fly((COUNT // 256 + 1,), (256,), (array, np.int32(COUNT), np.float32(clock.elapsed)))
    gloo.set_viewport(0, 0, *canvas.physical_size)
    gloo.clear("black")
    program.draw("triangles")


with SharedBuffer(COUNT, BIRD, divisor=1, discard=True) as birds:
    program["place"], program["colour"] = birds["place"], birds["colour"]
    canvas.events.draw.connect(draw)
    app.run()
