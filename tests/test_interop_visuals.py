"""interop.set_data: each stock visual draws from the card what VisPy draws from the host."""

import gc
import sys
import weakref
from contextlib import closing, contextmanager
from types import SimpleNamespace

import cupy
import numpy as np
import pytest
from OpenGL import GL
from vispy import gloo, scene, visuals
from vispy.gloo import glir

from benchmarks import bridge
from gpucomb import interop
from gpucomb.interop import set_data
from tests.hardware import EMULATED, stand_in_only
from tests.simt import driver, machine
from tests.simt.foreign import OWNERS
from tests.simt.machine import Traffic
from tests.test_interop import REGISTER, falling_back_at, refusing

# Where OpenGL is not on the card, the pictures must be right all the same.
pytestmark = [] if EMULATED else pytest.mark.filterwarnings("ignore:CUDA cannot write to OpenGL")

SIZE = (48, 40)


def open_canvas():
    gloo.gl.use_gl("gl+")  # for instanced markers
    return bridge.headless_scene_canvas(SIZE)


@pytest.fixture(scope="module")
def shared_canvas():
    with closing(open_canvas()) as canvas:
        yield canvas
    assert not driver.state.resources


@pytest.fixture
def canvas(shared_canvas):
    shared_canvas.set_current()
    yield shared_canvas
    for child in shared_canvas.scene.children:
        child.parent = None


def noise(shape, dtype="f4", seed=0):
    values = np.random.default_rng(seed).random(shape)
    return (values if np.dtype(dtype).kind == "f" else values * np.iinfo(dtype).max).astype(dtype)


def positions(count, axes=2, seed=0):
    return noise((count, axes), seed=seed) * np.float32((*SIZE, 1)[:axes])


def image(data=None, **options):
    data = np.zeros((1, 1), "f4") if data is None else data
    visual = scene.Image(data, texture_format="auto", **options)
    visual.transform = scene.STTransform(scale=(3, 3))
    return visual


def volume(data=None, **options):
    data = np.zeros((1, 1, 1), "f4") if data is None else data
    visual = scene.Volume(data, texture_format="auto", **options)
    visual.transform = scene.MatrixTransform()
    visual.transform.rotate(25, (1, 1, 0))
    visual.transform.scale((4, 4, -0.01))
    visual.transform.translate((8, 8, 0))
    return visual


def markers(data=None, **options):
    return scene.Markers(**options) if data is None else scene.Markers(pos=data, **options)


def picture(canvas, visual):
    """Draw this visual alone, and leave it in the canvas."""
    for child in canvas.scene.children:
        if child is not visual:
            child.parent = None
    if visual.parent is None:
        visual.parent = canvas.scene
    return canvas.render(alpha=False)


def assert_alike(canvas, visual, stock):
    """The stock visual has its data from VisPy's own methods, and the other from ours."""
    expected = picture(canvas, stock)
    assert len(np.unique(expected)) > 2, "there is nothing to see"
    assert (picture(canvas, visual) == expected).all()
    stock._bounds_changed()
    assert [visual.bounds(axis) for axis in range(3)] == [stock.bounds(axis) for axis in range(3)]


