"""What a frame of either game asks of the card, counted on the stand-in."""

from contextlib import closing, contextmanager

import pytest

from gpucomb import Beams
from gpucomb.compute.select import open_backend
from gpucomb.render.beams.scene import BeamsScene
from gpucomb.render.beams.view import BeamsView
from gpucomb.render.mines.scene import MinesScene
from gpucomb.render.quality import FULL
from gpucomb.render.themes import NEON
from tests.hardware import stand_in_only
from tests.render.scenes import SIZE, large_game, rippling_view
from tests.simt import driver
from tests.simt.machine import Stream

pytestmark = stand_in_only


@contextmanager
def one_map_of(buffers):
    """Expect one call that maps this many buffers, and one that unmaps them."""
    driver.state.calls.clear()
    driver.state.maps.clear()
    yield
    assert driver.state.maps == [buffers]
    assert driver.state.calls.count("cuGraphicsUnmapResources") == 1
    assert not any(resource.mapped for resource in driver.state.resources.values())


@contextmanager
def no_copy_or_wait(backend):
    waits = Stream.null.waits
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(backend, "asarray", lambda *_: pytest.fail("an array is uploaded"))
        yield
    assert Stream.null.waits == waits


@pytest.mark.parametrize(
    ("columns", "first_buffers", "ripple_buffers"),
    [(12, 2, 1), (70, 3, 2), (300, 3, 2), (None, 2, 2)],
    ids=["blocks", "sprites", "overview", "overview with no minimap"],
)
def test_a_frame_of_mines_is_one_map(canvas, columns, first_buffers, ripple_buffers):
    view = rippling_view(large_game("cuda"), columns=columns)
    view.cursor = (150, 250)
    with closing(MinesScene(canvas, view)) as scene:
        with one_map_of(first_buffers):
            scene.draw_offscreen(0)
        with one_map_of(ripple_buffers), no_copy_or_wait(view.cells.backend):
            scene.draw_offscreen(0.1)
        scene.update(9)  # the ripple has ended
        driver.state.calls.clear()
        scene.update(10)
        assert not driver.state.calls


def test_a_frame_of_beams_is_one_map(canvas):
    backend = open_backend("cuda")
    view = BeamsView(Beams(4, 7, 3), NEON, FULL, SIZE)
    view.cursor = (1, 1)
    view.ripple_at((2, 3), -0.1)
    with closing(BeamsScene(canvas, view, backend)) as scene:
        with one_map_of(1):
            first = scene.picture(0)
        with one_map_of(1), no_copy_or_wait(backend):
            second = scene.picture(0.1)
    assert (first != second).any()
