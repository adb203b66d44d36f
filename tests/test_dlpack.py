"""Another library's array may be reused as soon as a call returns, and ours is ready to be read."""

import sys
from functools import partial

import cupy
import gymnasium
import numpy as np
import pytest

import gpucomb.gym  # noqa: F401  (it registers the environment)
from gpucomb import Batch, Game, Position, Symbol
from tests.hardware import stand_in_only
from tests.simt import Fault, foreign, machine
from tests.simt.foreign import OWNERS, ForeignArray, Tensor
from tests.simt.machine import Stream, Traffic

pytestmark = stand_in_only

CELLS = np.array([5, 0, 7])
WHICH = np.array([True, False, True])
LAYOUT = np.eye(5, dtype=bool)


def environments(backend, mode="NextStep"):
    envs = gymnasium.make_vec("gpucomb/Minesweeper-v0", 3, backend=backend, autoreset_mode=mode)
    envs.reset(seed=1)
    return envs


# Each of these passes `lend(values)` to gpucomb, and returns what came of it.


def batch_moves(backend, lend):
    batch = Batch(3, seed=1, backend=backend)
    batch.reveal(lend(CELLS))
    batch.reset(lend(WHICH))
    batch.reveal(lend(CELLS.astype(np.uint8)))
    return batch.symbols()


def environment_steps(backend, lend, mode):
    envs = environments(backend, mode)
    envs.step(lend(CELLS.astype(np.int32)))
    envs.reset(options={"reset_mask": lend(WHICH)})
    return envs.step(lend(CELLS))[0]


def single_step(backend, lend):
    env = gymnasium.make("gpucomb/Minesweeper-v0", backend=backend, disable_env_checker=True)
    env.reset(seed=1)
    return env.step(lend(np.array(5)))[0]


def game_moves(backend, lend):
    game = Game.from_mines(lend(LAYOUT), "square", backend=backend)
    game.mark(lend(np.arange(2)), lend(np.arange(2)), Symbol.FLAG)
    game.reveal(lend(np.array([4], np.int32)), lend(np.array([0])))
    return game.symbols(on_device=True)


def position(_backend, lend):
    return Position(lend(np.array([[1, 9], [9, 9]])), 1, grid="square").symbols()


CALLS = {
    "batch": batch_moves,
    "NextStep": partial(environment_steps, mode="NextStep"),
    "SameStep": partial(environment_steps, mode="SameStep"),
    "single": single_step,
    "game": game_moves,
    "position": position,
}


class Lender:
    """Makes arrays for one call after another. It reuses them as soon as the next call begins."""

    def __init__(self, make):
        self._make = make
        self._lent = []
        self._launches = machine.traffic.launches

    def __call__(self, values):
        if machine.traffic.launches != self._launches:
            self.reuse_all()
        self._launches = machine.traffic.launches
        self._lent.append(self._make(values))
        return self._lent[-1]

    def reuse_all(self):
        while self._lent:
            self._lent.pop().reuse()


@pytest.mark.parametrize("owner", OWNERS)
@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("backend", ["cpu", "cuda:0", "cuda:1"])
def test_an_argument_may_be_reused_and_a_result_read_at_once(backend, call, owner):
    lend = Lender(OWNERS[owner])
    result = CALLS[call](backend, lend)
    lend.reuse_all()
    on_host = result if isinstance(result, np.ndarray) else foreign.read(result)
    np.testing.assert_array_equal(on_host, CALLS[call]("cpu", np.array))


def test_a_list_of_arrays_that_numpy_can_read_is_taken(backend):
    class LikeJax(ForeignArray):
        def __array__(self, *_, **__):
            self.stream.synchronize()
            return self._array.get()

        def __int__(self):
            return int(self.__array__())

    moves = [LikeJax(cell) for cell in CELLS]
    opened = [Batch(3, seed=1, backend=backend).reveal(each).tolist() for each in (moves, CELLS)]
    assert opened[0] == opened[1]


def test_the_stand_in_sees_an_array_that_is_reused_too_early():
    array = ForeignArray(CELLS)
    Batch(3, backend="cuda").reveal(cupy.from_dlpack(array))  # as CuPy's own, it gets no wait
    with pytest.raises(Fault, match="two streams"):
        array.reuse()


@pytest.mark.parametrize(("is_same_stream", "waits"), [(True, 0), (False, 1)])
def test_a_tensor_costs_a_wait_only_on_another_stream(monkeypatch, is_same_stream, waits):
    stream = Stream.null if is_same_stream else Stream(non_blocking=True)
    envs = environments("cuda")
    monkeypatch.setitem(sys.modules, "torch", foreign.torch_on(stream))
    tensor = Tensor(CELLS, stream=stream)
    monkeypatch.setattr(machine, "traffic", Traffic())
    envs.step(tensor)
    tensor.reuse()
    assert (machine.traffic.launches, machine.traffic.waits) == (1, waits)


def test_a_call_on_the_current_card_does_not_wait_for_its_reader(monkeypatch):
    batch = Batch(3, seed=1, backend="cuda:1")
    with cupy.cuda.Device(1):
        cells = cupy.asarray(CELLS)
        monkeypatch.setattr(machine, "traffic", Traffic())
        opened = batch.reveal(cells)
        assert machine.traffic.waits == 0
        assert foreign.read(opened).all()
