"""Sectors, against their definition applied to the cells themselves."""

import numpy as np
import pytest

from gpucomb import Game, Symbol
from gpucomb.compute.cpu import sectors as twin
from gpucomb.compute.glyphs import FIRST_CLEAN_GLYPH, FIRST_SCARRED_GLYPH
from gpucomb.mines.game import state_of
from gpucomb.mines.sectors import Sectors
from tests.spies import count_calls

ROWS, COLUMNS = 83, 135


def by_definition(game):
    """For each sector: 0 if it is not cleared, 1 if clean, and 2 if scarred."""
    shown = game.symbols()
    mines = game.mine_mask()

    def state(top, left):
        part = slice(top, top + 16), slice(left, left + 16)
        if not (mines[part] | (shown[part] <= Symbol.EIGHT)).all():
            return 0
        return 2 if (shown[part] == Symbol.EXPLODED).any() else 1

    return np.array([[state(r, c) for c in range(0, COLUMNS, 16)] for r in range(0, ROWS, 16)])


def open_safe_cells(game, rows, columns):
    wanted = np.zeros(game.shape, bool)
    wanted[rows, columns] = True
    game.reveal(*np.nonzero(wanted & ~game.mine_mask()))


@pytest.fixture
def game(backend, unchecked):
    """Clean and scarred sectors, at the board's ragged corner too, and some not cleared."""
    mines = np.random.default_rng(0).random((ROWS, COLUMNS)) < 0.35
    game = Game.from_mines(mines, lives=5, backend=backend)
    open_safe_cells(game, slice(40, None), slice(50, None))
    game.reveal(*np.argwhere(mines)[[0, -1, -900]].T)
    game.mark(*np.argwhere(mines)[-50:].T, Symbol.FLAG)
    return game


def assert_score(sectors, game):
    states = by_definition(game)
    assert sectors.score[:3] == ((states == 1).sum(), (states == 2).sum(), states.size)


def test_the_score_follows_moves_undo_and_new_games(game):
    sectors = Sectors(state_of(game))
    assert sectors.score.scarred > 0
    assert_score(sectors, game)
    open_safe_cells(game, slice(16, 32), slice(128, None))
    assert sectors.score.fresh == [(24, 131)]
    assert_score(sectors, game)
    game.undo()
    assert sectors.score.fresh == []
    assert_score(sectors, game)
    game.restart()
    assert sectors.score[:2] == (0, 0)
    state_of(game).reset(seed=1, mines=3)
    assert sectors.score[:2] == (0, 0)
    game.reveal(0, 0)
    assert_score(sectors, game)


def test_an_undo_and_a_move_that_leave_the_same_counts_are_noticed(game):
    safe = np.argwhere(~game.mine_mask()[:16, :32])
    left = safe[safe[:, 1] < 16]
    numbers = [cell for cell in safe.tolist() if game.mine_mask()[cell[0] + 1, cell[1]]]
    last = next(cell for cell in numbers if cell[1] < 16)
    game.mark(*last, Symbol.FLAG)  # or a flood might open it
    game.reveal(*left.T)
    game.mark(*last, Symbol.HIDDEN)
    assert game.reveal(*last) == 1
    sectors = Sectors(state_of(game))
    before = sectors.score
    game.undo()
    other = next(cell for cell in numbers if game.symbol(*cell) == Symbol.HIDDEN and cell != last)
    assert game.reveal(*other) == 1
    assert sum(sectors.score[:2]) == sum(before[:2]) - 1


def test_a_move_costs_only_the_tiles_that_it_touched(monkeypatch):
    game = Game(600, 600, "30%", seed=1, backend="cpu")
    game.reveal(5, 5)
    sectors = Sectors(state_of(game))
    assert sectors.score.total == 38 * 38
    derived = count_calls(monkeypatch, twin, "_derive")
    open_safe_cells(game, slice(320, 336), slice(336, 352))
    assert sectors.score.fresh == [(328, 344)]
    assert sum(tiles.size for _, tiles in derived) <= 2


def test_glyphs_are_gold_in_a_clean_sector_and_striped_in_a_scarred_one(game):
    state = state_of(game)
    rows, columns = range(3, ROWS), range(5, COLUMNS)
    glyphs = state.symbols(rows, columns)
    Sectors(state).tint(rows, columns, glyphs)
    states = by_definition(game).repeat(16, 0).repeat(16, 1)[3:ROWS, 5:COLUMNS]
    is_stripe = np.add.outer(rows, columns) % 4 >= 2
    added = FIRST_CLEAN_GLYPH * (states == 1) + FIRST_SCARRED_GLYPH * ((states == 2) & is_stripe)
    assert (state.backend.to_host(glyphs) == game.symbols()[3:, 5:] + added).all()


@pytest.mark.parametrize("side", [1, 8, 16, 32, 64, 128])
def test_bins_hold_their_shares_of_sectors_and_of_the_mines_after_a_loss(game, side):
    game.reveal(*np.argwhere(game.mine_mask())[5:7].T)
    states = by_definition(game)
    is_mine = game.symbols() == Symbol.MINE
    assert is_mine.any()

    def outcome(top, left):
        sectors = states[top // 16 : -(-(top + side) // 16), left // 16 : -(-(left + side) // 16)]
        mines = is_mine[top : top + side, left : left + side]
        return (sectors == 1).mean(), (sectors == 2).mean(), mines.mean(), 0

    rows = range(60 // side * side, ROWS, side)
    columns = range(100 // side * side, COLUMNS, side)
    state = state_of(game)
    found = state.backend.to_host(Sectors(state).bin_outcomes(rows, columns))
    np.testing.assert_allclose(found, [[outcome(r, c) for c in columns] for r in rows], atol=1e-6)


def test_a_small_board_has_none():
    game = Game(100, 100, 1, seed=1, backend="cpu")
    game.reveal(0, 0)
    sectors = Sectors(state_of(game))
    assert not sectors.exist
    assert sectors.bin_outcomes(range(100), range(100)) is None
