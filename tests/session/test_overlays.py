import numpy as np

from gpucomb import Game
from gpucomb.glyphs import CELL_GLYPHS, FIRST_GAUGE, PRESSED, SAFE
from gpucomb.session.mines import ClickAction
from gpucomb.session.overlays import pressed_overlay, solver_overlay


def test_a_held_button_presses_its_cell_and_a_held_chord_its_neighbours():
    game = Game(backend="cpu")
    game.mark(2, 4)
    assert (pressed_overlay(game, ClickAction.OPEN, (3, 4)).glyphs == PRESSED).sum() == 1
    assert (pressed_overlay(game, ClickAction.CHORD, (3, 4)).glyphs == PRESSED).sum() == 6


def test_only_a_certainty_gets_an_empty_or_a_full_gauge():
    probabilities = np.array([[0, 1e-9, 1 - 1e-9, 1]])
    glyphs = solver_overlay(Game(1, 4, backend="cpu"), None, probabilities).glyphs
    assert glyphs.tolist() == [[SAFE, FIRST_GAUGE, CELL_GLYPHS - 2, CELL_GLYPHS - 1]]
