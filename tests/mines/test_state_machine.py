"""Random play against the plain reference: every kind of move, saves, copies and failures.

Any move may be given a fault. If the move raises, the game must be as it was; if it does not, the
move must be whole. Only Ctrl+C may do both, by arriving just as the move ends.
"""

import copy
import pickle
from contextlib import ExitStack
from unittest import mock

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from gpucomb import Game, Symbol, load, solve
from gpucomb.mines import history
from gpucomb.mines.game import state_of
from tests.faults import at_line, ctrl_c_enabled, press_ctrl_c
from tests.reference import FLAG, Reference

# Around the edges of words and tiles, and thin.
SHAPES = [(8, 21), (1, 2), (3, 64), (64, 3), (65, 66), (1, 200), (131, 1), (5, 129), (129, 5)]
BOARD_METHODS = "reveal chord flood mark touch_tiles touched_tiles snapshot restore commit release"

# A place is a pair of numbers, which wrap around the board.
places = st.tuples(st.integers(-200, 200), st.integers(-200, 200))
marks = st.sampled_from([Symbol.FLAG, Symbol.UNSURE, Symbol.HIDDEN])
faults = st.one_of(
    st.none(),
    st.none(),
    st.just(("no room for a snapshot",)),
    st.tuples(st.just("ctrl+c"), st.integers(0, 600)),
    st.tuples(st.just("memory, once"), st.integers(0, 400)),
    st.tuples(st.just("memory, from then on"), st.sampled_from(BOARD_METHODS.split())),
)


def run_out_of_memory():
    raise MemoryError


def injected(fault, game):
    """A context in which a move meets this fault."""
    stack = ExitStack()
    match fault:
        case ("no room for a snapshot",):
            stack.enter_context(mock.patch.object(history, "MAX_BYTES", 0))
        case ("ctrl+c", line):
            stack.enter_context(ctrl_c_enabled())
            stack.enter_context(at_line(line, press_ctrl_c))
        case ("memory, once", line):
            stack.enter_context(at_line(line, run_out_of_memory, "compute"))
        case ("memory, from then on", name):
            board = state_of(game)._board
            work = getattr(board, name)

            def fail(*arguments):
                work(*arguments)
                raise MemoryError

            stack.enter_context(mock.patch.object(board, name, fail))
    return stack


class Play(RuleBasedStateMachine):
    """The model is a Reference, with copies of it for the history."""

    def __init__(self, backend, grid, folder):
        super().__init__()
        self.backend = backend
        self.grid = grid
        self.path = folder / "game.comb"
        self.done = []
        self.undone = []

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
        try:
            with injected(fault, self.game):
                returned = move(self.game)
        except MemoryError:
            return False
        except KeyboardInterrupt:
            return not self.shows(self.model) and self.shows(after)
        assert result is None or returned == result
        return True

    def play(self, move, fault, after, result=None):
        """The same, for a move that is a step of the history if it changes anything."""
        if not self.attempt(move, fault, after, result):
            return
        if (after.open, after.marks) != (self.model.open, self.model.marks):
            kept = fault != ("no room for a snapshot",)
            if fault and fault[0] == "memory, once":  # which may have been the snapshot's
                kept = bool(state_of(self.game).history.done)
            self.done = [*self.done, self.model] if kept else []
            self.undone = []
        self.model = after

    def shows(self, model):
        return np.array_equal(self.game.symbols(), model.symbols())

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

    def mark_cells(self, cells, to, fault=None):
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
        """tests/solver holds the solver to logic. Here it must be sound, whole, and one step."""
        solved = copy.deepcopy(self.game)
        solve(solved)
        after = self.model.copy()
        if not after.over:
            if solved.status != "ready":
                after.mines = set(map(tuple, np.argwhere(solved.mine_mask()).tolist()))
                after.is_laid = True
            shown = solved.symbols()
            after.open |= set(map(tuple, np.argwhere(shown <= 8).tolist()))
            flags = list(map(tuple, np.argwhere(shown == FLAG).tolist()))
            assert after.mines.issuperset(flags)
            assert after.exploded == self.model.exploded
            after.marks = dict.fromkeys(flags, FLAG)
        self.play(solve, fault, after)

    @rule(backward=st.sampled_from([True, True, False]), fault=faults)
    def undo_or_redo(self, backward, fault):
        source, target = (self.done, self.undone) if backward else (self.undone, self.done)
        after = source[-1] if source else self.model
        move = Game.undo if backward else Game.redo
        if self.attempt(move, fault, after, bool(source)) and source:
            target.append(self.model)
            self.model = source.pop()

    @rule(fault=faults.filter(lambda fault: not fault or fault[0] != "ctrl+c"))
    def restart(self, fault):
        after = self.model.copy()
        after.open.clear()
        after.marks.clear()
        if self.attempt(Game.restart, fault, after, None):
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
        state = state_of(self.game)
        assert state.placement.is_done == self.model.is_laid
        assert len(state.history.done) == len(self.done)
        assert len(state.history.undone) == len(self.undone)


def test_random_play_follows_the_reference(backend, grid, tmp_path):
    seeded = settings(
        max_examples=60 if backend == "cpu" else 25,
        stateful_step_count=25,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Play(backend, grid, tmp_path), settings=seeded)
