"""SharedBuffer, through the real cuda.bindings."""

import gc
from contextlib import contextmanager

import cupy
import numpy as np
import pytest
from OpenGL import GL
from vispy import gloo

from gpucomb import interop
from gpucomb.interop import SharedBuffer
from gpucomb.render.gl.headless import headless_canvas
from gpucomb.render.gl.target import Target
from tests.hardware import EMULATED, PYTHON_WITH_CARD, run, stand_in_only
from tests.simt import Fault, driver

DOT = np.dtype([("position", "f4", 2), ("level", "f4")])


@pytest.fixture(autouse=True)
def nothing_is_left_registered(monkeypatch):
    monkeypatch.setattr(interop, "_warned_causes", set())
    yield
    assert not driver.state.resources


@contextmanager
def refusing_to_register(monkeypatch):
    def refuse():
        raise interop._DriverError("of CUDA_ERROR_OPERATING_SYSTEM")

    if EMULATED:
        monkeypatch.setitem(driver.state.failures, "cuGraphicsGLRegisterBuffer", 304)
    else:
        monkeypatch.setattr(interop, "_drawing_card", refuse)
    with pytest.warns(RuntimeWarning, match="OPERATING_SYSTEM; copying through the host") as warned:
        yield
    assert len(warned) == 1


@pytest.fixture(params=["zero-copy", "through the host"])
def zero_copy(request, canvas, monkeypatch):
    """Runs a test on both paths of SharedBuffer, and tells which one it is on."""
    if request.param == "through the host":
        with refusing_to_register(monkeypatch):
            yield False
    elif interop.drawing_card() != 0:
        pytest.skip("OpenGL does not draw on card 0")
    else:
        yield True


class PixelRow:
    """Draws each instance as one pixel of a row of 8."""

    def __init__(self, buffer):
        self.target = Target("rgba8")
        self.target.resize(8, 1)
        self.program = gloo.Program(
            "attribute vec2 corner;\nattribute vec2 position;\nattribute float level;\n"
            "void main() { gl_Position = vec4((position + corner) / vec2(4, .5) - 1., 0, 1);"
            "gl_FrontColor = vec4(level / 255.); }",
            "void main() { gl_FragColor = gl_Color; }",
        )
        self.program["corner"] = np.array([(0, 0), (1, 0), (0, 1), (1, 1)], "f4")
        self.program["position"] = buffer["position"]
        self.program["level"] = buffer["level"]

    def drawn(self):
        """Draw the buffer, and return the level of each pixel."""
        with self.target.framebuffer:
            gloo.set_viewport(0, 0, 8, 1)
            gloo.clear("black")
            self.program.draw("triangle_strip")
            return self.target.framebuffer.read()[0, :, 0].tolist()


def write(buffer, levels):
    """Fill a buffer with one dot for each level, from left to right."""
    with buffer.map() as array:
        assert type(array) is cupy.ndarray
        assert array.dtype == DOT
        assert array.shape == (len(levels),)
        array.set(np.array([((x, 0), level) for x, level in enumerate(levels)], DOT))


def test_what_is_written_is_drawn_as_it_grows_and_shrinks(zero_copy):
    with SharedBuffer(2, DOT, divisor=1) as buffer:
        row = PixelRow(buffer)
        for levels in ([10, 20], [1, 2, 3, 4, 5, 6, 7], [9, 8, 7], [5]):
            buffer.resize(np.int64(len(levels)))
            write(buffer, levels)
            assert row.drawn() == levels + [0] * (8 - len(levels))
        assert buffer.zero_copy == zero_copy


def test_contents_last_from_one_map_to_the_next(zero_copy):
    with SharedBuffer(3, (np.float32, 2)) as buffer:
        with buffer.map() as array:
            array[...] = cupy.arange(6, dtype="f4").reshape(3, 2)
        with cupy.cuda.Stream(non_blocking=False), buffer.map() as array:
            assert array.tolist() == [[0, 1], [2, 3], [4, 5]]


def test_an_exception_unmaps_it(zero_copy):
    with SharedBuffer(2, DOT, divisor=1) as buffer:
        with pytest.raises(KeyError), buffer.map():
            raise KeyError
        write(buffer, [3, 4])
        assert PixelRow(buffer).drawn()[:3] == [3, 4, 0]


