"""A spiral of triangles, moved by a CUDA kernel that writes VisPy's vertex buffer."""

import cupy
import numpy as np
from vispy import app, gloo, use

from gpucomb.interop import SharedBuffer

COUNT = 4000
THREADS = 256  # in a thread block

# One bird, as NumPy and as CUDA see it. The two layouts must match.
BIRD = np.dtype([("position", "f4", 2), ("colour", "f4", 3)])
KERNEL = r"""
struct Bird { float x, y, red, green, blue; };

extern "C" __global__ void fly(Bird* birds, int count, float time) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float radius = sqrtf((i + 0.5f) / count);
  float angle = 2.39996f * i + time * (1.2f - radius);  // a golden angle apart, faster inside
  birds[i] = {radius * cosf(angle), radius * sinf(angle), radius, 0.6f, 1.0f - radius};
}"""
VERTEX_SHADER = """
attribute vec2 corner;    // of the one triangle
attribute vec2 position;  // of this instance, written by the kernel
attribute vec3 colour;

void main() {
  gl_Position = vec4(position + corner, 0, 1);
  gl_FrontColor = vec4(colour, 1);
}"""
FRAGMENT_SHADER = "void main() { gl_FragColor = gl_Color; }"

use(gl="gl+")  # instancing needs desktop OpenGL
canvas = app.Canvas(title="flock", size=(720, 720), keys="interactive", show=True)
canvas.set_current()
program = gloo.Program(VERTEX_SHADER, FRAGMENT_SHADER)
program["corner"] = np.array([(-0.01, -0.01), (0.01, -0.01), (0, 0.012)], "f4")
fly = cupy.RawKernel(KERNEL, "fly")
timer = app.Timer("auto", canvas.update, start=True)


def draw(_event: object) -> None:
    """Move the birds with CUDA, and then draw them with OpenGL."""
    with birds.map() as array:  # a CuPy array over the vertex buffer, inside this `with` only
        arguments = array, np.int32(COUNT), np.float32(timer.elapsed)
        fly((COUNT // THREADS + 1,), (THREADS,), arguments)
    gloo.set_viewport(0, 0, *canvas.physical_size)
    gloo.clear("black")
    program.draw("triangles")


# divisor=1 makes each bird one instance of the triangle, and discard=True promises that the
# kernel rewrites them all.
with SharedBuffer(COUNT, BIRD, divisor=1, discard=True) as birds:
    program["position"] = birds["position"]
    program["colour"] = birds["colour"]
    canvas.events.draw.connect(draw)
    app.run()
