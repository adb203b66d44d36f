import numpy as np

from gpucomb import Game, hint
from gpucomb.compute.glyphs import PRESSED
from gpucomb.gui.mines.mouse import pressed_overlay
from gpucomb.render.mines.advice import solver_overlay
from gpucomb.render.mines.artwork import SURELY_MINE, SURELY_SAFE, Marker
from gpucomb.session.mines import ClickAction


def test_a_held_button_presses_its_cell_and_a_held_chord_its_neighbours():
    game = Game(backend="cpu")
    game.mark(2, 4)
    assert (pressed_overlay(game, ClickAction.OPEN, (3, 4)).glyphs == PRESSED).sum() == 1
    assert (pressed_overlay(game, ClickAction.CHORD, (3, 4)).glyphs == PRESSED).sum() == 6


def test_only_a_certainty_is_shown_as_one():
    probabilities = np.array([[0, 1e-9, 0.256, 1 - 1e-9, 1, np.nan]])
    chances = solver_overlay(Game(1, 6, backend="cpu"), None, probabilities).chances
    assert chances.glyphs.tolist() == [[SURELY_SAFE, 1, 26, 99, SURELY_MINE, 0]]


def test_a_hint_lights_its_clues():
    game = Game(seed=5, start="no-guess", backend="cpu")
    game.reveal(3, 4)
    advice = hint(game)
    markers = solver_overlay(game, advice, None).markers
    marked = {
        (markers.rows[row], markers.columns[column]): marker
        for (row, column), marker in np.ndenumerate(markers.glyphs)
        if marker
    }
    assert marked.pop((advice.row, advice.column)) == Marker.SAFE
    assert marked == dict.fromkeys(advice.clues, Marker.CLUE) != {}
