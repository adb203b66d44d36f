"""Wide floods, thin boards, and indices beyond 32 bits."""

import sys

import numpy as np
import pytest
from scipy import ndimage

from gpucomb import Game, Status, Symbol
from gpucomb.compute.cpu import flood
from gpucomb.compute.cpu.batching import bulk_flood
from gpucomb.compute.cuda.launcher import Launcher
from gpucomb.compute.select import open_backend
from gpucomb.compute.types import Edit, Ending, Plane
from gpucomb.grid import Shape
from gpucomb.mines.game import state_of
from tests.hardware import run, stand_in_only
from tests.simt import machine


def as_lattice(cells, grid):
    """An image in which a cell's neighbours are the same pixels everywhere, and those pixels."""
    if grid == "square":
        return cells, np.ones((3, 3), bool), np.indices(cells.shape)
    rows, columns = np.indices(cells.shape)
    where = rows + columns // 2, columns
    image = np.zeros((where[0].max() + 1, cells.shape[1]), bool)
    image[where] = cells
    return image, np.array([(1, 1, 0), (1, 1, 1), (0, 1, 1)], bool), where


def count_calls(monkeypatch, owner, name):
    """A list that gains an entry at each call of a function or a method."""
    calls = []
    original = getattr(owner, name)

    def counted(*arguments):
        calls.append(arguments)
        return original(*arguments)

    monkeypatch.setattr(owner, name, counted)
    return calls


def opened_by_labelling(mines, openable, grid, first):
    def grown(cells):
        image, touching, where = as_lattice(cells, grid)
        return ndimage.binary_dilation(image, touching)[tuple(where)]

    image, touching, where = as_lattice(openable & ~grown(mines), grid)
    labels = ndimage.label(image, touching)[0][tuple(where)]
    return grown(labels == labels[first]) & openable


@pytest.mark.parametrize("density", [0, 0.01, 0.05, 0.085])
@pytest.mark.parametrize("shape", [(1100, 1290), (1024, 1024), (1230, 700)], ids=str)
def test_wide_floods_respect_marks_and_open_cells(
    backend, grid, unchecked, monkeypatch, shape, density
):
    swept = []
    monkeypatch.setattr(bulk_flood, "_SIDE", 8)  # so that a small board has several districts
    monkeypatch.setattr(bulk_flood, "_LEAST_FRONT", 4)
    monkeypatch.setattr(bulk_flood, "_LEAST_SIDE", 2)
    monkeypatch.setattr(flood, "bulk_flood", lambda *a: swept.append(bulk_flood.bulk_flood(*a)))
    chance, first = np.random.default_rng(shape), (500, 520)
    mines, marked = chance.random(shape) < density, chance.random(shape) < 0.01
    marked[900, 100:] = marked[900:, 100] = True  # a corner that is opened first, and then unfenced
    mines[490:510, 510:530] = marked[490:510, 510:530] = mines[1000, 600] = False
    game = Game.from_mines(mines, grid, backend=backend)
    game.mark(*marked.nonzero(), Symbol.UNSURE)
    game.reveal(1000, 600)
    game.mark(900, np.arange(shape[1]), Symbol.HIDDEN)
    before = game.symbols()
    expected = opened_by_labelling(mines, before == Symbol.HIDDEN, grid, first)
    assert game.reveal(*first) == expected.sum() > mines.size // 4
    np.testing.assert_array_equal(game.symbols() != before, expected)
    assert backend == "cuda" or len(swept) >= 2


@pytest.mark.parametrize("shape", [(1, 300_000), (100_000, 1), (3, 40_000), (30_000, 70)], ids=str)
def test_a_flood_runs_the_length_of_a_thin_board_in_a_few_rounds(
    backend, grid, unchecked, monkeypatch, shape
):
    mines = np.zeros(shape, bool)
    mines[np.unravel_index([17, mines.size // 3], shape)] = True
    game, first = Game.from_mines(mines, grid, backend=backend), (shape[0] - 1, shape[1] - 1)
    # Each round of a flood is one call of these, on a real card too.
    rounds = count_calls(
        monkeypatch, *((Launcher, "__call__") if backend == "cuda" else (flood, "_flood_tiles"))
    )
    game.reveal(*first)
    assert 0 < len(rounds) < 60
    if shape[1] < 1000 or grid == "square":  # a sheared wide board is too large an image
        expected = opened_by_labelling(mines, np.ones(shape, bool), grid, first)
        np.testing.assert_array_equal(game.symbols() <= 8, expected)
    assert game.revealed > mines.size // 2


@pytest.mark.parametrize("shape", [(66_000, 66_001), (1, 10**8), (10**7, 1)], ids=str)
def test_both_backends_agree_at_the_far_corner(unchecked, shape):
    def play(backend):
        game = Game(*shape, "12.51%", seed=7, lives=None, backend=backend)
        corner, window = (shape[0] - 1, shape[1] - 1), (slice(-70, None), slice(-70, None))
        assert game.reveal(*corner) > 1
        mines = game.mine_mask(*window)
        rows, columns = np.array(mines.nonzero()) + np.subtract(shape, mines.shape)[:, None]
        game.mark(rows[1:], columns[1:], Symbol.FLAG)
        game.reveal(rows[0], columns[0])
        game.chord(*corner)
        shown = game.symbols(*window)
        assert (shown >= 10).sum() == mines.sum() == game.mines - game.mines_left
        layout = state_of(game).checksum(Plane.MINE)
        assert layout.cells == game.mines
        return layout, shown.tolist(), game.revealed, game.status == Status.PLAYING

    assert play("cuda") == play("cpu")


@stand_in_only
def test_the_kernels_are_right_beyond_2_to_the_32_words(monkeypatch):
    """The stand-in's memory costs nothing until it is touched, so only the corner is laid."""
    monkeypatch.setattr(machine, "capacity", 10**12)
    mines = np.random.default_rng(0).random((128, 128)) < 0.05
    mines[0] = mines[:, 0] = True
    mines[-20:, -20:] = False
    results = []
    for side in (128, 8750 * 64):
        backend = open_backend("cuda")
        board = backend.new_board(Shape("hex", side, side))
        last, corner = backend.asarray(np.array([side - 1]), "i8"), range(side - 127, side)
        board.pack(side - 128, side - 128, backend.asarray(mines, bool))
        board.reveal(last, last)
        board.flood()
        counts = board.commit(Edit.OPEN).counts
        bins = range(side - 128, side, 64)
        results.append([counts, board.bin_counts(bins, bins).tolist()])
        results[-1].append(board.symbols(corner, corner, Ending.LOST).tolist())
    assert results[0] == results[1]
    assert results[0][0].safe > 10_000


def test_the_largest_flood_stays_within_5_bits_a_cell_and_300_mb():
    output = run(sys.executable, "-m", "benchmarks.giant", 20_000).stdout
    flood_peak = output.splitlines()[1].split()[-2]
    assert 20_000**2 / 2e6 < int(flood_peak) < 20_000**2 * 5 / 8e6 + 300
