"""No move of Beams is half made."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from gpucomb import Beams
from gpucomb.beams.puzzle import state_of
from gpucomb.beams.state import cell_of
from tests.faults import at_line, eager_thread_switching, interrupted_at_each_line

MOVES = {
    "stretch": lambda puzzle: puzzle.stretch(0, 0, "right", 1),
    "reset": Beams.reset,
    "undo": Beams.undo,
    "redo": Beams.redo,
    "transpose": Beams.transpose,
}


def in_progress():
    puzzle = Beams.from_clues([[3, -1, -1, -1], [-1, -1, -1, 3]])
    puzzle.stretch(0, 0, "right", 2)
    puzzle.stretch(1, 3, "left", 2)
    puzzle.stretch(1, 3, "up", 1)
    puzzle.undo()
    return puzzle


def facts(puzzle):
    """Everything about a puzzle, once its covered cells are seen to be those of its beams."""
    state = state_of(puzzle)
    covered = {
        cell_of(beam, distance + 1): beam
        for beam, length in state.lengths.items()
        for distance in range(length)
    }
    assert state.owners == covered
    return puzzle.url, state.lengths, state.done, state.undone


@pytest.mark.parametrize("move", MOVES)
def test_ctrl_c_on_any_line_leaves_a_move_made_or_not_made(move):
    made = in_progress()
    MOVES[move](made)
    outcomes = [facts(in_progress()), facts(made)]
    interrupted = interrupted_at_each_line(in_progress, MOVES[move], "beams")
    results = [facts(puzzle) for puzzle in interrupted]
    assert len(results) > 10
    assert all(result in outcomes for result in results)


@pytest.mark.parametrize("move", MOVES)
def test_running_out_of_memory_on_any_line_changes_nothing(move):
    def fail():
        # Only the lines that follow the change allocate nothing.
        if reached[0] not in ("stretch", "reset", "undo", "redo", "transpose", "_take_step"):
            raise MemoryError

    failures = 0
    for line in count():
        puzzle = in_progress()
        try:
            with at_line(line, fail, "beams") as reached:
                MOVES[move](puzzle)
        except MemoryError:
            failures += 1
            assert facts(puzzle) == facts(in_progress())
        if not reached:
            break
    assert failures > 0


def test_threads_that_share_a_puzzle_take_turns():
    puzzle = Beams.from_clues([[20, *[-1] * 40, 20]])

    def play(beam):
        for length in range(300):
            puzzle.stretch(*beam, length * 7 % 21)
            if length % 5 == 0:
                puzzle.undo()

    with eager_thread_switching(), ThreadPoolExecutor(4) as pool:
        list(pool.map(play, [(0, 0, "right"), (0, 41, "left")] * 2))
    facts(puzzle)
    while puzzle.undo():
        pass
    assert facts(puzzle)[1] == {}


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda p: pickle.loads(pickle.dumps(p))]
)
def test_a_copy_plays_on_alone(clone):
    puzzle = in_progress()
    other = clone(puzzle)
    assert facts(other) == facts(puzzle)
    other.reset()
    assert facts(puzzle) == facts(in_progress())


class Named(Beams):
    pass


@pytest.mark.parametrize(
    "clone", [copy.deepcopy, lambda puzzle: pickle.loads(pickle.dumps(puzzle))]
)
def test_a_copy_keeps_a_subclass_and_its_attributes(clone):
    puzzle = Named(3, 3)
    puzzle.name = "mine"
    assert type(clone(puzzle)) is Named
    assert clone(puzzle).name == "mine"
