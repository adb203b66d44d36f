"""Automatic play and no-guess boards, against a serial solver and brute force."""

import copy
from itertools import count

import numpy as np
import pytest

from benchmarks import serial
from benchmarks.serial_solver import agree, serial_solve
from gpucomb import Game, Status, Symbol, hint, load, probabilities, solve
from gpucomb.compute.glyphs import FRONTIER
from gpucomb.mines.game import state_of
from gpucomb.solver import play
from gpucomb.solver.guessing import first_cell
from gpucomb.solver.knowledge import Knowledge
from gpucomb.solver.play import Solver
from gpucomb.system import progress
from tests.reference import neighbours
from tests.solver.positions import brute_force, fitting_layouts, small_position


@pytest.fixture
def kernels_only(monkeypatch):
    """Turn off the counting, which leaves the kernels' two rules."""
    monkeypatch.setattr(play, "MAX_CELLS_COUNTED", 0)


@pytest.mark.parametrize(
    ("shape", "density"),
    [
        ((16, 30), 17),
        ((60, 60), 16),
        ((61, 122), 18),
        ((200, 260), 19),
        ((5, 400), 8),
        ((300, 6), 8),
    ],
    ids=str,
)
def test_the_kernels_clear_what_a_serial_solver_does(
    backend, grid, kernels_only, shape, density, request
):
    if shape[0] * shape[1] > 5000:
        request.getfixturevalue("unchecked")
    most_revealed = 0
    for seed in range(4):
        game = Game(*shape, f"{density}%", grid=grid, seed=seed, backend=backend)
        solve(game)
        counts = serial.counted(game.mine_mask().view(np.uint8), serial.steps_for(grid))
        assert agree(game, serial_solve(counts, grid, *first_cell(game)))
        assert game.revealed == (game.symbols() <= Symbol.EIGHT).sum()
        most_revealed = max(most_revealed, game.revealed)
    assert most_revealed > 300


def test_logic_takes_all_that_is_certain_and_nothing_else(backend, grid):
    for seed in range(40 if backend == "cpu" else 4):
        game = small_position(grid, seed, backend)
        exploded = game.exploded
        assert solve(game).guesses == 0
        assert game.exploded == exploded
        if game.status != Status.WON:
            of_mine = brute_force(game)
            shown = game.symbols()
            assert not (of_mine == 0).any()
            assert ((shown == Symbol.FLAG) == (of_mine == 1)).all()
            assert Symbol.UNSURE not in shown


def test_layouts_that_look_the_same_give_the_same_deductions(backend, grid, kernels_only):
    compared = 0
    for seed in range(30 if backend == "cpu" else 6):
        game = small_position(grid, 3 * seed + 1)
        if game.status == Status.WON:
            continue
        opened = np.nonzero(game.symbols() <= Symbol.EIGHT)
        results = set()
        for mask in np.random.default_rng(0).permutation(fitting_layouts(game))[:5]:
            other = Game.from_mines(mask, grid, backend=backend)
            other.reveal(*opened)
            Solver(other, guess=False).advance(rounds=1, steps=1)  # a second step reads new numbers
            results.add(np.maximum(other.symbols(), 8).tobytes())
            compared += 1
        assert len(results) == 1
    assert compared > 10


def test_a_whole_solve_is_the_same_on_a_layout_that_looks_the_same(grid):
    swapped = 0
    for seed in range(40):
        game = small_position(grid, 3 * seed + 1)
        opened = np.nonzero(game.symbols() <= Symbol.EIGHT)
        solve(game)
        if game.status == Status.WON:
            continue
        for mask in fitting_layouts(game)[:4]:
            other = Game.from_mines(mask, grid, backend="cpu")
            other.reveal(*opened)
            solve(other)
            assert str(other) == str(game)
            if (mask != game.mine_mask()).any():
                swapped += 1
    assert swapped > 20


def test_marks_are_cleared_and_never_believed(backend, unchecked):
    clean = Game(70, 130, "17%", seed=2, backend=backend)
    clean.reveal(35, 65)
    marked = copy.deepcopy(clean)
    cells = np.random.default_rng(0).integers((70, 130), size=(2, 2000, 2))
    marked.mark(*cells[0].T, Symbol.FLAG)
    marked.mark(*cells[1].T, Symbol.UNSURE)
    assert solve(marked) == solve(clean)
    assert marked.symbols().tolist() == clean.symbols().tolist()
    assert repr(marked) == repr(clean)


@pytest.mark.parametrize(("start", "plays"), [("opening", True), ("safe", True), ("any", False)])
def test_a_first_cell_is_played_only_where_it_is_promised_safe(backend, start, plays):
    game = Game(start=start, seed=1, backend=backend)
    game.mark(np.arange(8)[:, None], np.arange(21), Symbol.FLAG)
    assert solve(game).guesses == 0
    assert (game.revealed > 0) == plays
    assert game.exploded == 0
    if not plays:
        assert game.status == Status.READY
        assert game.mines_left == 30


@pytest.mark.parametrize("lives", [1, None])
@pytest.mark.parametrize("max_exact_cells", [0, 10**6])
def test_guessing_ends_the_game_the_same_way_on_both_backends(
    grid, lives, max_exact_cells, monkeypatch, unchecked
):
    monkeypatch.setattr(play, "MAX_CELLS_COUNTED", max_exact_cells)
    results = []
    for backend in ("cpu", "cuda"):
        game = Game(20, 40, "23%", grid=grid, seed=6, start="any", lives=lives, backend=backend)
        report = solve(game, guess=True)
        assert game.status in ((Status.WON, Status.LOST) if lives else (Status.WON,))
        assert report.guesses >= max(1, game.exploded)
        assert solve(game, guess=True) == play.Report(rounds=0, guesses=0)
        results.append((report, str(game)))
    assert results[0] == results[1]


