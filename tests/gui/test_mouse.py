"""The mouse, with no Qt."""

import numpy as np
import pytest

from gpucomb import Game, Status, Symbol
from gpucomb.gui.mines.mouse import Button, Mouse
from gpucomb.render.mines.view import MinesView
from gpucomb.render.mines.viewpoint import restore_viewpoint, show_close_up, viewpoint_of
from gpucomb.render.quality import FULL
from gpucomb.render.themes import NEON
from tests.render.scenes import pixel_of
from tests.session.players import ScriptedSession

LEFT, MIDDLE, RIGHT = Button


class Player:
    def __init__(self, game=None):
        self.session = ScriptedSession(game)
        self.game = self.session.game
        self.view = MinesView(self.game, NEON, FULL, (1280, 720))
        self.mouse = Mouse(self.view, self.play)

    def play(self, click):
        if click.zooms_in(self.game.status):
            self.mouse.zoom_in(click, self.session.time)
        else:
            self.session.click(click.hit.cell, click.action)

    def click(self, cell, *buttons, marks=False):
        at = pixel_of(self.view, cell)
        for button in buttons or [LEFT]:
            self.mouse.press(button, at, self.session.time, marks)
        for button in buttons or [LEFT]:
            self.mouse.release(button, at)

    def drag(self, start, end, button=LEFT):
        self.mouse.press(button, start, 0)
        self.mouse.move(end)
        self.mouse.release(button, end)


def test_the_left_button_reveals_where_it_is_released():
    player = Player()
    player.drag(pixel_of(player.view, (0, 0)), (5, 5))
    assert player.game.status == Status.READY
    player.drag(pixel_of(player.view, (0, 0)), pixel_of(player.view, (7, 20)))
    assert player.game.symbols()[7, 20] == 0
    assert player.view.camera.fits


@pytest.mark.parametrize(("button", "marks"), [(RIGHT, False), (LEFT, True)])
def test_marks_are_made_on_the_press(button, marks):
    player = Player()
    for shown in (Symbol.FLAG, Symbol.UNSURE, Symbol.HIDDEN):
        at = pixel_of(player.view, (2, 2))
        player.mouse.press(button, at, 0, marks)
        assert player.game.symbols()[2, 2] == shown
        player.mouse.release(button, at)
    assert player.game.status == Status.READY


@pytest.mark.parametrize("buttons", [[LEFT], [MIDDLE], [LEFT, RIGHT], [RIGHT, LEFT]], ids=str)
def test_each_way_to_chord(buttons):
    player = Player(Game.from_mines(np.eye(4, dtype=bool), "square", backend="cpu"))
    player.click((0, 1))
    player.click((0, 0), RIGHT)
    player.click((1, 1), RIGHT)
    player.click((0, 1), *buttons)
    assert player.game.revealed == 4
    assert player.game.mines_left == 2


@pytest.mark.parametrize("buttons", [[MIDDLE], [LEFT, RIGHT]], ids=str)
def test_a_chord_on_a_hidden_cell_does_nothing(buttons):
    player = Player()
    player.click((3, 4), *buttons)
    assert (player.game.symbols() == Symbol.HIDDEN).all()


def test_zoomed_in_a_drag_pans_and_never_reveals_but_a_slip_still_clicks():
    player = Player(Game(500, 500, backend="cpu"))
    camera = player.view.camera
    camera.centre_on(250, 250, 20)
    held = camera.point_at(600, 300)
    player.drag((600, 300), (700, 420))
    assert camera.point_at(700, 420) == pytest.approx(held)
    assert player.game.status == Status.READY
    player.drag((600, 300), (603, 302))
    assert player.game.status == Status.PLAYING


def test_the_minimap_steers_and_reveals_nothing():
    player = Player(Game(500, 500, backend="cpu"))
    player.view.camera.centre_on(250, 250, 20)
    box = player.view.minimap
    player.drag((box.right - 1, box.top + 1), (box.left, box.bottom))
    assert player.view.pick(640, 355).cell == (499, 0)
    assert player.game.status == Status.READY


@pytest.mark.parametrize(
    ("across", "pixels", "is_click"), [(5, 12, True), (5, 24, False), (1, 24, True)]
)
def test_a_slip_plays_the_pressed_cell_and_a_longer_one_into_the_next_pans(
    across, pixels, is_click
):
    player = Player()
    camera = player.view.camera
    camera.zoom(1.3, 640, 360)
    before = camera.state
    x, y = pixel_of(player.view, (4, 10), across=across)
    player.drag((x - 2, y), (x + pixels, y))
    assert [move[:3] for move in player.game.moves] == [("reveal", 4, 10)] * is_click
    assert (camera.state == before) == is_click


def test_a_cell_that_fills_the_window_can_still_be_dragged():
    player = Player()
    player.view.camera.centre_on(4, 10, 1)
    player.drag((640, 360), (700, 360))
    assert player.game.status == Status.READY


@pytest.mark.parametrize("button", Button)
def test_from_afar_only_the_first_reveal_plays_and_other_clicks_zoom_in(button):
    player = Player(Game(500, 500, seed=1, backend="cpu"))
    player.click((100, 100))
    assert player.view.camera.fits
    assert player.game.status == Status.PLAYING
    counts = player.session.state.counts
    for _ in range(2):  # a double click
        player.click((400, 300), button)
    assert player.session.state.counts == counts
    assert player.view.is_readable
    assert player.view.pick(640, 355).cell == pytest.approx((400, 300), abs=1)
    player.session.time = 1
    player.click((400, 300), RIGHT)
    assert player.game.symbol(400, 300) == Symbol.FLAG


def test_a_close_up_is_readable_in_the_least_window():
    view = MinesView(Game(500, 500, backend="cpu"), NEON, FULL, (90, 160))
    show_close_up(view, (0, 0))
    assert view.is_readable


def test_the_hovered_cell_is_the_one_under_the_pointer_while_it_can_be_played():
    player = Player(Game(500, 500, backend="cpu"))
    view, mouse = player.view, player.mouse

    def hovered():
        before = view.hovered
        assert mouse.update_hovered() == (view.hovered != before)
        return view.hovered

    mouse.move((640, 355))
    assert hovered() is None
    show_close_up(view, (0, 250))
    assert hovered() == (0, 250)
    mouse.move((642, 355))
    assert hovered() == (0, 250)
    view.paused = True
    assert hovered() is None
    view.paused = False
    mouse.press(LEFT, (640, 355), 0)
    mouse.move((740, 355))
    assert hovered() is None
    mouse.release(LEFT, (740, 355))
    assert hovered() == (0, 250)
    mouse.pointer = None
    assert hovered() is None
    mouse.move((640, 200))  # above the board
    assert hovered() is None


def test_a_viewpoint_is_restored_and_a_wrong_one_is_ignored():
    game = Game(500, 500, backend="cpu")
    old, new = (Player(game).view.camera for _ in range(2))
    whole = viewpoint_of(old)
    old.centre_on(40, 450, 30)
    restore_viewpoint(new, viewpoint_of(old))
    for wrong in (None, "abc", [0.5], [np.nan, 0.5, 1.0], [0.5, 0.5, -1.0], [10**400, 0.5, 1.0]):
        restore_viewpoint(new, wrong)
    assert new.state == pytest.approx(old.state)
    restore_viewpoint(new, [1.0, 1.0, 1e308])
    assert np.isfinite(new.matrix()).all()
    restore_viewpoint(new, whole)
    assert new.fits
