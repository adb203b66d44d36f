import copy
import pickle

import numpy as np
import pytest
from scipy import ndimage

from gpucomb import Game, Status, Symbol, progress, solve, three_bv
from gpucomb.mines import history
from gpucomb.mines import three_bv as rating
from tests.mines.test_scale import as_lattice


def state(game):
    return repr(game), game.exploded, game.symbols().tobytes()


def test_undoing_the_first_reveal_takes_the_mines_up_again(backend):
    game, twin = (Game(seed=1, backend=backend) for _ in "ab")
    game.reveal(3, 4)
    game.elapsed = 5
    game.undo()
    assert (game.status, game.elapsed) == (Status.READY, 5)
    with pytest.raises(RuntimeError, match="no layout"):
        game.mine_mask()
    assert (game.reveal(7, 20), game.redo()) == (twin.reveal(7, 20), False)
    assert state(game) == state(twin)


def test_redo_survives_a_first_reveal_that_was_stopped():
    def stop(task, *_):
        if task == "Opening cells":
            raise KeyboardInterrupt

    game = Game(seed=1, backend="cpu")
    game.reveal(3, 4)
    expected = state(game), game.mine_mask().tolist()
    game.undo()
    with progress.watched_by(stop), pytest.raises(KeyboardInterrupt):
        game.reveal(7, 20)
    assert (game.redo(), state(game), game.mine_mask().tolist()) == (True, *expected)


def test_a_move_that_changes_nothing_keeps_redo():
    game = Game(seed=1, mines=45, backend="cpu")
    solve(game)
    game.mark(*np.argwhere(game.symbols() == Symbol.HIDDEN)[0])
    game.undo()
    solve(game), game.reveal(4, 10), game.chord(4, 10), game.mark(4, 10)
    assert game.redo()


def test_old_steps_go_first_and_a_larger_move_clears_history(backend, unchecked, monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 7000)  # three tiles, each a step
    game = Game(300, 300, 5, seed=1, backend=backend)
    for column in range(5):
        game.mark(0, column)
    assert [game.undo() for _ in range(4)] == [True, True, True, False]
    game.reveal(150, 150)
    assert (game.undo(), game.redo()) == (False, False)


def test_a_solve_too_large_for_history_is_not_kept_in_part(monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 9000)
    game = Game(30, 30, "24%", seed=1, lives=None, backend="cpu")
    assert (solve(game, guess=True).guesses > 4, game.undo()) == (True, False)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))])
def test_a_copy_has_a_history_of_its_own(backend, clone):
    game = Game(seed=1, backend=backend)
    game.reveal(3, 4)
    before = state(game)
    game.mark(7, 20)
    for each in (clone(game), game):
        assert (each.undo(), state(each)) == (True, before)


@pytest.mark.parametrize("band", [1, 150, 10**6])
@pytest.mark.parametrize("density", [0, 0.05, 0.1, 0.2])
def test_three_bv_agrees_with_labelling(grid, band, density, monkeypatch):
    monkeypatch.setattr(rating, "BAND_CELLS", band)
    for shape in [(37, 61), (1, 40), (40, 1), (2, 2)]:
        mines = np.random.default_rng(shape).random(shape) < density

        def grown(cells):
            image, touching, where = as_lattice(cells, grid)
            return ndimage.binary_dilation(image, touching)[tuple(where)]

        zeros = ~grown(mines)
        expected = ndimage.label(*as_lattice(zeros, grid)[:2])[1] + (~grown(zeros) & ~mines).sum()
        assert three_bv(Game.from_mines(mines, grid, backend="cpu")) == expected
