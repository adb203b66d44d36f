"""Beams: its rules, generator, hints, URLs, saves and picture."""

from contextlib import closing
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import optimize, sparse

from gpucomb import Beams, FormatError, load
from gpucomb.beams import generate
from gpucomb.beams.hints import beam_hint
from gpucomb.beams.logic import Logic
from gpucomb.cli import main
from gpucomb.compute.select import open_backend
from gpucomb.formats import comb
from gpucomb.render.beams.scene import BeamsScene
from gpucomb.render.beams.view import BeamsView
from gpucomb.render.quality import FULL
from gpucomb.render.themes import NEON
from gpucomb.session.beams import BeamsSession, size_for

DIRECTIONS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
CORNERS = [[3, -1, -1, -1], [-1, -1, -1, 3]]
FIXTURE = Path(__file__).parents[1] / "formats" / "fixtures" / "v1-beams.comb"


def integer_program(clues):
    """State a puzzle with one 0-or-1 variable for each cell that each beam could cover.

    Returns each variable's beam, and the constraints. A constraint is the factor of each of its
    variables, and the least and the most that their sum may be.
    """
    rows, columns = clues.shape
    beams = []
    constraints = []
    variables_of_cell = {}
    for row, column in np.argwhere(clues >= 0).tolist():
        energy = clues[row, column]
        first_variable = len(beams)
        for direction, (down, across) in DIRECTIONS.items():
            for distance in range(1, energy + 1):
                cell = row + distance * down, column + distance * across
                if not (0 <= cell[0] < rows and 0 <= cell[1] < columns) or clues[cell] >= 0:
                    break
                variable = len(beams)
                beams.append((row, column, direction))
                variables_of_cell.setdefault(cell, []).append(variable)
                if distance > 1:  # a beam covers a cell only if it covers the one before
                    constraints.append(({variable: 1, variable - 1: -1}, -1, 0))
        own_variables = range(first_variable, len(beams))
        constraints.append((dict.fromkeys(own_variables, 1), energy, energy))
    for variables in variables_of_cell.values():  # each cell is covered exactly once
        constraints.append((dict.fromkeys(variables, 1), 1, 1))
    return beams, constraints


def solutions(clues, most):
    """Find up to `most` solutions with SciPy. Each lists a beam once for every cell of it."""
    beams, constraints = integer_program(clues)
    found = []
    while len(found) < most:
        factors, lower, upper = zip(*constraints, strict=True)
        matrix = sparse.dok_array((len(constraints), len(beams)))
        for number, terms in enumerate(factors):
            for variable, factor in terms.items():
                matrix[number, variable] = factor
        limits = optimize.LinearConstraint(matrix.tocsr(), lower, upper)
        result = optimize.milp(
            np.zeros(len(beams)), constraints=limits, integrality=1, bounds=(0, 1)
        )
        if not result.success:
            break
        chosen = np.flatnonzero(result.x > 0.5).tolist()
        found.append([beams[variable] for variable in chosen])
        constraints.append((dict.fromkeys(chosen, 1), 0, len(chosen) - 1))  # rule this one out
    return found


def lengths(puzzle):
    """List every beam's length, emitter by emitter."""
    emitters = np.argwhere(puzzle.clues >= 0)
    return [puzzle.length(*cell, direction) for cell in emitters for direction in DIRECTIONS]


def follow_hints(puzzle, count):
    """Play up to this many hints, check that each fits, and return the puzzle."""
    for _ in range(count):
        hint = beam_hint(puzzle)
        if hint is not None:
            emitter, direction = hint.beam
            name = list(DIRECTIONS)[direction]
            assert puzzle.stretch(*emitter, name, hint.length) == hint.length
    return puzzle


@pytest.mark.parametrize(
    ("shape", "seeds"),
    [((1, 9), 3), ((2, 2), 3), ((5, 5), 9), ((10, 10), 9), ((30, 53), 1), ((6, 120), 1)],
    ids=str,
)
def test_a_puzzle_has_one_solution_and_no_clutter(shape, seeds):
    for seed in range(seeds):
        puzzle = Beams(*shape, seed)
        (solution,) = solutions(puzzle.clues, 2)
        for beam in solution:
            assert not puzzle.solved
            puzzle.stretch(*beam, puzzle.length(*beam) + 1)
        assert puzzle.solved
        assert 0 not in puzzle.clues
        if min(shape) >= 10:
            assert (puzzle.clues >= 0).mean() < 0.25


@pytest.mark.parametrize("shape", [(1, 40), (2, 30), (17, 18)], ids=str)
def test_a_puzzle_made_in_many_tiles_has_one_solution_and_no_clutter(shape, monkeypatch):
    monkeypatch.setattr(generate, "_TILE_SIDE", 8)
    for seed in range(3):
        clues = Beams(*shape, seed).clues
        assert len(solutions(clues, 2)) == 1
        assert 0 not in clues
        if min(shape) >= 10:
            assert (clues >= 0).mean() < 0.25


