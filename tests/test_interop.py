"""SharedBuffer, through the real cuda.bindings."""

import gc
from contextlib import contextmanager

import cupy
import numpy as np
import pytest
from OpenGL import GL
from vispy import gloo

from gpucomb import interop
from gpucomb.gui.display import card_behind_opengl
from gpucomb.interop import SharedBuffer
from gpucomb.interop.buffer import map_together
from gpucomb.interop.driver import DriverError
from gpucomb.render.gl.headless import headless_canvas
from gpucomb.render.gl.target import Target
from tests.hardware import EMULATED, stand_in_only
from tests.simt import Fault, driver

DOT = np.dtype([("position", "f4", 2), ("level", "f4")])
REGISTER = "cuGraphicsGLRegisterBuffer"
MAP = "cuGraphicsMapResources"
GET_POINTER = "cuGraphicsResourceGetMappedPointer"


@pytest.fixture(autouse=True)
def nothing_is_left_registered(monkeypatch):
    monkeypatch.setattr(interop.warning, "_warned_causes", set())
    yield
    assert not driver.state.resources


@contextmanager
def refusing(call):
    """Make one of the driver's functions fail, be it the stand-in's or NVIDIA's."""
    real_call = interop.driver._call

    def call_or_refuse(name, *arguments):
        if name != call:
            return real_call(name, *arguments)
        if name == MAP:  # the hardest case: it fails, but has left the buffers mapped
            real_call(name, *arguments)
        raise DriverError(f"{name} failed with CUDA_ERROR_OPERATING_SYSTEM")

    with pytest.MonkeyPatch.context() as monkeypatch:
        if EMULATED:
            monkeypatch.setitem(driver.state.failures, call, 304)
        else:
            monkeypatch.setattr(interop.driver, "_call", call_or_refuse)
        yield


@contextmanager
def falling_back_at(call):
    """Refuse a call, and expect the one warning that says so."""
    cause = f"{call} failed with CUDA_ERROR_OPERATING_SYSTEM; copying through the host"
    with refusing(call), pytest.warns(RuntimeWarning, match=cause) as warned:
        yield
    assert len(warned) == 1


@pytest.fixture
def drawing_on_card(canvas):
    if interop.drawing_card() != 0:
        pytest.skip("OpenGL does not draw on card 0")


@pytest.fixture(params=["zero-copy", "through the host"])
def zero_copy(request, canvas):
    """Runs a test on both paths of SharedBuffer, and tells which one it is on."""
    if request.param == "through the host":
        with refusing("cuGLGetDevices"), falling_back_at(REGISTER):
            yield False
    else:
        request.getfixturevalue("drawing_on_card")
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


def dots(levels):
    """One dot for each level, from left to right."""
    return np.array([((x, 0), level) for x, level in enumerate(levels)], DOT)


def write(buffer, levels):
    with buffer.map() as array:
        assert type(array) is cupy.ndarray
        assert array.dtype == DOT
        assert array.shape == (len(levels),)
        array.set(dots(levels))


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


def test_it_registers_though_the_driver_cannot_tell_which_card_draws(drawing_on_card):
    with refusing("cuGLGetDevices"), SharedBuffer(2, DOT, divisor=1) as buffer:
        assert interop.drawing_card() is None
        assert card_behind_opengl() is None
        write(buffer, [1, 2])
        assert buffer.zero_copy
        assert PixelRow(buffer).drawn()[:3] == [1, 2, 0]


@pytest.mark.parametrize("call", [MAP, GET_POINTER])
def test_after_a_failed_map_it_keeps_its_contents_and_copies_for_good(drawing_on_card, call):
    with SharedBuffer(4, DOT, divisor=1) as buffer:
        row = PixelRow(buffer)
        write(buffer, [1, 2, 3, 4])
        buffer.resize(2)
        with falling_back_at(call), buffer.map() as array:
            array[:1].set(dots([9]))
        assert not driver.state.resources
        assert row.drawn()[:3] == [9, 2, 0]

        buffer.resize(4)
        with buffer.map() as array:
            assert array.get()["level"].tolist() == [9, 2, 3, 4]
        buffer.resize(7)
        write(buffer, [7, 6, 5, 4, 3, 2, 1])
        assert row.drawn() == [7, 6, 5, 4, 3, 2, 1, 0]
        assert not buffer.zero_copy


