"""A Position gets the advice of the Game that shows it, and one that nothing fits is refused."""

import pickle
import re
from itertools import product
from pathlib import Path

import cupy
import numpy as np
import pytest

from gpucomb import Game, Position, Status, Symbol, hint, load, probabilities, solve
from gpucomb.mines.game import state_of
from gpucomb.mines.visible import position_of, visible_of
from gpucomb.solver import dead_cells, guessing, hints
from gpucomb.solver.analysis import analyse
from gpucomb.solver.guessing import first_cell
from gpucomb.solver.local import whole_knowledge
from gpucomb.solver.play import Solver
from tests.reference import Reference, neighbours
from tests.solver.positions import fitting_layouts, small_position
from tests.solver.test_probabilities import assert_clues_prove_safe

H = Symbol.HIDDEN
# (0, 3) is a mine and (0, 4) is safe. With two mines, (1, 4) and (2, 4) are a half each.
SYMBOLS = [[0, 0, 1, H, H], [0, 0, 1, 2, H], [0, 0, 0, 1, H]]


def without_total(game):
    return Position(game.symbols(), grid=game.grid)


def test_a_position_gets_what_its_game_gets(grid):
    for seed in range(40):
        game = small_position(grid, seed)
        position = position_of(game)
        np.testing.assert_array_equal(probabilities(position), probabilities(game))
        assert hint(position) == hint(game)
        assert hint(position, to_win=True) == hint(game, to_win=True)


def test_so_does_one_that_is_lost_or_too_large_to_count(grid, monkeypatch):
    game = Game(70, 90, "17%", grid=grid, seed=2, backend="cpu")
    game.reveal(66, 3)
    game.mark(5, 5)
    monkeypatch.setattr(hints, "_MAX_CELLS_EXAMINED_WHOLE", 0)
    assert hint(position_of(game)) == hint(game)
    for side in (1, 4, 64):
        bins = range(0, 70, side), range(side, 90, side)
        counts = visible_of(position_of(game)).bin_counts(*bins)
        np.testing.assert_allclose(counts, state_of(game).bin_counts(*bins), atol=1e-6, strict=True)
    game.reveal(*np.argwhere(game.mine_mask())[-1])
    assert hint(position_of(game)) is None
    np.testing.assert_array_equal(probabilities(position_of(game)), probabilities(game))


def test_without_a_total_a_hint_proves_what_the_numbers_do(grid):
    proofs = 0
    for seed in range(30):
        game = small_position(grid, seed)
        advice = hint(without_total(game))
        if advice is None or advice.mine_probability > 0:
            assert advice is None or ("estimated" in advice.reason and advice.clues == ())
            continue
        shown = game.symbols()
        clues = [(shown[cell], *cell) for cell in advice.clues]
        assert_clues_prove_safe(grid, shown, clues, (advice.row, advice.column))
        proofs += 1
    assert proofs >= 5
    with pytest.raises(ValueError, match="need the total number of mines"):
        probabilities(without_total(game))


def test_a_proof_that_needs_the_total_has_the_whole_frontier_for_clues():
    advice = hint(Position([[1, H, H, H]], 1, grid="square"))
    assert "the total of 1 mines" in advice.reason
    assert advice.clues == ((0, 0),)


@pytest.mark.parametrize("advise", [hint, probabilities])
@pytest.mark.parametrize(
    ("symbols", "mines", "words"),
    [
        ([[2, H, H]], 1, r"the 2 at \(0, 0\) has room for only 1 around it"),
        ([[0, Symbol.EXPLODED, H]], 1, r"the 0 at \(0, 0\) has 1 exploded"),
        ([[1, H, 0, H, 0]], 1, r"the \d at \(0, [02]\) and the \d at \(0, [02]\) contradict"),
        ([[H, H, H], [H, 1, H], [H, 5, H], [H, H, H]], 5, r"the . at .* and the . at .* con"),
        (SYMBOLS, 1, "the total of mines is 1, and its numbers need at least 2"),
        (SYMBOLS, 3, "the total of mines is 3, and its numbers leave room for at most 2"),
    ],
)
def test_a_conflict_is_named(advise, symbols, mines, words):
    position = Position(symbols, mines, grid="square")
    with pytest.raises(ValueError, match=f"no layout on a square grid fits this position: {words}"):
        advise(position)


