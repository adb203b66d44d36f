from contextlib import closing
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import optimize, sparse

from gpucomb import Beams, FormatError, load
from gpucomb.beams.hints import beam_hint
from gpucomb.cli import main
from gpucomb.compute.select import open_backend
from gpucomb.formats import comb
from gpucomb.render.beams.scene import BeamsScene
from gpucomb.render.beams.view import BeamsView
from gpucomb.render.quality import FULL
from gpucomb.render.themes import NEON
from gpucomb.session.beams import BeamsSession, size_for

WAYS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
CORNERS = [[3, -1, -1, -1], [-1, -1, -1, 3]]
FIXTURE = Path(__file__).parents[1] / "formats" / "fixtures" / "v1-beams.comb"


def solutions(clues, most):
    """By an integer program: a variable for each cell that each beam could cover."""
    names, equal, chains = [], {}, []
    for row, column in np.argwhere(clues >= 0).tolist():
        equal[row, column] = (own := []), clues[row, column]
        for way, (down, across) in WAYS.items():
            for distance in range(1, clues[row, column] + 1):
                r, c = row + distance * down, column + distance * across
                if not (0 <= r < clues.shape[0] and 0 <= c < clues.shape[1]) or clues[r, c] >= 0:
                    break
                chains += [len(names)] * (distance > 1)
                own.append(len(names))
                equal.setdefault((r, c), ([], 1))[0].append(len(names))
                names.append((row, column, way))
    rows = [(dict.fromkeys(members, 1), total, total) for members, total in equal.values()]
    rows += [({at: 1, at - 1: -1}, -1, 0) for at in chains]
    found = []
    while len(found) < most:
        matrix = sparse.dok_array((len(rows), len(names)))
        for number, (terms, *_) in enumerate(rows):
            for at, factor in terms.items():
                matrix[number, at] = factor
        limits = optimize.LinearConstraint(matrix.tocsr(), *np.array([row[1:] for row in rows]).T)
        result = optimize.milp(
            np.zeros(len(names)), constraints=limits, integrality=1, bounds=(0, 1)
        )
        if not result.success:
            break
        chosen = np.flatnonzero(result.x > 0.5).tolist()
        found.append([names[at] for at in chosen])
        rows.append((dict.fromkeys(chosen, 1), 0, len(chosen) - 1))
    return found


def lengths(puzzle):
    return [puzzle.length(*cell, way) for cell in np.argwhere(puzzle.clues >= 0) for way in WAYS]


def follow_hints(puzzle, count):
    for _ in range(count):
        if hint := beam_hint(puzzle):
            assert (
                puzzle.stretch(*hint.beam[0], list(WAYS)[hint.beam[1]], hint.length) == hint.length
            )
    return puzzle


@pytest.mark.parametrize(
    ("shape", "seeds"),
    [((1, 9), 3), ((2, 2), 3), ((5, 5), 9), ((10, 10), 9), ((30, 53), 1)],
    ids=str,
)
def test_a_puzzle_has_one_solution_and_no_clutter(shape, seeds):
    for seed in range(seeds):
        puzzle = Beams(*shape, seed)
        (solution,) = solutions(puzzle.clues, 2)
        for beam in solution:
            assert not puzzle.solved
            puzzle.stretch(*beam, puzzle.length(*beam) + 1)
        assert (puzzle.solved, 0 in puzzle.clues) == (True, False)
        assert min(shape) < 10 or (puzzle.clues >= 0).mean() < 0.25


def test_the_plain_generator_is_solvable_but_rarely_unique_and_seeds_repeat():
    assert [len(solutions(Beams(20, 20, seed, unique=False).clues, 2)) for seed in range(3)] == [
        2
    ] * 3
    assert Beams(5, 6, 1).url == "https://puzz.link/p?walllogic/6/5/1g2h2i1g1g5l4i2h3h"
    assert Beams(1, 1).solved


def test_a_beam_stops_at_an_edge_an_emitter_a_beam_or_its_energy():
    puzzle = Beams.from_clues([[3, -1, -1, -1], [1, -1, -1, 1]])
    tries = [(0, 0, "up"), (0, 0, "down"), (1, 3, "up"), (0, 0, "right"), (1, 0, "right")]
    assert [puzzle.stretch(*beam, 9) for beam in tries] == [0, 0, 1, 2, 1]
    assert (puzzle.stretch(0, 0, "right", 1), puzzle.length(0, 0, "right")) == (1, 1)


def test_steps_go_back_and_forth_through_a_reset_and_a_transposition():
    puzzle = Beams.from_clues(CORNERS)
    puzzle.stretch(0, 0, "right", 2), puzzle.stretch(1, 3, "up", 1), puzzle.stretch(1, 3, "up", 5)
    puzzle.reset(), puzzle.reset(), puzzle.transpose()
    assert (puzzle.clues.tolist(), any(lengths(puzzle))) == (np.transpose(CORNERS).tolist(), False)
    assert (puzzle.undo(), puzzle.length(0, 0, "down"), puzzle.length(3, 1, "left")) == (True, 2, 1)
    assert [puzzle.undo() for _ in range(3)] == [True, True, False]
    assert (puzzle.redo(), puzzle.stretch(0, 0, "right", 1), puzzle.redo()) == (True, 1, False)


