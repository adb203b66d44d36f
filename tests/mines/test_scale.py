"""Indices beyond 32 bits, and the memory of the largest boards."""

import sys

import numpy as np
import pytest

from benchmarks.shapes import CORRIDORS
from gpucomb import Game, Symbol
from gpucomb.compute import flood_plan
from gpucomb.compute.cuda import board as cuda_board
from gpucomb.compute.flood_plan import FloodPolicy
from gpucomb.compute.select import open_backend
from gpucomb.compute.types import Edit, Ending, Plane
from gpucomb.grid import Shape
from gpucomb.mines.game import state_of
from tests.hardware import run, stand_in_only
from tests.scipy_reference import opened_from
from tests.simt import machine
from tests.spies import count_calls


@pytest.mark.parametrize(
    "shape",
    [pytest.param((66_000, 66_001), marks=pytest.mark.slow), (1, 10**8), (10**7, 1)],
    ids=str,
)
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


@stand_in_only
@pytest.mark.parametrize("shape", CORRIDORS)
def test_corridors_are_flooded_in_the_far_corner_of_over_2_to_the_32_cells(
    backend, grid, unchecked, monkeypatch, shape
):
    """Only the corner is touched, on either backend. That also holds the cost to what is opened."""
    monkeypatch.setattr(machine, "capacity", 10**12)
    monkeypatch.setattr(cuda_board, "POLICY", FloodPolicy(first_rounds=2, tiles_per_round=32))
    side = 1040 * 64
    mines = np.ones((384, 384), bool)  # with a wall above and to the left
    mines[64:, 64:] = CORRIDORS[shape](320, 320)
    first = (66, 66)
    expected = opened_from(first, mines, grid)
    assert expected.sum() > 320**2 // 2

    compute = open_backend(backend)
    board = compute.new_board(Shape(grid, side, side))
    regions = count_calls(monkeypatch, flood_plan, "_grown")
    corner = range(side - 384, side)
    board.pack(corner.start, corner.start, compute.asarray(mines, bool))
    board.reveal(*(compute.asarray(np.array([corner[at]]), "i8") for at in first))
    board.flood()
    assert board.commit(Edit.OPEN).counts.safe == expected.sum()
    shown = compute.to_host(board.symbols(corner, corner, Ending.UNDECIDED))
    np.testing.assert_array_equal(shown <= 8, expected)
    assert 1 <= len(regions) <= 2
    assert all(area < 2000 for _, area, _ in regions)


@pytest.mark.parametrize("side", [64, 16_384, 100_000, 400_000])
def test_a_board_on_a_card_with_its_labels_takes_under_5_bits_a_cell_and_300_mb(side):
    for shape in (Shape("hex", side, side), Shape("hex", 64, side * side // 64)):
        assert open_backend("cuda").bytes_for_board(shape) < shape.cells * 5 / 8 + 300e6


def test_the_largest_cpu_flood_stays_within_5_bits_a_cell_and_300_mb():
    output = run(sys.executable, "-m", "benchmarks.giant", 20_000).stdout
    flood_peak = output.splitlines()[1].split()[-2]
    assert 20_000**2 / 2e6 < int(flood_peak) < 20_000**2 * 5 / 8e6 + 300
