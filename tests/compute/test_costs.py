"""What a move asks of a card and its host: launches, waits and memory. Times are in benchmarks/."""

import cupy
import numpy as np
import pytest

from benchmarks.shapes import CORRIDORS
from gpucomb import Game, Symbol, three_bv
from gpucomb.compute.select import open_backend
from gpucomb.grid import Shape
from tests.hardware import PYTHON_WITH_CARD, run, stand_in_only
from tests.scipy_reference import with_neighbours
from tests.simt import machine
from tests.simt.machine import Traffic
from tests.simt.pool import Pool
from tests.spies import record_launches

pytestmark = stand_in_only


@pytest.fixture(autouse=True)
def empty_pools(monkeypatch):
    """What earlier tests left in the pool would serve requests that should fail."""
    monkeypatch.setattr(machine, "pools", [Pool() for _ in machine.pools])


def traffic_of(monkeypatch, move, *arguments):
    monkeypatch.setattr(machine, "traffic", Traffic())
    move(*arguments)
    return machine.traffic


def sparse(rows, columns):
    mines = np.random.default_rng(0).random((rows, columns)) < 0.05
    mines[:9, :9] = False
    return mines


def cost_of_a_flood(monkeypatch, mines):
    game = Game.from_mines(mines, backend="cuda")
    traffic = traffic_of(monkeypatch, game.reveal, 0, 0)
    assert game.revealed > mines.size // 2
    return traffic.launches, traffic.array_operations, traffic.waits


def test_a_flood_of_any_shape_takes_nine_launches_a_memset_and_three_waits(unchecked, monkeypatch):
    boards = [layout(1024, 1024) for layout in (sparse, *CORRIDORS.values())]
    boards.append(CORRIDORS["spiral"](2048, 2048))
    assert {cost_of_a_flood(monkeypatch, mines) for mines in boards} == {(9, 1, 3)}


def test_a_first_click_waits_for_little_but_its_mines(unchecked, monkeypatch):
    game = Game(1024, 1024, "5%", seed=1, backend="cuda")
    game.reveal(500, 500)
    game.undo()  # which leaves the mines in their plane
    assert traffic_of(monkeypatch, game.reveal, 500, 500).waits == 3
    assert game.revealed > 1024**2 // 2


def test_a_click_in_its_tile_or_a_mark_takes_two_launches_and_one_wait(grid, monkeypatch):
    mines = np.zeros((200, 200), bool)
    mines[70:120:49, 70:120] = True
    mines[70:120, 70:120:49] = True
    mines[100, 100] = True
    game = Game.from_mines(mines, grid, backend="cuda")
    moves = [
        (game.reveal, 101, 100),  # a number
        (game.mark, 100, 100),
        (game.chord, 101, 100),
        (game.undo,),
        (game.reveal, 80, 80),  # a flood, within the walls
        (game.mark, 0, 0, Symbol.UNSURE),
    ]
    for move, *arguments in moves:
        before = game.symbols()
        traffic = traffic_of(monkeypatch, move, *arguments)
        costs = (traffic.launches, traffic.array_operations, traffic.waits)
        assert move == game.undo or costs == (2, 0, 1)
        assert (game.symbols() != before).any()


def test_a_small_flood_across_tiles_labels_nothing(unchecked, monkeypatch):
    mines = np.ones((4200, 4200), bool)
    mines[100:150, 100:150] = False
    game = Game.from_mines(mines, backend="cuda")
    launches = record_launches(monkeypatch)
    assert game.reveal(128, 128) > 48 * 48
    assert "label_tiles" not in dict(launches)


def test_a_board_that_fills_the_card_still_floods(unchecked, monkeypatch):
    mines = CORRIDORS["spiral"](512, 512)
    game = Game.from_mines(mines, backend="cuda")
    rest = cupy.get_default_memory_pool().used_bytes()
    monkeypatch.setattr(machine, "pool_limit", rest)
    assert game.reveal(0, 0) == with_neighbours(~with_neighbours(mines, "hex"), "hex").sum()
    with pytest.raises(MemoryError, match="counting openings needs"):
        three_bv(game)


def test_a_split_block_in_the_pool_does_not_refuse_a_board_that_fits(unchecked, monkeypatch):
    pool = cupy.get_default_memory_pool()
    pool.free_all_blocks()
    monkeypatch.setattr(machine, "capacity", pool.total_bytes() + 400_000_000)
    cupy.empty(390_000_000, "u1")
    splitter = cupy.empty(100_000_000, "u1")
    pool.free_all_blocks()
    assert cupy.cuda.runtime.memGetInfo()[0] < 20_000_000

    assert Game(18_000, 18_000, backend="cuda").rows == 18_000
    with pytest.raises(MemoryError, match="on card 0"):
        Game(25_000, 25_000, backend="cuda")
    del splitter


def test_a_large_board_leaves_the_callers_pool_alone(unchecked):
    pool = cupy.get_default_memory_pool()
    pool.free_all_blocks()
    callers_blocks = [cupy.empty(2_000_000, "u1") for _ in range(50)]
    del callers_blocks
    game = Game(20_000, 20_000, backend="cuda")
    assert pool.free_bytes() > 90_000_000
    del game
    open_backend("cuda").return_free_memory()
    assert pool.free_bytes() < 90_000_000


@pytest.mark.parametrize("side", [np, cupy], ids=["host", "card"])
def test_a_mask_of_numbers_compiles_no_reduction(monkeypatch, side):
    mask = np.eye(70, dtype=np.int32)
    traffic = traffic_of(monkeypatch, Game.from_mines, side.asarray(mask))
    assert traffic.reductions == 0
    mask[69, 3] = 2
    with pytest.raises(ValueError, match="only 0 and 1"):
        Game.from_mines(side.asarray(mask))


def test_the_command_line_opens_only_the_card_that_it_names():
    code = (
        "from gpucomb.cli import main; from tests.simt import machine;"
        "main(['--text', '--backend', 'cuda:1']); print(machine.opened_cards)"
    )
    assert run(*PYTHON_WITH_CARD, "-c", code, typed="r 3 4\n").stdout.endswith("{1}\n")


def test_the_minimap_of_a_thin_board_is_shared_among_threads(monkeypatch):
    backend = open_backend("cuda")
    columns = 1 << 24
    board = backend.new_board(Shape("hex", 1, columns))
    monkeypatch.setattr(backend.launcher, "multiprocessors", 132)  # which limits a launch
    launches = record_launches(monkeypatch)
    fractions = board.bin_counts(range(0, 1, columns // 2), range(0, columns, columns // 2))
    assert fractions.tolist() == [[[0, 0, 0, 1]] * 2]
    threads = max(threads for _, threads in launches)
    assert board.tiles / threads <= 32