def test_guessing_on_a_middling_board_looks_at_few_cells_for_each_stall(monkeypatch):
    cells = []
    exact = Knowledge.exact
    monkeypatch.setattr(
        Knowledge, "exact", lambda self, *more: cells.append(self.shape.cells) or exact(self, *more)
    )
    game = Game(512, 512, "18%", grid="square", seed=1, lives=None, backend="cpu")
    report = solve(game, guess=True)
    assert game.status == Status.WON
    assert report.rounds > 20
    assert 512 * 512 < sum(cells) < report.rounds * 512 * 512 / 8


def test_small_steps_come_to_the_same_end(backend, grid, unchecked):
    stepped = Game(130, 190, "16%", grid=grid, seed=2, backend=backend)
    whole = Game(130, 190, "16%", grid=grid, seed=2, backend=backend)
    solver = Solver(stepped, guess=False)
    moves = 0
    while solver.advance(rounds=2, steps=3):
        moves += 1
    solve(whole)
    assert moves > 10
    assert repr(stepped) == repr(whole)
    np.testing.assert_array_equal(stepped.symbols(), whole.symbols())


def test_the_frontier_is_the_hidden_cells_that_touch_open_ones(backend, grid):
    game = Game(20, 70, grid=grid, seed=1, backend=backend)
    game.reveal(10, 63)
    game.mark(0, 0)
    state = state_of(game)
    expected = game.symbols()
    for cell in np.argwhere(expected <= Symbol.EIGHT):
        for near in neighbours(grid, (20, 70), *cell):
            if expected[near] == Symbol.HIDDEN:
                expected[near] = FRONTIER
    drawn = state.backend.to_host(state.symbols(range(20), range(70), show_frontier=True))
    np.testing.assert_array_equal(drawn, expected)


@pytest.mark.parametrize("start", ["opening", "no-guess"])
def test_a_stopped_solve_leaves_the_game_and_its_marks(backend, unchecked, start):
    game = Game(70, 130, "18%", seed=2, start=start, backend=backend)
    other = Game(70, 130, "18%", seed=2, start=start, backend=backend)
    game.mark(np.arange(70), 60, Symbol.UNSURE)
    before = game.symbols().tolist()
    for stop_at in (0, 1, 3):
        reports = count()

        def watcher(*_, reports=reports, stop_at=stop_at):
            if next(reports) == stop_at:
                raise KeyboardInterrupt

        with progress.watched_by(watcher), pytest.raises(KeyboardInterrupt):
            solve(game)
        assert game.symbols().tolist() == before
        assert game.status == Status.READY
    assert solve(game) == solve(other)
    assert repr(game) == repr(other)


@pytest.mark.parametrize("size", [(9, 10, 15), (16, 30, 99), (70, 132, "21%"), (3, 4, 0)], ids=str)
def test_a_no_guess_board_is_exact_solvable_and_the_same_on_both_backends(grid, size, request):
    if size[0] > 9:
        request.getfixturevalue("unchecked")
    masks = []
    first = 1, size[1] - 2
    for backend in ("cpu", "cuda"):
        game = Game(*size, grid=grid, seed=8, start="no-guess", backend=backend)
        game.mark(size[0] - 1, 0)
        game.reveal(*first)
        assert game.symbols()[first] == 0
        assert game.symbols()[-1, 0] == Symbol.FLAG
        masks.append(game.mine_mask())
    assert masks[0].sum() == game.mines
    assert masks[0].tolist() == masks[1].tolist()
    counts = serial.counted(masks[0].view(np.uint8), serial.steps_for(grid))
    assert ((serial_solve(counts, grid, *first) == 1) == ~masks[0]).all()


def test_no_guess_boards_can_be_won_by_the_probabilities_alone(grid):
    for seed in range(12):
        game = Game(grid=grid, mines=40, seed=seed, start="no-guess", backend="cpu")
        game.reveal(0, 0)
        while game.status == Status.PLAYING:
            assert game.reveal(*np.nonzero(probabilities(game) == 0))
        assert game.status == Status.WON


@pytest.mark.parametrize(("size", "cause"), [((40, 40, "39%"), "passes"), ((3, 3, 5), "no room")])
def test_a_no_guess_board_that_cannot_be_had_leaves_the_game_ready(backend, unchecked, size, cause):
    game = Game(*size, seed=1, start="no-guess", backend=backend)
    game.mark(0, 0)
    with pytest.raises(ValueError, match=cause):
        game.reveal(1, 1)
    assert game.status == Status.READY
    assert game.symbols()[0, 0] == Symbol.FLAG
    assert game.revealed == 0
    with pytest.raises(RuntimeError, match="no layout"):
        game.mine_mask()


def test_a_no_guess_board_keeps_its_first_cell_through_a_restart_and_a_save(tmp_path):
    game = Game(mines=40, seed=1, start="no-guess", backend="cpu")
    game.reveal(7, 0)
    game.restart()
    game.save(tmp_path / "a.comb")
    for again in (game, load(tmp_path / "a.comb", backend="cpu")):
        advice = hint(again)
        assert (advice.row, advice.column) == (7, 0)
        assert advice.mine_probability == 0
        assert solve(again).guesses == 0
        assert again.status == Status.WON