def test_misuse_is_refused(zero_copy):
    buffer = SharedBuffer(2, DOT)
    with buffer.map():
        for misuse in (buffer.close, lambda: buffer.resize(9), lambda: write(buffer, [1, 2])):
            with pytest.raises(RuntimeError, match="is mapped"):
                misuse()
    with pytest.raises(RuntimeError, match="through map"):
        buffer.set_data(np.zeros(2, DOT))
    buffer.close()
    buffer.close()
    with pytest.raises(RuntimeError, match="is closed"):
        write(buffer, [1, 2])


@pytest.mark.parametrize(
    ("size", "dtype", "error"),
    [(0, "f4", ValueError), (1.0, "f4", TypeError), (1, "f8", TypeError)],
)
def test_a_bad_size_or_dtype_is_refused(size, dtype, error):
    with pytest.raises(error, match=r"^(size|dtype) must"):
        SharedBuffer(size, dtype)


def test_it_needs_a_canvas():
    with SharedBuffer(1, DOT) as buffer, pytest.raises(RuntimeError, match="canvas"):
        write(buffer, [1])


@stand_in_only
def test_another_card_s_buffer_goes_through_the_host(canvas):
    with cupy.cuda.Device(1):
        buffer = SharedBuffer(2, DOT, divisor=1)
    with buffer, pytest.warns(RuntimeWarning, match="draws on card 0, and CuPy uses card 1"):
        write(buffer, [1, 2])
    assert cupy.cuda.Device().id == 0


@stand_in_only
def test_it_registers_once_and_the_array_dies_with_the_map(canvas):
    driver.state.calls.clear()
    with SharedBuffer(2, DOT, divisor=1) as buffer:
        row = PixelRow(buffer)
        write(buffer, [1, 2])
        with buffer.map() as array, pytest.raises(Fault, match="draws from a buffer that CUDA"):
            row.drawn()
        with pytest.raises(Fault, match="unmapped"):
            array.get()
    one_map = ["MapResources", "ResourceGetMappedPointer", "UnmapResources"]
    calls = [call.removeprefix("cuGraphics") for call in driver.state.calls if "Graphics" in call]
    assert calls == ["GLRegisterBuffer", *one_map, *one_map, "UnregisterResource"]


@stand_in_only
def test_the_driver_holds_callers_to_its_order(canvas):
    from tests.simt import machine

    with SharedBuffer(2, DOT) as buffer, buffer.map():
        with pytest.raises(RuntimeError, match="ALREADY_MAPPED"):
            interop._call("cuGraphicsUnregisterResource", buffer._resource)
        with pytest.raises(RuntimeError, match="ALREADY_MAPPED"):
            interop._call("cuGraphicsMapResources", 1, buffer._resource, 0)
    assert len(machine.violations) == 2
    machine.violations.clear()


@stand_in_only
def test_a_forgotten_buffer_is_neither_unregistered_nor_deleted_by_the_collector():
    with headless_canvas() as canvas:
        buffers = [SharedBuffer(2, DOT)]
        write(buffers[0], [1, 2])
        name = canvas.gl_handle(buffers[0])

        def forget():
            buffers.clear()
            gc.collect()

        with pytest.warns(ResourceWarning, match="never closed"):
            forget()
        canvas.flush()
        assert GL.glIsBuffer(name)
    assert driver.state.resources.popitem()


# Runs the example for three frames, and prints whether the last is lit, and whether it has moved.
WATCH_EXAMPLE = """
import runpy
from vispy import app, gloo

def watch():
    canvas = gloo.get_current_canvas()
    frames = []
    closer = app.Timer(0, lambda _: canvas.close(), iterations=1)

    def look(_):
        frames.append(gloo.read_pixels(alpha=False))
        if len(frames) == 3:
            is_lit = (frames[2].max(axis=2) > 0).mean() > 0.1
            has_moved = (frames[2] != frames[1]).any()
            print(is_lit, has_moved)
            closer.start()

    canvas.events.draw.connect(look, position="last")
    run()

run = app.run
app.run = watch
runpy.run_path("examples/flock.py", run_name="__main__")
"""


@pytest.mark.needs_display
def test_the_example_draws_and_moves(display, tmp_path):
    (tmp_path / "watch.py").write_text(WATCH_EXAMPLE)
    done = run(*PYTHON_WITH_CARD, tmp_path / "watch.py", DISPLAY=display)
    assert done.returncode == 0, done.stderr
    assert done.stdout == "True True\n", done.stderr
