"""Random play against the plain reference: every kind of move, saves, copies and failures.

Any move may be given a fault. If the move raises, the game must be as it was; if it does not, the
move must be whole. Only Ctrl+C may do both, by arriving just as the move ends.
"""

import copy
import pickle
from contextlib import ExitStack, contextmanager
from unittest import mock

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from gpucomb import Game, Symbol, load, solve
from gpucomb.mines import history
from gpucomb.mines.game import state_of
from gpucomb.mines.history import Direction
from tests.faults import at_line, count_lines, press_ctrl_c
from tests.reference import EXPLODED, FLAG, Reference

# Around the edges of words and tiles, and thin.
SHAPES = [(8, 21), (1, 2), (3, 64), (64, 3), (65, 66), (1, 200), (131, 1), (5, 129), (129, 5)]
BOARD_METHODS = """
    reveal reveal_cell flood mark touch_tiles touched_tiles snapshot restore commit release
    commit_and_release snapshot_tile open_in_tile mark_cell
"""

# A place is a pair of numbers, which wrap around the board.
places = st.tuples(st.integers(-200, 200), st.integers(-200, 200))
marks = st.sampled_from([Symbol.FLAG, Symbol.UNSURE, Symbol.HIDDEN])
NO_ROOM = ("no room for a snapshot",)
# A line is given as a fraction of those that the move runs. Most of what matters is near the end.
lines = st.floats(0, 1) | st.floats(0.7, 1)
failures = st.one_of(
    st.tuples(st.just("memory, from then on"), st.sampled_from(["commit", "commit_and_release"])),
    st.tuples(st.just("ctrl+c"), lines),
    st.tuples(st.just("memory, once"), lines),
    st.tuples(st.just("memory, from then on"), st.sampled_from(BOARD_METHODS.split())),
)
faults = st.one_of(
    st.just(()),
    st.just(()),
    st.tuples(failures),
    st.tuples(st.just(NO_ROOM), failures),
    st.just((NO_ROOM,)),
)


def run_out_of_memory():
    raise MemoryError


@contextmanager
def injected(faults, move, game):
    """Inside this, a move meets these faults."""
    with ExitStack() as stack:
        for fault in faults:
            match fault:
                case ("no room for a snapshot",):
                    stack.enter_context(mock.patch.object(history, "MAX_BYTES", 0))
                case ("ctrl+c", fraction):
                    line = int(fraction * count_lines(move, copy.copy(game)))
                    stack.enter_context(at_line(line, press_ctrl_c))
                case ("memory, once", fraction):
                    line = int(fraction * count_lines(move, copy.copy(game), "compute"))
                    stack.enter_context(at_line(line, run_out_of_memory, "compute"))
                case ("memory, from then on", name):
                    board = state_of(game)._board
                    failing = failing_after(getattr(board, name))
                    stack.enter_context(mock.patch.object(board, name, failing))
        yield


def failing_after(work):
    def fail(*arguments, **options):
        work(*arguments, **options)
        raise MemoryError

    return fail


