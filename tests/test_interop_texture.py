"""SharedTexture, and what it and SharedBuffer do where there is no card."""

import sys

import cupy
import numpy as np
import pytest
from vispy import gloo

from gpucomb.interop import SharedBuffer, SharedTexture
from gpucomb.render.gl.target import Target
from tests.hardware import run
from tests.test_interop import (  # noqa: F401
    DOT,
    REGISTER,
    PixelRow,
    dots,
    drawing_on_card,
    falling_back_at,
    nothing_is_left_registered,
    refusing,
)


@pytest.fixture(params=["zero-copy", "through the host", "no card"])
def path(request, canvas, monkeypatch):
    """Runs a test on each way that texels can take, and tells which one it is on."""
    if request.param == "through the host":
        with refusing("cuGLGetDevices"), falling_back_at(REGISTER):
            yield request.param
        return
    if request.param == "no card":
        monkeypatch.setitem(sys.modules, "cupy", None)
    else:
        request.getfixturevalue("drawing_on_card")
    yield request.param


def sampled(texture):
    """Read every texel through a shader, as 0 to 255."""
    *sides, channels = texture.shape
    depth, height, width = (1, *sides)[-3:]
    place = f"vec3(at.x, fract(at.y * {depth}.), (floor(at.y * {depth}.) + .5) / {depth}.)"
    program = gloo.Program(
        "attribute vec2 corner;\nvarying vec2 at;\n"
        "void main() { at = corner; gl_Position = vec4(2. * corner - 1., 0, 1); }",
        f"uniform {texture.glsl_sampler_type} texels;\nvarying vec2 at;\nvoid main() {{"
        f"gl_FragColor = {texture.glsl_sample}(texels, {place}.{'xyz'[: len(sides)]}); }}",
    )
    program["corner"] = np.array([(0, 0), (1, 0), (0, 1), (1, 1)], "f4")
    program["texels"] = texture
    target = Target("rgba8")
    target.resize(width, depth * height)
    with target.framebuffer:
        gloo.set_viewport(0, 0, width, depth * height)
        program.draw("triangle_strip")
        return target.framebuffer.read()[::-1, :, :channels].reshape(texture.shape)


def test_what_is_written_is_sampled_as_the_shape_changes(path):
    random = np.random.default_rng(0)
    white = {"f4": 1, "u1": 255, "u2": 65535}
    for dtype in ("f4", "u1", "u2", ("u1", 1), ("u2", 2), ("u1", 3), ("f4", 4)):
        texel = np.dtype(dtype)
        for shapes in ([(2, 3), (5, 7), (3, 1)], [(2, 3, 5), (4, 5, 3)]):
            with SharedTexture(shapes[0], dtype, discard=True) as texture:
                for shape in shapes:
                    texture.resize(shape)
                    levels = random.integers(0, 256, shape + texel.shape)
                    values = (levels * white[texel.base.str[1:]] / 255).astype(texel.base)
                    with texture.map() as array:
                        assert (array.shape, array.dtype) == (values.shape, values.dtype)
                        assert type(array) is (np if path == "no card" else cupy).ndarray
                        array[...] = values if path == "no card" else cupy.asarray(values)
                    assert (sampled(texture).ravel() == levels.ravel()).all(), (dtype, shape)
                assert texture.zero_copy == (path == "zero-copy")


def test_contents_last_and_misuse_is_refused(path):
    with SharedTexture((1, 2), "u1") as texture:
        with texture.map() as array:
            array[...] = 7
            for misuse in (texture.close, lambda: texture.resize((9, 9)), texture.map().__enter__):
                with pytest.raises(RuntimeError, match="SharedTexture is mapped"):
                    misuse()
        texture.resize((1, 2))
        with texture.map() as array:
            array[0, 1] = 9
        assert sampled(texture).ravel().tolist() == [7, 9]
        with pytest.raises(RuntimeError, match="through map"):
            texture.set_data(np.zeros((1, 2), "u1"))
        with pytest.raises(ValueError, match="2 sides"):
            texture.resize((1, 2, 3))
    texture.close()
    with pytest.raises(RuntimeError, match="SharedTexture is closed"), texture.map():
        pass


@pytest.mark.parametrize(
    ("shape", "dtype", "error"),
    [
        (4, "f4", TypeError),
        ((4, 2.0), "f4", TypeError),
        ((4,), "f4", ValueError),
        ((4, 0), "f4", ValueError),
        ((4, 4, 4, 3), "f4", ValueError),
        ((4, 4), "f8", TypeError),
        ((4, 4), ("f4", 5), TypeError),
    ],
)
def test_a_bad_shape_or_dtype_is_refused(shape, dtype, error):
    with pytest.raises(error, match=r"^(shape|dtype) must"):
        SharedTexture(shape, dtype)


@pytest.mark.parametrize("status", [35, 100], ids=["no driver", "no device"])
def test_with_no_card_a_buffer_lends_numpy_arrays(canvas, monkeypatch, status):
    def fail():
        raise cupy.cuda.runtime.CUDARuntimeError(status)

    monkeypatch.setattr(cupy.cuda.runtime, "getDeviceCount", fail)
    with SharedBuffer(2, DOT, divisor=1) as buffer:
        row = PixelRow(buffer)
        for levels in ([10, 20], [1, 2, 3, 4, 5, 6, 7], [9, 8, 7]):
            buffer.resize(len(levels))
            with buffer.map() as array:
                assert type(array) is np.ndarray
                array[...] = dots(levels)
            assert row.drawn() == levels + [0] * (8 - len(levels))
        assert not buffer.zero_copy


NUMPY_FRAME = """
import sys
from contextlib import closing
from gpucomb.render.gl.headless import headless_canvas
from gpucomb.render.mines.scene import MinesScene
from tests.render.scenes import large_game, rippling_view

view = rippling_view(large_game("cpu"), columns=300)
with headless_canvas() as canvas, closing(MinesScene(canvas, view)) as scene:
    scene.update(0)
print(sorted({"cupy", "PySide6"} & set(sys.modules)))
"""


def test_the_numpy_backend_draws_without_importing_cupy():
    done = run(sys.executable, "-c", NUMPY_FRAME)
    assert done.stdout == "[]\n", done.stderr
