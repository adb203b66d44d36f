"""What a program that plays needs: levels, densities, single cells, and cheap new games."""

import inspect
import sys
from fractions import Fraction
from functools import cache
from unittest.mock import Mock

import cupy
import numpy as np
import pytest

import gpucomb
from gpucomb import BackendError, Game, Status, Symbol
from gpucomb.compute import select
from gpucomb.compute.cuda import discovery
from gpucomb.mines import arguments
from gpucomb.mines.game import state_of
from tests.hardware import stand_in_only


def test_a_level_is_the_game_of_its_numbers(grid):
    game = Game(level="expert", grid=grid, seed=1, backend="cpu")
    twin = Game(16, 30, 99, grid=grid, seed=1, backend="cpu")
    assert (game.shape, game.mines, game.grid) == ((16, 30), 99, grid)
    assert game.reveal(8, 15) == twin.reveal(8, 15)
    assert np.array_equal(game.mine_mask(), twin.mine_mask())


@pytest.mark.parametrize(
    "given",
    [
        {"level": "comb", "rows": 8},  # the default's value, but given
        {"level": "comb", "columns": 21},
        {"level": "expert", "mines": 0},
        {"level": "expert", "density": 0.0},
        {"density": 0.0, "mines": 0},
    ],
)
def test_two_arguments_that_set_the_same_thing_are_both_named(given):
    with pytest.raises(ValueError, match=f"^{' and '.join(given)} cannot both be given"):
        Game(**given)


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        ({"rows": None, "columns": 5}, TypeError, "^rows must be"),
        ({"level": "hard"}, ValueError, "^level must be.*'expert'"),
        ({"level": 3}, TypeError, "^level must be"),
        ({"density": 12}, ValueError, r"^density must be.*0\.12 for 12%, not 12$"),
        ({"density": 1.0}, ValueError, "^density must be"),
        ({"density": -0.1}, ValueError, "^density must be"),
        ({"density": np.nan}, ValueError, "^density must be"),
        ({"density": False}, TypeError, "^density must be"),
        ({"density": "12%"}, TypeError, "^density must be"),
        ({"density": 0.999}, ValueError, "^density 0.999 leaves no safe cell"),
    ],
)
def test_a_bad_size_level_or_density_is_explained(given, error, message):
    with pytest.raises(error, match=message):
        Game(**given)


@pytest.mark.parametrize("cells", [500, 1500, 10**18 + 500])  # each puts counts on a half
def test_a_density_gives_the_count_of_its_percentage(cells):
    for thousandths in range(0, 999, 7):
        percentage = f"{thousandths // 10}.{thousandths % 10}%"
        expected = arguments.board("hex", 1, cells, percentage, None)
        density = thousandths / 1000
        for value in (density, np.float32(density), Fraction(thousandths, 1000)):
            assert arguments.board("hex", 1, cells, None, None, value) == expected


def test_a_game_takes_a_density():
    assert Game(100, 100, density=0.12, backend="cpu").mines == 1200
    assert Game(density=0, backend="cpu").mines == 0


def test_the_default_size_shows_as_plain_numbers():
    parameters = inspect.signature(Game).parameters
    assert str(parameters["rows"]).endswith("= 8")
    assert str(parameters["columns"]).endswith("= 21")
    assert [type(side) for side in Game(backend="cpu").shape] == [int, int]


def test_the_neighbours_are_the_cells_that_count_a_mine_in_row_major_order(grid):
    for cell in np.ndindex(3, 4):
        mask = np.zeros((3, 4), bool)
        mask[cell] = True
        game = Game.from_mines(mask, grid, backend="cpu")
        game.reveal(*np.nonzero(~mask))
        ones = np.argwhere(game.symbols() == Symbol.ONE).tolist()
        assert game.neighbours(*cell) == [tuple(one) for one in ones]


@pytest.mark.parametrize("method", [Game.symbol, Game.neighbours])
def test_a_bad_cell_is_refused(method):
    game = Game(backend="cpu")
    for cell in [(-1, 0), (0, 21)]:
        with pytest.raises(IndexError, match="off the board"):
            method(game, *cell)
    with pytest.raises(TypeError, match=r"^column must be"):
        method(game, 0, 1.0)


def test_symbol_follows_every_change(backend):
    game = Game(34, 35, "15%", seed=1, backend=backend)

    def check():
        shown = [game.symbol(*cell) for cell in np.ndindex(game.shape)]
        assert {type(symbol) for symbol in shown} == {Symbol}
        assert shown == game.symbols().ravel().tolist()

    check()
    game.reveal(32, 32)
    check()
    game.mark(0, 0)
    check()
    game.reveal(*np.argwhere(game.mine_mask())[-1])
    assert game.status == Status.LOST
    check()
    for change in (game.undo, game.redo, game.restart):
        change()
        check()


def test_nearby_symbols_share_one_read(monkeypatch):
    game = Game(level="expert", backend="cpu")
    read = Mock(wraps=state_of(game).symbols)
    monkeypatch.setattr(state_of(game), "symbols", read)
    for cell in np.ndindex(game.shape):
        game.symbol(*cell)
    assert read.call_count == 1


def test_the_solver_returns_the_exported_types():
    game = Game(seed=1, backend="cpu")
    assert isinstance(gpucomb.hint(game), gpucomb.Hint)
    assert isinstance(gpucomb.solve(game), gpucomb.Report)


def test_auto_looks_once_for_a_card_that_is_not_there(monkeypatch):
    slots = Mock(**{"iterdir.return_value": []})
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(discovery, "_driver", lambda: None)
    monkeypatch.setattr(discovery, "_PCI_DEVICES", slots)
    monkeypatch.setattr(discovery, "_look_for_card", cache(discovery._look_for_card.__wrapped__))
    assert [Game().backend for _ in range(3)] == ["cpu"] * 3
    assert slots.iterdir.call_count == 1


def test_auto_tries_once_to_import_a_missing_cupy(monkeypatch):
    import_cupy = Mock(wraps=discovery._import_cupy)
    monkeypatch.setattr(discovery, "_import_cupy", import_cupy)
    monkeypatch.setattr(select, "_warned", set())
    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.warns(RuntimeWarning, match="CuPy is not installed"):
        Game()
    import_cupy.reset_mock()
    assert Game().backend == "cpu"
    assert import_cupy.call_count == 0


@stand_in_only
def test_auto_tries_an_unusable_card_once_and_follows_the_current_card(monkeypatch):
    working_backend = discovery._working_backend
    failed_tries = []

    def card_0_is_busy(number):
        if number == 0:
            failed_tries.append(number)
            raise BackendError("card 0 is busy")
        return working_backend(number)

    monkeypatch.setattr(select, "_warned", set())
    monkeypatch.setattr(discovery, "_working_backend", card_0_is_busy)
    with pytest.warns(RuntimeWarning, match="card 0 is busy"):
        assert Game().device is None
    with cupy.cuda.Device(1):
        assert Game().device == 1
    assert Game().device is None
    assert len(failed_tries) == 1

    monkeypatch.setattr(discovery, "_working_backend", working_backend)
    assert Game(backend="cuda").device == 0
    assert Game().device == 0
