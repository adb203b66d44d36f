"""Openings and 3BV, against SciPy's labelling of connected components."""

import cupy
import numpy as np
import pytest

from benchmarks.shapes import CORRIDORS
from gpucomb import Game, Symbol, openings, three_bv
from gpucomb.compute.cpu import labelling as cpu_labelling
from gpucomb.compute.cuda import labelling as cuda_labelling
from gpucomb.mines.openings import three_bv_done
from gpucomb.system import progress
from tests.hardware import stand_in_only
from tests.scipy_reference import labels_of, opened_from, with_neighbours
from tests.simt import machine
from tests.simt.machine import Traffic


def assert_agrees_with_scipy(game, mines):
    zeros = ~with_neighbours(mines, game.grid)
    sizes = np.sort(np.bincount(labels_of(zeros, game.grid).ravel())[1:])[::-1]
    isolated = ~with_neighbours(zeros, game.grid) & ~mines
    np.testing.assert_array_equal(openings(game), sizes, strict=True)
    assert three_bv(game) == len(sizes) + isolated.sum()


@pytest.fixture(params=[1, 2, 24], ids="boxes of {}".format)
def box_side(request, monkeypatch):
    monkeypatch.setattr(cpu_labelling, "BOX_SIDE", request.param)
    monkeypatch.setattr(cuda_labelling, "BOX_SIDE", request.param)


def test_random_layouts(backend, grid, box_side, unchecked):
    for shape in [(200, 261), (1, 300), (300, 1), (2, 2), (128, 128)]:
        for density in [0, 0.05, 0.1, 0.5]:
            mines = np.random.default_rng(shape).random(shape) < density
            mines[0, 0] = False
            assert_agrees_with_scipy(Game.from_mines(mines, grid, backend=backend), mines)


def test_corridors(backend, grid, box_side, unchecked):
    for layout in CORRIDORS.values():
        mines = layout(200, 261)
        assert_agrees_with_scipy(Game.from_mines(mines, grid, backend=backend), mines)


def test_marks_and_open_cells_make_no_difference(backend, grid, monkeypatch):
    monkeypatch.setattr(machine, "switches_at_every_atomic", True)
    monkeypatch.setattr(cuda_labelling, "BOX_SIDE", 2)
    game = Game(140, 150, "9%", grid=grid, seed=1, backend=backend)
    with pytest.raises(RuntimeError, match="no layout yet"):
        openings(game)
    game.mark(70, np.arange(150), Symbol.FLAG)
    game.reveal(10, 10)
    before = game.symbols()
    assert_agrees_with_scipy(game, game.mine_mask())
    np.testing.assert_array_equal(game.symbols(), before)
    assert game.undo()
    with pytest.raises(TypeError, match="game must be"):
        openings(before)


@stand_in_only
def test_the_layout_stays_on_the_card(monkeypatch, unchecked):
    game = Game(1024, 1024, "3%", seed=1, backend="cuda")
    game.reveal(0, 0)
    monkeypatch.setattr(machine, "traffic", Traffic())
    three_bv(game)
    assert machine.traffic.to_host < 34_000  # the counts by size; one plane is 131,000


def test_counting_cannot_spoil_a_flood(backend, unchecked, monkeypatch):
    monkeypatch.setattr(cuda_labelling, "BOX_SIDE", 2)
    mines = CORRIDORS["spiral"](256, 256)
    game = Game.from_mines(mines, backend=backend)
    with pytest.raises(RuntimeError, match="inside a move"):  # noqa: SIM117
        with progress.watched_by(lambda *_: three_bv(game)):
            game.reveal(0, 0)

    def stop(task, done, total):
        if done == total - 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), progress.watched_by(stop):
        openings(game)
    with cupy.cuda.Stream(non_blocking=True):
        assert game.reveal(0, 0) == opened_from((0, 0), mines, "hex").sum()


@pytest.mark.parametrize("shape", [(9, 9), (31, 130), (1, 64), (64, 1)])
def test_the_3bv_done_counts_whole_openings_and_lone_numbers(grid, shape):
    rng = np.random.default_rng(shape)
    for density in (0.1, 0.7):
        mines = rng.random(shape) < density
        zeros = ~with_neighbours(mines, grid)
        labels = labels_of(zeros, grid)
        isolated = ~with_neighbours(zeros, grid) & ~mines
        game = Game.from_mines(mines, grid, backend="cpu")
        game.mark(*np.nonzero(rng.random(shape) < 0.05), Symbol.FLAG)  # these cut openings short
        game.reveal(*np.nonzero(~mines & (rng.random(shape) < 0.3)))
        is_open = game.symbols() <= Symbol.EIGHT
        whole = sum(is_open[labels == label].all() for label in range(1, labels.max() + 1))
        assert three_bv_done(game) == whole + (isolated & is_open).sum()
        game.restart()
        game.reveal(*np.nonzero(~mines))
        assert three_bv_done(game) == three_bv(game)