@pytest.mark.parametrize("tile_side", [4, 9])
def test_the_bounds_solve_a_whole_board_though_only_its_tiles_were_checked(tile_side, monkeypatch):
    monkeypatch.setattr(generate, "_TILE_SIDE", tile_side)
    for seed in range(2):
        low, high = Logic.of_board(24, 27, generate.generate(24, 27, seed, unique=True)).narrowed()
        assert low == high


def test_the_plain_generator_is_solvable_but_rarely_unique_and_seeds_repeat():
    for seed in range(3):
        assert len(solutions(Beams(20, 20, seed, unique=False).clues, 2)) == 2
    assert Beams(5, 6, 1).url == "https://puzz.link/p?walllogic/6/5/h2h2k5i4h1g11g1k4"
    assert Beams(1, 1).solved


def test_a_beam_stops_at_an_edge_an_emitter_a_beam_or_its_energy():
    puzzle = Beams.from_clues([[3, -1, -1, -1], [1, -1, -1, 1]])
    assert puzzle.stretch(0, 0, "up", 9) == 0
    assert puzzle.stretch(0, 0, "down", 9) == 0
    assert puzzle.stretch(1, 3, "up", 9) == 1
    assert puzzle.stretch(0, 0, "right", 9) == 2
    assert puzzle.stretch(1, 0, "right", 9) == 1
    assert puzzle.stretch(0, 0, "right", 1) == 1
    assert puzzle.length(0, 0, "right") == 1


def test_steps_go_back_and_forth_through_a_reset_and_a_transposition():
    puzzle = Beams.from_clues(CORNERS)
    puzzle.stretch(0, 0, "right", 2)
    puzzle.stretch(1, 3, "up", 1)
    puzzle.stretch(1, 3, "up", 5)  # this changes nothing, and so is no step
    puzzle.reset()
    puzzle.reset()  # nor is this
    puzzle.transpose()
    assert puzzle.clues.tolist() == np.transpose(CORNERS).tolist()
    assert not any(lengths(puzzle))
    assert puzzle.undo()
    assert puzzle.length(0, 0, "down") == 2
    assert puzzle.length(3, 1, "left") == 1
    assert [puzzle.undo() for _ in range(3)] == [True, True, False]
    assert puzzle.redo()
    assert puzzle.stretch(0, 0, "right", 1) == 1
    assert not puzzle.redo()


def test_a_drag_picks_its_way_once_and_is_one_step():
    table = BeamsSession(puzzle := Beams.from_clues(CORNERS))
    table.press((0.5, 0.5))
    for place in [(0.6, 0.7), (0.6, 1.2), (9, 3.5), (0.5, 2.5)]:
        table.drag(place)
    table.release()
    assert puzzle.length(0, 0, "right") == 2
    assert puzzle.length(0, 0, "down") == 0
    table.press((0.5, 2.5)), table.drag((0.5, -3)), table.release()
    assert puzzle.length(0, 0, "right") == 0
    assert puzzle.undo()
    assert puzzle.length(0, 0, "right") == 2
    assert puzzle.undo()
    assert puzzle.length(0, 0, "right") == 0
    assert not puzzle.undo()
    assert size_for(30, 1280, 720) == (30, 53)
    assert size_for(8, 400, 800) == (16, 8)


def test_hints_solve_a_puzzle_and_name_the_first_wrong_beam():
    for puzzle in (Beams(7, 9, 2), Beams(7, 9, 2, unique=False)):
        assert follow_hints(puzzle, 63).solved
    puzzle = Beams.from_clues([[2, -1, -1, -1, 1]])
    puzzle.stretch(0, 4, "left", 1)
    assert not beam_hint(puzzle).is_wrong
    assert beam_hint(puzzle).beam == ((0, 0), 3)
    with pytest.raises(ValueError, match="no solution"):
        beam_hint(Beams.from_clues([[2, -1, 0, -1]]))
    puzzle = Beams.from_clues([[-1, 1, -1, 1]])
    puzzle.stretch(0, 1, "right", 1)
    assert beam_hint(puzzle).is_wrong
    assert beam_hint(puzzle).beam == ((0, 1), 3)


def test_urls_go_both_ways():
    example = "https://puzz.link/p?walllogic/5/5/h1k2g2i5g5k4h"
    puzzle = Beams.from_url(example.replace("https://puzz.link/p", "http://pzv.jp/p.html"))
    assert puzzle.url == example
    assert puzzle.clues[0, 2] == 1
    assert len(solutions(puzzle.clues, 2)) == 1
    long = Beams.from_clues([[45] + [-1] * 45])
    assert long.url.endswith("/46/1/-2dzzk")
    assert Beams.from_url(long.url).clues[0, 0] == 45