class Foreign:
    """An array of another library, which has only the DLPack protocol."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


KINDS = pytest.mark.parametrize(
    ("build", "make_data"),
    [
        (lambda data=None: image(data, clim=(0, 1)), lambda seed: noise((9, 7 + seed), seed=seed)),
        (
            lambda data=None: volume(data, clim=(0, 1)),
            lambda seed: noise((3, 5, 3 + seed), seed=seed),
        ),
        (markers, lambda seed: positions(5 + seed, seed=seed)),
    ],
    ids=["image", "volume", "markers"],
)


@pytest.mark.parametrize(
    ("build", "shapes"),
    [(image, [(5, 7), (11, 13), (9, 3)]), (volume, [(3, 5, 7), (2, 7, 9), (4, 3, 3)])],
    ids=["image", "volume"],
)
def test_every_dtype_and_number_of_channels_as_the_shape_changes(canvas, build, shapes):
    visual, stock = build(), build()
    cases = [(dtype, channels) for channels in ((), (1,), (3,), (4,)) for dtype in "fBH"]
    for index, (dtype, channels) in enumerate(cases):
        data = noise(shapes[index % 3][: len(shapes[0])] + channels, dtype, seed=index)
        white = 1 if dtype == "f" else np.iinfo(dtype).max
        stock.set_data(data)
        set_data(visual, cupy.asarray(data))
        visual.clim = stock.clim = (0.1 * white, 0.9 * white)
        assert_alike(canvas, visual, stock)


@KINDS
def test_any_array_may_follow_any_other(canvas, build, make_data):
    ways = [
        cupy.asarray,
        np.asarray,
        lambda data: cupy.asarray(np.ascontiguousarray(data.T)).T,
        lambda data: cupy.asarray(data[::-1].repeat(2, axis=-1))[::-1, ..., ::2],
        Foreign,
        lambda data: Foreign(cupy.asarray(data)),
        lambda data: cupy.asarray(data.astype("f8")),
    ]
    visual, stock = build(), build()
    for seed, convert in enumerate(ways):
        picture(canvas, visual)
        set_data(visual, convert(make_data(seed)))
        stock.set_data(make_data(seed))
        assert_alike(canvas, visual, stock)


@KINDS
def test_the_last_data_is_drawn_whoever_set_it_and_whenever(canvas, build, make_data):
    visual, stock = build(), build(make_data(1))
    for parent in (None, canvas.scene):  # the first upload waits for a draw, and the second cannot
        visual.parent = parent
        set_data(visual, cupy.asarray(make_data(0)))
        visual.set_data(make_data(1))
        visual._bounds_changed()
        assert_alike(canvas, visual, stock)

        visual.parent = parent
        visual.set_data(make_data(0))
        array = cupy.asarray(make_data(1))
        set_data(visual, array)
        array[...] = 0
        assert_alike(canvas, visual, stock)


@stand_in_only
@KINDS
def test_nothing_crosses_the_bus(canvas, monkeypatch, build, make_data):
    def spy_on(owner):
        stock_set_data = owner.set_data

        def set_and_count(self, offset, data):
            uploads.append(data.nbytes)
            stock_set_data(self, offset, data)

        monkeypatch.setattr(owner, "set_data", set_and_count)

    def bytes_moved(array):
        """Those that CuPy copies, and those that VisPy hands to OpenGL."""
        monkeypatch.setattr(machine, "traffic", Traffic())
        uploads.clear()
        set_data(visual, array)
        picture(canvas, visual)
        return machine.traffic.to_host, machine.traffic.to_card, sum(uploads)

    uploads = []
    for owner in (glir.GlirBuffer, glir.GlirTexture2D, glir.GlirTexture3D):
        spy_on(owner)
    visual = build()
    set_data(visual, make_data(0))
    picture(canvas, visual)
    data = make_data(1000)
    array = cupy.asarray(data)
    to_host, to_card, uploaded = bytes_moved(array)  # a new shape: one style, or a few corners
    assert (to_host, to_card + uploaded < 200) == (0, True)
    to_host, to_card, uploaded = bytes_moved(array)
    corners = 152 if isinstance(visual, scene.Volume) else 0  # which VisPy sends for every draw
    assert (to_host, to_card, uploaded, machine.traffic.waits) == (0, 0, corners, 0)
    assert bytes_moved(data)[2] >= data.nbytes


@pytest.mark.parametrize(("build", "shape"), [(image, (9, 7)), (volume, (3, 5, 7))])
@pytest.mark.parametrize("convert", [cupy.asarray, np.asarray], ids=["card", "host"])
def test_automatic_limits_are_those_of_the_first_data_that_is_not_blank(
    canvas, build, shape, convert
):
    data = 100 + 50 * noise(shape)
    data.flat[:3] = np.nan, np.inf, -np.inf
    limits = data.flat[3:].min(), data.flat[3:].max()
    visual = build()
    picture(canvas, visual)
    for array in (np.full(shape, np.nan, "f4"), np.ones(shape, "f4"), data, 2 * data, data):
        set_data(visual, convert(array))
    assert visual.clim == limits
    assert_alike(canvas, visual, build(data, clim=limits))

    colours = build()
    set_data(colours, convert(noise((*shape, 3), "u1") // 2))
    assert colours.clim == (0, 255)


@pytest.mark.parametrize("options", [{"interpolation": "cubic"}, {"method": "impostor"}])
def test_an_image_s_uniforms_follow_its_shape(canvas, options):
    visual = image(noise((3, 4)), clim=(0, 1), **options)
    picture(canvas, visual)
    set_data(visual, cupy.asarray(noise((9, 7))))
    assert_alike(canvas, visual, image(noise((9, 7)), clim=(0, 1), **options))


@pytest.mark.parametrize("method", ["points", "instanced"])
@pytest.mark.parametrize("convert", [cupy.asarray, np.asarray], ids=["card", "host"])
def test_markers_keep_their_style(canvas, method, convert):
    style = {"size": 7, "face_color": "red", "edge_color": "blue", "symbol": "square"}
    visual, stock = markers(positions(1), method=method, **style), markers(method=method)
    for data in (positions(9, 3), positions(9), positions(0), positions(4).astype("i4")):
        set_data(visual, convert(data))
        if len(data):
            stock.set_data(data, **style)
            assert_alike(canvas, visual, stock)
        else:
            assert not picture(canvas, visual).any()
            assert visual.bounds(0) is None

    style = {"size": np.arange(5, 11), "face_color": noise((6, 3))}
    visual.set_data(np.zeros((6, 3)), **style)
    set_data(visual, convert(positions(6)))
    with pytest.raises(ValueError, match=r"each of 6 markers.*face_color=colours"):
        set_data(visual, convert(positions(7)))
    visual.symbol = "star"
    stock.set_data(positions(6), symbol="star", **style)
    assert_alike(canvas, visual, stock)


@pytest.mark.parametrize(
    ("build", "shape", "dtype", "error", "message"),
    [
        (scene.Image, (2, 2), "f4", ValueError, r'Image\(np.zeros.*texture_format="auto"'),
        (lambda: scene.Volume(noise((2, 2, 2))), (2, 2, 2), "f4", ValueError, "texture_format"),
        (lambda: scene.Image(texture_format="r8"), (2, 2), "f4", ValueError, "'auto'"),
        (image, (2,), "f4", ValueError, r"\(height, width\)"),
        (image, (2, 2, 5), "f4", ValueError, "1, 3 or 4 channels"),
        (image, (0, 2), "f4", ValueError, "not be empty"),
        (image, (2, 2), "c8", TypeError, "not complex64"),
        (volume, (2, 2), "f4", ValueError, r"\(depth, height, width\)"),
        (markers, (2, 4), "f4", ValueError, r"\(count, 2 or 3\)"),
        (markers, (2, 2), "c8", TypeError, "not complex64"),
        (scene.Mesh, (2, 2), "f4", TypeError, "not Mesh"),
        (lambda: scene.Line(method="agg"), (2, 2), "f4", ValueError, "Build it"),
        (
            type("Image", (), {"__module__": "napari.layers"}),
            (2, 2),
            "f4",
            TypeError,
            "napari is not",
        ),
    ],
)
def test_what_cannot_be_shown_is_refused(build, shape, dtype, error, message):
    for module in (np, cupy):
        with pytest.raises(error, match=message):
            set_data(build(), module.empty(shape, dtype))


def test_an_array_that_cupy_cannot_take_is_refused(monkeypatch):
    array = Foreign(cupy.empty((2, 2), "f4"))
    monkeypatch.setitem(sys.modules, "cupy", None)
    set_data(image(), noise((2, 2)))
    with pytest.raises(ImportError, match=r"pip install \"\.\[cuda13\]"):
        set_data(image(), array)
    array.__dlpack_device__ = lambda: (10, 0)
    with pytest.raises(TypeError, match="device type 10"):
        set_data(image(), array)


@pytest.mark.parametrize("module", [np, cupy])
def test_an_image_that_opengl_has_no_room_for_leaves_the_last_picture(canvas, module):
    visual = image(clim=(0, 1))
    set_data(visual, module.asarray(noise((3, 3))))
    before = picture(canvas, visual)
    with pytest.raises(ValueError, match=r"\(1, 70000\) is too large: OpenGL allows"):
        set_data(visual, module.empty((1, 70000), "f4"))
    assert (picture(canvas, visual) == before).all()
    set_data(visual, cupy.asarray(noise((9, 7))))
    assert_alike(canvas, visual, image(noise((9, 7)), clim=(0, 1)))


@stand_in_only
@KINDS
@pytest.mark.parametrize("owner", OWNERS.values(), ids=OWNERS)
def test_an_array_may_be_reused_as_soon_as_the_call_returns(canvas, build, make_data, owner):
    visual = build()
    for seed in range(2):
        array = owner(make_data(seed))
        set_data(visual, array)
        array.reuse()
        assert_alike(canvas, visual, build(make_data(seed)))


@KINDS
def test_each_array_is_read_on_its_own_stream_and_card(canvas, build, make_data):
    visual, stock = build(), build()
    cards = range(min(2, cupy.cuda.runtime.getDeviceCount()))
    for seed, card in enumerate([0, 0, *cards]):
        data = make_data(0) * np.float32(1 - seed / 10)
        visual.parent = canvas.scene if seed else None
        with cupy.cuda.Device(card), cupy.cuda.Stream(non_blocking=True):
            set_data(visual, cupy.asarray(data))
        stock.set_data(data)
        assert_alike(canvas, visual, stock)


def test_a_visual_outside_any_scene_is_drawn_too(canvas):
    def drawn(visual):
        visual.transforms.configure(canvas=canvas, viewport=(0, 0, *SIZE))
        canvas.context.set_viewport(0, 0, *SIZE)
        canvas.context.clear("black")
        visual.draw()
        return gloo.read_pixels((0, 0, *SIZE), alpha=False)

    visual = visuals.ImageVisual(np.zeros((1, 1), "f4"), texture_format="auto")
    set_data(visual, cupy.asarray(noise((9, 7))))
    expected = drawn(visuals.ImageVisual(noise((9, 7)), texture_format="auto"))
    assert expected.any()
    assert (drawn(visual) == expected).all()


@contextmanager
def sharing(is_refused):
    if is_refused:
        with refusing("cuGLGetDevices"), falling_back_at(REGISTER):
            yield
    else:
        yield


@pytest.mark.parametrize("is_refused", [False, True], ids=["zero-copy", "through the host"])
def test_closing_a_canvas_releases_everything(canvas, monkeypatch, is_refused):
    monkeypatch.setattr(interop.warning, "_warned_causes", set())
    gc.collect()
    pool = cupy.get_default_memory_pool()
    before = pool.used_bytes(), len(driver.state.resources)
    own = open_canvas()
    dots, never_drawn = markers(), image()
    with sharing(is_refused):
        set_data(dots, cupy.asarray(positions(9)))
        assert_alike(own, dots, markers(positions(9)))
    staging = own._interop_uploader._staging
    name = staging._gl.name_of(staging)

    canvas.set_current()
    set_data(dots, cupy.asarray(positions(5)))
    assert gloo.get_current_canvas() is canvas
    assert_alike(own, dots, markers(positions(5)))
    set_data(never_drawn, cupy.asarray(noise((9, 7))))
    never_drawn.parent = own.scene
    assert pool.used_bytes() > before[0]

    buffer_lives = []
    own.events.close.connect(lambda _: buffer_lives.append(GL.glIsBuffer(name)), position="last")
    own.close()
    assert buffer_lives == [False]
    assert (pool.used_bytes(), len(driver.state.resources)) == before


def test_a_visual_keeps_its_data_when_a_canvas_that_it_has_left_closes(canvas):
    with closing(open_canvas()) as first:
        visual = image(clim=(0, 1), parent=first.scene)
        set_data(visual, cupy.asarray(noise((9, 7))))
        visual.parent = None
    assert_alike(canvas, visual, image(noise((9, 7)), clim=(0, 1)))


def test_a_visual_that_is_dropped_is_collected(canvas):
    visual = markers()
    set_data(visual, cupy.asarray(positions(9)))
    picture(canvas, visual)
    visual.parent = None
    canvas.render()
    visual = weakref.ref(visual)
    gc.collect()
    assert visual() is None


def test_the_benchmark_times_only_a_bridge_that_draws(canvas, monkeypatch):
    monkeypatch.setattr(bridge, "_FRAMES", 1)
    scalars, colours = bridge.rows(canvas, side=16, target=np.inf)
    assert (scalars.is_met, colours.is_met) == (False, True)
    monkeypatch.setattr(interop, "set_data", lambda *_: None)
    with pytest.raises(SystemExit, match="does not draw"):
        next(bridge.rows(canvas, side=16, target=0))


ON_BOTH = pytest.mark.parametrize("convert", [np.asarray, cupy.asarray], ids=["host", "card"])


@ON_BOTH
@pytest.mark.parametrize("method", ["points", "instanced"])
def test_markers_take_styles_and_keep_them(canvas, convert, method):
    visual, stock = markers(method=method), markers(method=method)
    for count in (6, 9):
        style = {
            "face_color": noise((count, 3), "f8"),
            "edge_color": noise((count, 4), seed=1),
            "size": np.arange(count) + 7,
        }
        set_data(visual, positions(count), **{name: convert(each) for name, each in style.items()})
        stock.set_data(positions(count), **style)
        assert_alike(canvas, visual, stock)
    for seed, move in enumerate([convert, np.asarray, convert]):
        set_data(visual, move(positions(9, seed=seed)), edge_color="red")
        visual.symbol = "star"
        stock.set_data(positions(9, seed=seed), symbol="star", **style | {"edge_color": "red"})
        assert_alike(canvas, visual, stock)
    set_data(visual, convert(positions(9)), face_color=convert(2 * noise((9, 3))))
    with pytest.raises(ValueError, match="each of 9 markers"):
        set_data(visual, convert(positions(4)), size=8)
    set_data(visual, convert(positions(4)), size=8, face_color="blue")
    set_data(visual, convert(positions(5)))
    stock.set_data(positions(5), symbol="star", size=8, face_color="blue", edge_color="red")
    assert_alike(canvas, visual, stock)


@ON_BOTH
def test_a_line_takes_positions_and_colours(canvas, convert):
    visual = scene.Line(width=2)
    for count, axes, channels in (5, 2, 3), (5, 2, 4), (12, 2, 3):
        colours = noise((count, channels), seed=count)
        set_data(visual, convert(positions(count, axes)), color=convert(colours))
        assert_alike(canvas, visual, scene.Line(positions(count, axes), colours, width=2))
    for seed, move in enumerate([convert, np.asarray, convert]):
        set_data(visual, move(positions(12, seed=seed)))
        assert_alike(canvas, visual, scene.Line(positions(12, seed=seed), colours, width=2))
    with pytest.raises(ValueError, match="each of 12 points"):
        set_data(visual, convert(positions(3)))
    with pytest.raises(ValueError, match="have 2 axes"):
        set_data(visual, convert(positions(12, 3)))
    set_data(visual, convert(positions(3)), color=(1, 0.5, 0.2))
    assert_alike(canvas, visual, scene.Line(positions(3), (1, 0.5, 0.2), width=2))


@ON_BOTH
def test_a_wrong_style_and_a_tensor_with_a_gradient_are_refused(convert):
    for style, error, words in [
        ({"color": "red"}, TypeError, "takes face_color, edge_color, size"),
        ({"face_color": convert(noise((2, 3)))}, ValueError, r"\(5, 3 or 4\)"),
        ({"face_color": convert(noise((5, 3), "u1"))}, TypeError, "floats from 0 to 1"),
        ({"size": convert(noise(4))}, ValueError, r"\(5,\)"),
    ]:
        with pytest.raises(error, match=words):
            set_data(markers(), convert(positions(5)), **style)
    with pytest.raises(TypeError, match=r"detach\(\)"):
        set_data(image(), SimpleNamespace(requires_grad=True))


@ON_BOTH
@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8", "u4", "u8", "f2", "?"])
def test_an_image_takes_any_real_dtype(canvas, convert, dtype):
    data = (noise((9, 7)) * 100).astype(int).clip(40) - 40
    set_data(visual := image(), convert(data.astype(dtype)))
    assert_alike(canvas, visual, image(data.astype(dtype).astype("f4")))


@ON_BOTH
@pytest.mark.parametrize("is_drawn", [False, True])
@pytest.mark.parametrize(
    ("build", "shape", "dtype"),
    [(image, (9, 7), "f4"), (image, (5, 7), "u1"), (volume, (3, 5, 7), "f4")],
)
def test_auto_means_the_limits_of_what_is_shown(canvas, convert, is_drawn, build, shape, dtype):
    data, visual = noise(shape, dtype) // 2 if dtype == "u1" else noise(shape), build(clim=(0, 900))
    set_data(visual, convert(data))
    if is_drawn:
        picture(canvas, visual)
    visual.clim = "auto"
    assert visual.clim == (data.min(), data.max())
    assert_alike(canvas, visual, build(data))
    set_data(visual, convert(data * 2))
    assert visual.clim[1] == data.max()


@ON_BOTH
@pytest.mark.parametrize("by_vispy", [False, True])
def test_auto_is_settled_by_the_next_draw_as_in_vispy(canvas, convert, by_vispy):
    visual, stock = image(clim=(0, 9)), image(noise((9, 7)), clim=(0, 9))
    set_data(visual, convert(noise((9, 7))))
    assert_alike(canvas, visual, stock)
    visual.clim = stock.clim = "auto"
    for data in (3 * noise((9, 7)), 5 * noise((9, 7))):
        stock.set_data(data)
        visual.set_data(data) if by_vispy else set_data(visual, convert(data))
        assert_alike(canvas, visual, stock)
        assert visual.clim == stock.clim


def test_auto_reads_no_texture_once_its_canvas_has_closed(canvas):
    visual = image(clim=(0, 9))
    with closing(open_canvas()) as other:
        set_data(visual, cupy.asarray(noise((9, 7))))
        picture(other, visual)
    canvas.set_current()
    visual.clim = "auto"
    assert visual.clim == (0, 9)


@ON_BOTH
def test_markers_keep_their_style_through_a_frame_with_none(canvas, convert):
    visual, colours = markers(), noise((9, 3))
    set_data(visual, convert(positions(9)), face_color=convert(colours))
    set_data(visual, convert(positions(0)), size=convert(np.float32(6)), edge_color="red")
    set_data(visual, convert(positions(0)), face_color=convert(colours[:0]))
    set_data(visual, convert(positions(9)))
    assert_alike(
        canvas, visual, markers(positions(9), face_color=colours, size=6, edge_color="red")
    )


@ON_BOTH
@pytest.mark.parametrize(("count", "shape"), [(9, (3,)), (9, (1, 3)), (1, (1, 3)), (9, (9, 3))])
def test_one_style_for_all_markers_outlives_a_new_count(canvas, convert, count, shape):
    visual, orange = markers(), np.full(shape, (1, 0.5, 0))
    set_data(visual, convert(positions(count)), face_color=convert(orange), size=np.full(count, 7))
    set_data(visual, convert(positions(4)))
    assert_alike(canvas, visual, markers(positions(4), face_color=(1, 0.5, 0), size=7))


@ON_BOTH
@pytest.mark.parametrize(("count", "shape"), [(9, (3,)), (9, (1, 3)), (1, (1, 3))])
def test_one_colour_for_a_line_outlives_a_new_count(canvas, convert, count, shape):
    visual = scene.Line(width=2)
    set_data(visual, convert(positions(count)), color=convert(np.full(shape, (1, 0.5, 0.2))))
    set_data(visual, convert(positions(4)))
    assert_alike(canvas, visual, scene.Line(positions(4), (1, 0.5, 0.2), width=2))


@ON_BOTH
def test_a_line_takes_a_colormap_and_counts_its_named_colours(canvas, convert):
    visual = scene.Line(positions(3), ["red", "green", "blue"], width=2)
    with pytest.raises(ValueError, match="each of 3 points"):
        set_data(visual, convert(positions(9)))
    set_data(visual, convert(positions(9)), color="viridis")
    assert_alike(canvas, visual, scene.Line(positions(9), "viridis", width=2))


def test_a_map_and_a_close_put_the_caller_s_canvas_back(canvas):
    buffer = interop.SharedBuffer(4, np.float32)
    with buffer.map():
        pass
    with closing(open_canvas()) as other:
        other.set_current()
        with buffer.map() as array:
            array.fill(1)
        assert gloo.get_current_canvas() is other
        buffer.close()
        assert gloo.get_current_canvas() is other