def test_zero_copy_is_false_from_the_start_where_only_maps_fail(drawing_on_card):
    with SharedBuffer(1, DOT) as buffer, falling_back_at(MAP):
        assert not buffer.zero_copy


@stand_in_only
def test_a_mapping_that_is_too_short_is_not_written(canvas, monkeypatch):
    monkeypatch.setattr(driver.state, "missing_bytes", 1)
    with SharedBuffer(2, DOT, divisor=1) as buffer:
        with pytest.warns(RuntimeWarning, match="mapped 23 bytes of the 24"):
            write(buffer, [1, 2])
        assert PixelRow(buffer).drawn()[:3] == [1, 2, 0]


@stand_in_only
def test_it_falls_back_though_unregistering_fails_too(canvas):
    with SharedBuffer(2, DOT, divisor=1) as buffer:
        with refusing("cuGraphicsUnregisterResource"), falling_back_at(MAP):
            write(buffer, [1, 2])
        assert PixelRow(buffer).drawn()[:3] == [1, 2, 0]
        assert driver.state.resources.popitem()


@stand_in_only
def test_a_crashed_card_is_reported_as_that_and_not_as_a_fallback(canvas, monkeypatch):
    def synchronize(_):
        raise cupy.cuda.runtime.CUDARuntimeError(700)

    with SharedBuffer(2, DOT) as buffer:
        write(buffer, [1, 2])
        monkeypatch.setattr(cupy.cuda.Device, "synchronize", synchronize)
        with refusing(MAP), pytest.raises(cupy.cuda.runtime.CUDARuntimeError):
            write(buffer, [1, 2])


def test_buffers_that_are_mapped_together_each_get_their_own_array(zero_copy):
    with SharedBuffer(1, DOT, divisor=1) as first, SharedBuffer(2, DOT, divisor=1) as second:
        with pytest.raises(KeyError), map_together([first, second]):
            raise KeyError
        with map_together([first, second]) as (first_array, second_array):
            first_array.set(dots([1]))
            second_array.set(dots([2, 3]))
        assert PixelRow(first).drawn()[:3] == [1, 0, 0]
        assert PixelRow(second).drawn()[:3] == [2, 3, 0]


@stand_in_only
def test_a_copied_buffer_can_be_mapped_with_a_shared_one(canvas):
    with SharedBuffer(1, DOT, divisor=1) as copied, SharedBuffer(1, DOT, divisor=1) as shared:
        with falling_back_at(REGISTER):
            write(copied, [9])
        with map_together([copied, shared]) as (copied_array, shared_array):
            copied_array.set(dots([1]))
            shared_array.set(dots([2]))
        assert [PixelRow(buffer).drawn()[0] for buffer in (copied, shared)] == [1, 2]
        assert [copied.zero_copy, shared.zero_copy] == [False, True]


@stand_in_only
def test_a_map_that_fails_midway_leaves_nothing_mapped(canvas, monkeypatch):
    monkeypatch.setattr(driver.state, "mapped_before_failure", 1)
    with SharedBuffer(1, DOT) as first, SharedBuffer(1, DOT) as second:
        write(first, [1])
        write(second, [2])
        with falling_back_at(MAP), map_together([first, second]) as arrays:
            assert [array.get()["level"].item() for array in arrays] == [1, 2]
        assert not driver.state.resources


@stand_in_only
def test_where_no_card_draws_it_goes_through_the_host(canvas, monkeypatch):
    monkeypatch.setattr(driver.state, "gl_card", None)
    assert interop.drawing_card() is None
    with SharedBuffer(2, DOT, divisor=1) as buffer:
        with pytest.warns(RuntimeWarning, match=f"{REGISTER} failed"):
            write(buffer, [1, 2])
        assert PixelRow(buffer).drawn()[:3] == [1, 2, 0]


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