def test_a_blocked_cell_in_a_url_is_an_emitter_of_0():
    puzzle = Beams.from_url("https://puzz.link/p?walllogic/3/2/g3g+g+\n")
    assert puzzle.clues.tolist() == [[-1, 3, -1], [0, -1, 0]]
    for direction in ("left", "right", "down"):
        assert puzzle.stretch(0, 1, direction, 9) == 1
    assert puzzle.solved


@pytest.mark.parametrize(
    ("make", "given", "cause"),
    [
        (Beams.from_url, "https://puzz.link/p?nurikabe/2/1/1g", "walllogic"),
        (Beams.from_url, "walllogic/2/1/.g", "unknown value"),
        (Beams.from_url, "walllogic/2/1/1h", "past the end"),
        (Beams.from_url, "walllogic/2/1/1!", "'!'"),
        (Beams.from_url, "walllogic/999999/999999/1", "add up"),
        (Beams.from_clues, [[2, -1]], "add up to the 1 other"),
        (Beams.from_clues, [[1, -2]], "-2"),
        (Beams.from_clues, [[1.0, -1]], "float"),
        (Beams.from_clues, [1, -1], "2-D"),
        (Beams.from_clues, [[1], [0, -1]], "differ in length"),
    ],
)
def test_bad_clues_are_named(make, given, cause):
    with pytest.raises(ValueError, match=cause):
        make(given)


def test_a_mistake_changes_nothing():
    puzzle = Beams.from_clues(CORNERS)
    mistakes = [
        ((0, 1, "up", 1), ValueError),
        ((0, 0, "north", 1), ValueError),
        ((0, 0, "right", -1), ValueError),
        ((-1, 0, "up", 1), IndexError),
        ((0, 0, "right", 1.0), TypeError),
    ]
    for arguments, error in mistakes:
        with pytest.raises(error):
            puzzle.stretch(*arguments)
    assert not puzzle.undo()


@pytest.mark.parametrize("version", [1, 2])
def test_every_version_opens_whole_and_any_damage_is_refused(tmp_path, version):
    fixture = FIXTURE.with_name(f"v{version}-beams.comb")
    puzzle = load(fixture)
    assert puzzle.clues.tolist() == CORNERS
    assert lengths(puzzle) == [0, 0, 0, 2, 1, 0, 0, 0]
    assert not puzzle.undo()
    path = tmp_path / "a.comb"
    puzzle.save(path)
    assert lengths(load(path)) == lengths(puzzle)
    with pytest.raises(ValueError, match=r"\.comb for Beams"):
        puzzle.save(tmp_path / "a.txt")
    data = fixture.read_bytes()
    for offset in range(len(data)):
        damaged = bytearray(data)
        damaged[offset] ^= 4
        path.write_bytes(damaged)
        with pytest.raises(FormatError):
            load(path)
    header = {"kind": "beams", "rows": 1, "columns": 2, "emitters": 1}
    for changes, emitter in [
        ({"rows": 10**9}, [0, 0, 1, 0, 0, 0, 0]),  # too little energy for the board
        ({}, [0, 0, 1, 1, 0, 0, 0]),  # a beam that leaves the board
        ({}, [0, 2, 1, 0, 0, 0, 0]),  # an emitter off the board
    ]:
        with path.open("wb") as file:
            comb.write(file, header | changes, [np.array(emitter, "<u4").tobytes()])
        with pytest.raises(FormatError, match="fit"):
            load(path)


@pytest.mark.filterwarnings("ignore:CUDA cannot write to OpenGL")
def test_beams_glow_and_gates_close_alike_on_both_backends(canvas):
    def pictures(backend):
        view = BeamsView(puzzle := Beams(4, 7, 3), NEON, FULL, (320, 180))
        with closing(BeamsScene(canvas, view, open_backend(backend))) as scene:
            frames = [scene.picture(0)]
            follow_hints(puzzle, 28)
            frames += [scene.picture(now) for now in (1, 1.1, 1.5, 4)]
            assert not view.is_idle(1.1)
            assert view.is_idle(3)
        return np.array(frames, int)

    cpu = pictures("cpu")
    assert (abs(cpu - pictures("cuda")) > 2).mean() < 1e-3
    assert [(a != b).any() for a, b in pairwise(cpu)] == [True] * 3 + [False]
    assert cpu[1].mean() > 1.2 * cpu[0].mean()


def test_the_command_draws_with_no_display_and_refuses_in_a_sentence(tmp_path, capsys):
    assert main(["beams", "walllogic/23/1/-16zh", "--png", str(tmp_path / "a.png")]) == 0
    with Image.open(tmp_path / "a.png") as image:
        assert np.asarray(image).max() > 200
    for words in (
        ["beams", str(FIXTURE), "--seed", "1"],
        ["beams", "--difficulty", "1"],
        ["solve", str(FIXTURE)],
    ):
        assert main(words) == 1
        assert capsys.readouterr().err.count("\n") == 1