class Play(RuleBasedStateMachine):
    """The model is a Reference, with copies of it for the history."""

    def __init__(self, backend, grid, folder):
        super().__init__()
        self.backend = backend
        self.grid = grid
        self.path = folder / "game.comb"
        self.done = []
        self.undone = []
        self.elapsed = 0

    @initialize(
        shape=st.sampled_from(SHAPES),
        density=st.sampled_from([0.1, 0.02, 0.25]),
        lives=st.sampled_from([None, 3, 1]),
        seed=st.integers(0, 99),
        is_given=st.booleans(),
    )
    def start(self, shape, density, lives, seed, is_given):
        self.shape = shape
        mask = np.random.default_rng(seed).random(shape) < density
        mask[0, 0] = False
        self.options = {"grid": self.grid, "lives": lives}
        if is_given:
            self.game = Game.from_mines(mask, backend=self.backend, **self.options)
        else:
            self.options |= {"mines": int(mask.sum()), "seed": seed}
            self.game = Game(*shape, backend=self.backend, **self.options)
        # Until mines are laid, the mask only gives the model their number.
        self.model = Reference(mask, self.grid, lives)
        self.model.is_laid = is_given

    def cell(self, place):
        return place[0] % self.shape[0], place[1] % self.shape[1]

    def lay(self, model, first):
        """test_placement.py holds a seed to its layout, so here a new game may tell it."""
        other = Game(*self.shape, backend="cpu", **self.options)
        other.reveal(*first)
        model.mines = set(map(tuple, np.argwhere(other.mine_mask()).tolist()))
        model.is_laid = True

    def attempt(self, move, fault, after, result):
        """Make a move whose outcome should be the model `after`. Tell whether it was made."""
        state = state_of(self.game)
        changes = state.summary.changes
        try:
            with injected(fault, move, self.game):
                returned = move(self.game)
        except MemoryError:
            return False
        except KeyboardInterrupt:
            return state.summary.changes != changes  # the invariant holds the game to this
        assert result is None or returned == result
        return True

    def play(self, move, fault, after, result=None):
        """The same, for a move that is a step of the history if it changes anything."""
        if not self.attempt(move, fault, after, result):
            return
        if (after.open, after.marks) != (self.model.open, self.model.marks):
            is_kept = NO_ROOM not in fault
            if any(kind == "memory, once" for kind, *_ in fault):  # it may have hit the snapshot
                is_kept = is_kept and bool(state_of(self.game).history.done)
            self.done = [*self.done, self.model] if is_kept else []
            self.undone = []
        self.model = after

    @rule(where=st.lists(places, min_size=1, max_size=4), fault=faults)
    def reveal(self, where, fault):
        cells = [self.cell(place) for place in where]
        after = self.model.copy()
        unmarked = [cell for cell in cells if cell not in after.marks]
        if unmarked and not after.is_laid:
            self.lay(after, unmarked[0])
        opened = after.reveal(cells)
        arguments = cells[0] if len(cells) == 1 else np.transpose(cells)
        self.play(lambda game: game.reveal(*arguments), fault, after, opened)

    @rule(place=places, to=st.none() | marks, fault=faults)
    def mark(self, place, to, fault):
        cell = self.cell(place)
        after = self.model.copy()
        after.mark(cell, to)
        self.play(lambda game: game.mark(*cell, to), fault, after, after.symbols()[cell])

    @rule(where=st.lists(places, min_size=1, max_size=30), to=marks, fault=faults)
    def mark_many(self, where, to, fault):
        self.mark_cells([self.cell(place) for place in where], to, fault)

    def mark_cells(self, cells, to, fault=()):
        after = self.model.copy()
        for cell in cells:
            after.mark(cell, to)
        self.play(lambda game: game.mark(*np.transpose(cells), to), fault, after)

    @rule(choice=st.integers(0, 10**4), shift=st.sampled_from([0, 0, 1]), fault=faults)
    def chord(self, choice, shift, fault):
        """Flag as many neighbours as there are mines: the right ones or, shifted, wrong ones."""
        cell = self.cell((choice, choice))
        if self.model.open:
            cell = sorted(self.model.open)[choice % len(self.model.open)]
            around = self.model.around(cell)
            flags = [around[n - shift] for n, near in enumerate(around) if near in self.model.mines]
            if flags:
                self.mark_cells(flags, Symbol.FLAG)
        after = self.model.copy()
        opened = after.chord(cell)
        self.play(lambda game: game.chord(*cell), fault, after, opened)

    @rule(fault=faults)
    def solve(self, fault):
        self.play(solve, fault, self.solved_model(guess=False))

    @precondition(lambda self: self.shape[0] * self.shape[1] <= 200)
    @rule()
    def solve_with_guesses(self):
        """It is many transactions, and one step. A fault would keep some, so none is injected."""
        self.play(lambda game: solve(game, guess=True), (), self.solved_model(guess=True))

    def solved_model(self, guess):
        """tests/solver holds the solver to logic. Here it must be sound, whole, and one step."""
        solved = copy.deepcopy(self.game)
        solve(solved, guess)
        after = self.model.copy()
        if not after.over:
            if solved.status != "ready":
                after.mines = set(map(tuple, np.argwhere(solved.mine_mask()).tolist()))
                after.is_laid = True
            shown = solved.symbols()
            after.open |= set(map(tuple, np.argwhere((shown <= 8) | (shown == EXPLODED)).tolist()))
            flags = list(map(tuple, np.argwhere(shown == FLAG).tolist()))
            assert after.mines.issuperset(flags)
            assert guess or after.exploded == self.model.exploded
            after.marks = dict.fromkeys(flags, FLAG)
        return after

    @rule(backward=st.sampled_from([True, True, False]), fault=faults)
    def undo_or_redo(self, backward, fault):
        source, target = (self.done, self.undone) if backward else (self.undone, self.done)
        after = source[-1] if source else self.model
        move = Game.undo if backward else Game.redo
        if self.attempt(move, fault, after, bool(source)) and source:
            target.append(self.model)
            self.model = source.pop()

    @rule(fault=faults)
    def restart(self, fault):
        after = self.model.copy()
        after.open.clear()
        after.marks.clear()
        self.game.elapsed = self.elapsed = 50
        if self.attempt(Game.restart, fault, after, None):
            self.elapsed = 0
            self.model = after
            self.done = []
            self.undone = []

    @rule(way=st.sampled_from(["pickle", "copy", "file"]))
    def carry_on_with_a_copy(self, way):
        if way == "pickle":
            self.game = pickle.loads(pickle.dumps(self.game))
        elif way == "copy":
            self.game = copy.deepcopy(self.game)
        else:
            self.game.save(self.path)
            self.game = load(self.path, backend=self.backend)
            self.done = []
            self.undone = []

    @invariant()
    def the_game_is_its_model(self):
        for name in ("status", "revealed", "exploded", "mines_left"):
            assert getattr(self.game, name) == getattr(self.model, name), name
        np.testing.assert_array_equal(self.game.symbols(), self.model.symbols())
        recounted = state_of(copy.copy(self.game))
        recounted.transact(lambda _: None)  # which publishes the board's own totals
        assert recounted.counts == state_of(self.game).counts
        assert self.game.elapsed == self.elapsed
        state = state_of(self.game)
        assert state.placement.is_done == self.model.is_laid
        assert len(state.history.steps(Direction.UNDO)) == len(self.done)
        assert len(state.history.steps(Direction.REDO)) == len(self.undone)


@pytest.mark.parametrize(
    ("backend", "grid"),
    [
        ("cpu", "hex"),
        ("cpu", "square"),
        ("cuda", "hex"),
        pytest.param("cuda", "square", marks=pytest.mark.slow),
    ],
)
def test_random_play_follows_the_reference(backend, grid, tmp_path):
    seeded = settings(
        max_examples=50 if backend == "cpu" else 20,
        stateful_step_count=25,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Play(backend, grid, tmp_path), settings=seeded)
