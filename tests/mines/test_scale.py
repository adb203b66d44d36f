"""Wide floods, thin boards, and indices beyond 32 bits."""

import sys

import numpy as np
import pytest
from scipy import ndimage

from gpucomb import Game, Symbol
from gpucomb.compute.cpu import flood
from gpucomb.compute.cpu.batching import bulk_flood
from gpucomb.compute.cuda.launcher import Launcher
from gpucomb.compute.select import open_backend
from gpucomb.compute.types import Edit, Ending, Plane
from gpucomb.grid import Shape
from gpucomb.mines.game import state_of
from tests.hardware import run, stand_in_only
from tests.simt import machine


def as_image(cells, grid):
    """Lay cells out as pixels, sheared on hex so that all have neighbours at the same offsets.

    Return the image, the structuring element of those offsets, and each cell's pixel.
    """
    if grid == "square":
        return cells, np.ones((3, 3), bool), np.indices(cells.shape)
    rows, columns = np.indices(cells.shape)
    where = rows + columns // 2, columns
    image = np.zeros((where[0].max() + 1, cells.shape[1]), bool)
    image[where] = cells
    return image, np.array([(1, 1, 0), (1, 1, 1), (0, 1, 1)], bool), where


def count_calls(monkeypatch, owner, name):
    """Return a list that gains an entry at each call of a function or a method."""
    calls = []
    original = getattr(owner, name)

    def counted(*arguments):
        calls.append(arguments)
        return original(*arguments)

    monkeypatch.setattr(owner, name, counted)
    return calls


def opened_by_labelling(mines, openable, grid, first):
    """Find the cells that a reveal opens, with SciPy's labelling of connected components."""

    def dilated(cells):
        image, touching, where = as_image(cells, grid)
        return ndimage.binary_dilation(image, touching)[tuple(where)]

    image, touching, where = as_image(openable & ~dilated(mines), grid)
    labels = ndimage.label(image, touching)[0][tuple(where)]
    return dilated(labels == labels[first]) & openable


@pytest.mark.parametrize("density", [0, 0.01, 0.05, 0.085])
@pytest.mark.parametrize("shape", [(1100, 1290), (1024, 1024), (1230, 700)], ids=str)
def test_wide_floods_respect_marks_and_open_cells(
    backend, grid, unchecked, monkeypatch, shape, density
):
    monkeypatch.setattr(bulk_flood, "_REGION_SIDE", 8)  # so that a small board has several regions
    monkeypatch.setattr(bulk_flood, "_LEAST_WAVEFRONT", 4)
    monkeypatch.setattr(bulk_flood, "_LEAST_SIDE", 2)
    bulk_floods = count_calls(monkeypatch, flood, "bulk_flood")
    rng = np.random.default_rng(shape)
    first = (500, 520)
    mines = rng.random(shape) < density
    marked = rng.random(shape) < 0.01
    # A fence of marks around a corner, which is opened first. Then the fence's top is taken away.
    marked[900, 100:] = True
    marked[900:, 100] = True
    mines[1000, 600] = False
    mines[490:510, 510:530] = False
    marked[490:510, 510:530] = False
    game = Game.from_mines(mines, grid, backend=backend)
    game.mark(*marked.nonzero(), Symbol.UNSURE)
    game.reveal(1000, 600)
    game.mark(900, np.arange(shape[1]), Symbol.HIDDEN)
    before = game.symbols()
    expected = opened_by_labelling(mines, before == Symbol.HIDDEN, grid, first)
    assert expected.sum() > mines.size // 4
    assert game.reveal(*first) == expected.sum()
    np.testing.assert_array_equal(game.symbols() != before, expected)
    if backend == "cpu":
        assert len(bulk_floods) >= 2


@pytest.mark.parametrize("shape", [(1, 300_000), (100_000, 1), (3, 40_000), (30_000, 70)], ids=str)
def test_a_flood_runs_the_length_of_a_thin_board_in_a_few_rounds(
    backend, grid, unchecked, monkeypatch, shape
):
    mines = np.zeros(shape, bool)
    mines[np.unravel_index([17, mines.size // 3], shape)] = True
    game = Game.from_mines(mines, grid, backend=backend)
    first = (shape[0] - 1, shape[1] - 1)
    # Each round of a flood is one call of these, on a real card too.
    if backend == "cuda":
        rounds = count_calls(monkeypatch, Launcher, "__call__")
    else:
        rounds = count_calls(monkeypatch, flood, "_flood_tiles")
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
        corner = (shape[0] - 1, shape[1] - 1)
        area = (slice(-70, None), slice(-70, None))
        assert game.reveal(*corner) > 1
        mines = game.mine_mask(*area)
        rows, columns = np.array(mines.nonzero()) + np.subtract(shape, mines.shape)[:, None]
        game.mark(rows[1:], columns[1:], Symbol.FLAG)
        game.reveal(rows[0], columns[0])
        game.chord(*corner)
        shown = game.symbols(*area)
        assert (shown >= Symbol.FLAG).sum() == mines.sum()
        assert game.mines - game.mines_left == mines.sum()
        layout = state_of(game).checksum(Plane.MINE)
        assert layout.cells == game.mines
        return {
            "layout": layout,
            "shown": shown.tolist(),
            "revealed": game.revealed,
            "status": game.status,
        }

    assert play("cuda") == play("cpu")


@stand_in_only
def test_the_kernels_are_right_beyond_2_to_the_32_words(monkeypatch):
    """The stand-in's memory costs nothing until it is touched, so only the corner is laid."""
    monkeypatch.setattr(machine, "capacity", 10**12)
    mines = np.random.default_rng(0).random((128, 128)) < 0.05
    mines[0] = True  # a wall, which keeps the flood in the corner
    mines[:, 0] = True
    mines[-20:, -20:] = False
    backend = open_backend("cuda")

    def flood_corner(side):
        board = backend.new_board(Shape("hex", side, side))
        board.pack(side - 128, side - 128, backend.asarray(mines, bool))
        last = backend.asarray(np.array([side - 1]), "i8")
        board.reveal(last, last)
        board.flood()
        bins = range(side - 128, side, 64)
        corner = range(side - 127, side)
        return {
            "counts": board.commit(Edit.OPEN).counts,
            "bins": board.bin_counts(bins, bins).tolist(),
            "symbols": board.symbols(corner, corner, Ending.LOST).tolist(),
        }

    small = flood_corner(128)
    assert small["counts"].safe > 10_000
    assert flood_corner(8750 * 64) == small


def test_the_largest_cpu_flood_stays_within_5_bits_a_cell_and_300_mb():
    output = run(sys.executable, "-m", "benchmarks.giant", 20_000).stdout
    flood_peak = output.splitlines()[1].split()[-2]
    assert 20_000**2 / 2e6 < int(flood_peak) < 20_000**2 * 5 / 8e6 + 300
