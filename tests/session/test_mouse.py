"""The mouse, with no Qt."""

import numpy as np
import pytest

from gpucomb import Game, Status, Symbol
from gpucomb.render.mines.view import MinesView
from gpucomb.render.quality import FULL
from gpucomb.render.themes import NEON
from gpucomb.session.mouse import Button, Mouse
from tests.render.scenes import pixel_of
from tests.session.players import ScriptedSession

LEFT, MIDDLE, RIGHT = Button


class Player:
    def __init__(self, game=None):
        self.session = ScriptedSession(game)
        self.game = self.session.game
        self.view = MinesView(self.game, NEON, FULL, (1280, 720))
        self.mouse = Mouse(
            self.view, lambda click: self.session.click(click.hit.cell, click.action)
        )

    def click(self, cell, *buttons, marks=False):
        at = pixel_of(self.view, cell)
        for button in buttons or [LEFT]:
            self.mouse.press(button, at, 0, marks)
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