def fits(grid, symbols, clues, total=None):
    """Whether any layout of the hidden cells meets these clues, by trying them all."""
    hidden = [cell for cell, symbol in np.ndenumerate(symbols) if symbol == H]
    for choice in product((False, True), repeat=len(hidden)):
        mines = {cell for cell, is_mine in zip(hidden, choice, strict=True) if is_mine}
        if total in (None, len(mines)) and all(
            len(mines.intersection(neighbours(grid, symbols.shape, *cell))) == symbols[cell]
            for cell in clues
        ):
            return True
    return False


def test_exactly_the_impossible_is_refused_and_the_clues_named_do_conflict(grid):
    rng = np.random.default_rng(0)
    outcomes = set()
    for _ in range(250):
        symbols = np.where(rng.random((3, 4)) < 0.62, H, rng.integers(1, 4, (3, 4)))
        total = int(rng.integers(2, 6))
        if fits(grid, symbols, [tuple(cell) for cell in np.argwhere(symbols != H)], total):
            of_mine = probabilities(Position(symbols, total, grid=grid))
            assert np.nansum(of_mine) == pytest.approx(total)
            outcomes.add("fits")
            continue
        with pytest.raises(ValueError, match="no layout") as refusal:
            probabilities(Position(symbols, total, grid=grid))
        named = [(int(r), int(c)) for r, c in re.findall(r"at \((\d), (\d)\)", str(refusal.value))]
        assert not fits(grid, symbols, named) if named else "total" in str(refusal.value)
        assert all(fits(grid, symbols, set(named) - {cell}) for cell in named)
        outcomes.add(min(len(named), 2))
    assert outcomes == {"fits", 0, 1, 2}


def test_a_conflict_far_from_the_areas_that_a_hint_examines_is_found():
    symbols = np.full((300, 300), H)
    symbols[150, 150] = 0
    symbols[0, 0] = 4
    with pytest.raises(ValueError, match=r"the 4 at \(0, 0\) has room for only 3"):
        hint(Position(symbols, 1000, grid="square"))


@pytest.mark.parametrize(("mines", "words"), [(2, "at least 3"), (8, "at most 3")])
def test_so_is_a_total_that_single_clues_rule_out(mines, words, monkeypatch):
    monkeypatch.setattr(hints, "_MAX_CELLS_EXAMINED_WHOLE", 0)
    with pytest.raises(ValueError, match=words):
        hint(Position([[3, H, 2, 0, 0], [H, H, 2, 0, 0]], mines, grid="square"))


def test_an_analysis_that_lists_a_safe_cell_never_advises_a_guess(monkeypatch):
    monkeypatch.setattr(hints, "_MAX_CELLS_EXAMINED_WHOLE", 0)
    position = Position([[1, H, H], [H, H, H]], 1, grid="square")
    assert hint(position).mine_probability > 0
    analysis = analyse(position)
    move = analysis.best_move
    assert analysis.safe_cells == [(0, 2), (1, 2)]
    assert (move.column, move.mine_probability, move.clues) == (2, 0, ((0, 0),))


def test_a_position_is_a_value():
    given = np.array(SYMBOLS, np.uint8)
    position = Position(given, 2, grid="square")
    given[0, 0] = position.symbols()[0, 1] = 5
    assert position == Position(cupy.asarray(np.array(SYMBOLS)), 2, grid="square")
    assert position != Position(SYMBOLS, grid="square")
    assert {position: 1}[pickle.loads(pickle.dumps(position))] == 1
    assert repr(position) == "<Position 3 x 5 square, 11 safe cells open, 2 mines>"