def test_a_drag_picks_its_way_once_and_is_one_step():
    table = BeamsSession(puzzle := Beams.from_clues(CORNERS))
    table.press((0.5, 0.5))
    for place in [(0.6, 0.7), (0.6, 1.2), (9, 3.5), (0.5, 2.5)]:
        table.drag(place)
    table.release()
    assert (puzzle.length(0, 0, "right"), puzzle.length(0, 0, "down")) == (2, 0)
    table.press((0.5, 2.5)), table.drag((0.5, -3)), table.release()
    assert [(puzzle.length(0, 0, "right"), puzzle.undo()) for _ in range(3)] == [
        (0, True),
        (2, True),
        (0, False),
    ]
    assert (size_for(30, 1280, 720), size_for(8, 400, 800)) == ((30, 53), (16, 8))


def test_hints_solve_a_puzzle_and_name_the_first_wrong_beam():
    for puzzle in (Beams(7, 9, 2), Beams(7, 9, 2, unique=False)):
        assert follow_hints(puzzle, 63).solved
    puzzle = Beams.from_clues([[2, -1, -1, -1, 1]])
    puzzle.stretch(0, 4, "left", 1)
    assert (beam_hint(puzzle).is_wrong, beam_hint(puzzle).beam) == (False, ((0, 0), 3))
    with pytest.raises(ValueError, match="no solution"):
        beam_hint(Beams.from_clues([[2, -1, 0, -1]]))
    puzzle = Beams.from_clues([[-1, 1, -1, 1]])
    puzzle.stretch(0, 1, "right", 1)
    assert (beam_hint(puzzle).is_wrong, beam_hint(puzzle).beam) == (True, ((0, 1), 3))


def test_urls_go_both_ways():
    example = "https://puzz.link/p?walllogic/5/5/h1k2g2i5g5k4h"
    puzzle = Beams.from_url(example.replace("https://puzz.link/p", "http://pzv.jp/p.html"))
    assert (puzzle.url, puzzle.clues[0, 2], len(solutions(puzzle.clues, 2))) == (example, 1, 1)
    long = Beams.from_clues([[45] + [-1] * 45])
    assert (long.url.endswith("/46/1/-2dzzk"), Beams.from_url(long.url).clues[0, 0]) == (True, 45)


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
        (0, 1, "up", 1),
        (0, 0, "north", 1),
        (0, 0, "right", -1),
        (-1, 0, "up", 1),
        (0, 0, "right", 1.0),
    ]
    for arguments, error in zip(mistakes, [ValueError] * 3 + [IndexError, TypeError], strict=True):
        with pytest.raises(error):
            puzzle.stretch(*arguments)
    assert not puzzle.undo()


def test_version_1_opens_whole_and_any_damage_is_refused(tmp_path):
    puzzle, path = load(FIXTURE), tmp_path / "a.comb"
    assert (puzzle.clues.tolist(), lengths(puzzle), puzzle.undo()) == (
        CORNERS,
        [0, 0, 0, 2, 1, 0, 0, 0],
        False,
    )
    puzzle.save(path)
    assert lengths(load(path)) == lengths(puzzle)
    with pytest.raises(ValueError, match=r"\.comb for Beams"):
        puzzle.save(tmp_path / "a.txt")
    data = FIXTURE.read_bytes()
    for at in range(len(data)):
        path.write_bytes(data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :])
        with pytest.raises(FormatError):
            load(path)
    for header, emitter in [
        ({"rows": 10**9}, [0, 0, 1, 0, 0, 0, 0]),
        ({}, [0, 0, 1, 1, 0, 0, 0]),
        ({}, [0, 2, 1] + [0] * 4),
    ]:
        with path.open("wb") as file:
            comb.write(
                file,
                {"kind": "beams", "rows": 1, "columns": 2, "emitters": 1} | header,
                [np.array(emitter, "<u4").tobytes()],
            )
        with pytest.raises(FormatError, match="fit"):
            load(path)


@pytest.mark.filterwarnings("ignore:CUDA cannot write to OpenGL")
def test_beams_glow_and_gates_close_alike_on_both_backends(canvas):
    def pictures(backend):
        view = BeamsView(puzzle := Beams(4, 7, 3), NEON, FULL, (320, 180))
        with closing(BeamsScene(canvas, view, open_backend(backend))) as scene:
            frames = [scene.picture(0)]
            follow_hints(puzzle, 28)
            frames += [scene.picture(now) for now in (1, 1.1, 1.5, 2.2, 3, 4)]
            assert (view.is_idle(2.2), view.is_idle(3)) == (False, True)
        return np.array(frames, int)

    cpu = pictures("cpu")
    assert (abs(cpu - pictures("cuda")) > 2).mean() < 1e-3
    assert [(a != b).any() for a, b in pairwise(cpu)] == [True] * 5 + [False]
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
        assert (main(words), capsys.readouterr().err.count("\n")) == (1, 1)
