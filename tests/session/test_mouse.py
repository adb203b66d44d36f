"""The mouse and the table, with no Qt."""

import numpy as np
import pytest

from gpucomb import Game, Status, Symbol
from gpucomb.render.mines.view import MinesView
from gpucomb.render.quality import FULL
from gpucomb.render.themes import NEON
from gpucomb.session.mines import MinesSession
from gpucomb.session.mouse import Button, Mouse
from tests.render.scenes import pixel_of

LEFT, MIDDLE, RIGHT = Button


class Player:
    def __init__(self, game=None, seed_was_chosen=True):
        self.game = game or Game(seed=3, backend="cpu")
        self.now, self.agrees, self.asked = 0, True, 0
        self.view = MinesView(self.game, NEON, FULL, (1280, 720))
        self.table = MinesSession(self.game, seed_was_chosen, lambda: self.now)
        self.mouse = Mouse(
            self.view, lambda c: self.table.click(c.move, c.hit.cell, c.when, self.ask)
        )

    def ask(self):
        self.asked += 1
        return self.agrees

    def click(self, cell, *buttons, marks=False):
        at = pixel_of(self.view, cell)
        for button in buttons or [LEFT]:
            self.mouse.press(button, at, self.now, marks)
        for button in buttons or [LEFT]:
            self.mouse.release(button, at)

    def drag(self, start, end, button=LEFT):
        self.mouse.press(button, start, self.now)
        self.mouse.move(end)
        self.mouse.release(button, end)

    def lose(self):
        self.click((3, 4))
        self.click(tuple(np.argwhere(self.game.mine_mask())[0]))
        assert self.game.status == Status.LOST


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
        player.mouse.press(button, at := pixel_of(player.view, (2, 2)), 0, marks)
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
    assert (player.game.revealed, player.game.mines_left) == (4, 2)


@pytest.mark.parametrize("buttons", [[MIDDLE], [LEFT, RIGHT]], ids=str)
def test_a_chord_on_a_hidden_cell_does_nothing(buttons):
    player = Player()
    player.click((3, 4), *buttons)
    assert (player.game.symbols() == Symbol.HIDDEN).all()


def test_after_the_end_a_click_waits_a_second_and_then_is_the_next_game_s_first_move():
    player = Player()
    player.lose()
    player.now = 0.99
    player.click((5, 5))
    assert player.game.status == Status.LOST
    player.now = 1
    player.click((5, 5))
    expected = Game(seed=4, backend="cpu")
    expected.reveal(5, 5)
    assert (str(player.game), player.asked) == (str(expected), 0)


def test_a_large_or_given_board_asks_first():
    given = Game.from_mines(np.eye(9, dtype=bool), backend="cpu")
    for game in (Game(101, 100, seed=3, backend="cpu"), given):
        player = Player(game)
        player.lose()
        player.now, player.agrees = 5, False
        player.click((5, 5))
        assert (game.status, player.asked) == (Status.LOST, 1)
        player.agrees = True
        player.click((5, 5))
        assert game.exploded == 0


def test_seeds_follow_on_only_from_a_chosen_one():
    for chosen in (True, False):
        player = Player(Game(seed=2**64 - 1, backend="cpu"), chosen)
        player.table.new_game()
        assert (player.game.seed == 0) == chosen


def test_zoomed_in_a_drag_pans_and_never_reveals_but_a_slip_still_clicks():
    player = Player(Game(500, 500, backend="cpu"))
    camera = player.view.camera
    camera.frame(250, 250, 20)
    held = camera.point_at(600, 300)
    player.drag((600, 300), (700, 420))
    assert camera.point_at(700, 420) == pytest.approx(held)
    assert player.game.status == Status.READY
    player.drag((600, 300), (603, 302))
    assert player.game.status == Status.PLAYING


def test_the_minimap_steers_and_reveals_nothing():
    player = Player(Game(500, 500, backend="cpu"))
    player.view.camera.frame(250, 250, 20)
    box = player.view.minimap
    player.drag((box.right - 1, box.top + 1), (box.left, box.bottom))
    assert player.view.pick(640, 355).cell == (499, 0)
    assert player.game.status == Status.READY