@pytest.mark.parametrize(
    ("symbols", "mines", "error", "words"),
    [
        ([1, 2], None, ValueError, "2-D"),
        ([[1], [1, 2]], None, ValueError, "symbols must be"),
        ([[1.0]], None, TypeError, "symbols must be"),
        ([[0, 265]], None, ValueError, r"cell \(0, 1\) is 265"),
        ([[0, -1]], None, ValueError, r"cell \(0, 1\) is -1"),
        ([[H, H]], 2, ValueError, "mines must be a count from 0 to 1"),
    ],
)
def test_a_bad_position_is_refused(symbols, mines, error, words):
    with pytest.raises(error, match=words):
        Position(symbols, mines, grid="hex")


def test_the_hint_to_win_is_not_always_the_safest():
    game = load(Path(__file__).parent / "endgame.comb", backend="cpu")
    safest = hint(game)
    best = hint(game, to_win=True)
    assert (safest.row, safest.column) == (2, 4)
    assert (best.row, best.column) in [(0, 4), (1, 3), (1, 4), (3, 3), (3, 4), (4, 4)]
    assert best.mine_probability == probabilities(game)[best.row, best.column]


def test_the_hint_to_win_is_the_solvers_move(grid):
    compared = 0
    riskier = 0
    for seed in range(12):
        game = Game(12, 12, 32, grid=grid, seed=seed, backend="cpu")
        solver = Solver(game, guess=True)
        while solver.advance() and solver._is_stalled:
            advice = hint(game, to_win=True)
            if advice.mine_probability > hint(game).mine_probability + 1e-6:
                assert re.search("is the best guess, .*: .* has .*, but would tell", advice.reason)
                riskier += 1
            solver.advance()
            assert solver._last_guess == (advice.row, advice.column)
            compared += 1
    assert compared > 10
    assert riskier > 0


def numbers_of(layouts, cell):
    return {layout.number(cell) for layout in layouts if cell not in layout.mines}


@pytest.mark.parametrize("method", ["endgame", "lookahead", "nearby first"])
def test_a_dead_cell_is_never_guessed_while_another_is_left(grid, method, monkeypatch):
    if method != "endgame":
        monkeypatch.setattr(guessing, "ENDGAME_LAYOUTS", 0)
    if method == "nearby first":
        monkeypatch.setattr(dead_cells, "_MAX_CELLS_COUNTED_AT_ONCE", 0)
        monkeypatch.setattr(dead_cells, "_NEARBY_RADIUS", 2)
    passed_over = 0
    for seed in range(100):
        game = Game(4, 5, 6, grid=grid, seed=seed, backend="cpu")
        solve(game)
        if game.status != Status.PLAYING or game.revealed < 7:
            continue
        layouts = [Reference(mask, grid) for mask in fitting_layouts(game)]
        knowledge = whole_knowledge(state_of(game))
        exact = knowledge.exact(game.mines)
        cells = [tuple(cell) for cell in np.argwhere(exact.of_mine < 1).tolist()]
        dead = {cell for cell in cells if len(numbers_of(layouts, cell)) == 1}
        assert {cell for cell in cells if dead_cells.is_dead(knowledge, exact, cell)} == dead
        if dead and dead != set(cells):
            advice = hint(game, to_win=True)
            assert (advice.row, advice.column) not in dead
            passed_over += 1
    assert passed_over >= 3


@pytest.mark.parametrize(
    ("rows", "columns", "start", "cell"),
    [
        (16, 30, "opening", (3, 3)),
        (9, 9, "opening", (2, 2)),
        (1, 3, "opening", (0, 1)),
        (16, 30, "safe", (0, 0)),
        (16, 30, "no-guess", (8, 15)),
        (100, 100, "opening", (50, 50)),
    ],
)
def test_where_the_solver_begins(rows, columns, start, cell):
    assert first_cell(Game(rows, columns, start=start, backend="cpu")) == cell
