"""Finding a card, staying on it, and keeping data there."""

import sys
from types import SimpleNamespace

import cupy
import numpy as np
import pytest

from gpucomb import BackendError, Game, Symbol
from gpucomb.compute import select
from gpucomb.compute.cuda import discovery
from tests.hardware import run, stand_in_only
from tests.simt import machine
from tests.simt.machine import Traffic


def test_importing_loads_no_heavy_library():
    heavy = "{'PySide6', 'vispy', 'cupy', 'OpenGL', 'cuda'}"
    done = run(sys.executable, "-c", f"import gpucomb, sys; print({heavy} & set(sys.modules))")
    assert done.stdout == "set()\n"


def test_auto_takes_a_card_that_works():
    assert Game().backend == "cuda"
    assert Game().device == 0
    assert Game(backend="cpu").device is None


@pytest.mark.parametrize(
    ("break_it", "message"),
    [
        (lambda patch: patch.setattr(discovery, "driver_version", lambda: 0), "no NVIDIA driver"),
        (lambda patch: patch.setitem(sys.modules, "cupy", None), "CuPy is not installed.*extra"),
    ],
)
def test_an_unusable_card_is_explained_once(monkeypatch, break_it, message):
    break_it(monkeypatch)
    monkeypatch.setattr(select, "_warned", set())
    with pytest.raises(BackendError, match=message):
        Game(backend="cuda")
    with pytest.warns(RuntimeWarning, match=message):
        assert Game().backend == "cpu"
    assert Game().backend == "cpu"  # a second warning would fail the test


@stand_in_only
def test_no_call_leaves_the_caller_on_another_card():
    game = Game(seed=1, backend="cuda:1")
    game.reveal(cupy.asarray([3]), cupy.asarray([4]))
    assert game.symbols(on_device=True).device.id == 1
    assert cupy.cuda.Device().id == 0
    with cupy.cuda.Device(1):
        assert Game(backend="cuda").device == 1


def test_moves_work_on_any_stream():
    game = Game(seed=1, backend="cuda")
    twin = Game(seed=1, backend="cpu")
    for column in (4, 12, 20):
        with cupy.cuda.Stream(non_blocking=True):
            assert game.reveal(3, column) == twin.reveal(3, column)
            assert game.mark(0, column) == twin.mark(0, column)


def test_arrays_come_from_either_side_and_through_dlpack(backend):
    def dlpack_only(array):
        """Wrap an array as another library's, which is known only through DLPack."""
        return SimpleNamespace(
            __dlpack__=array.__dlpack__, __dlpack_device__=array.__dlpack_device__
        )

    mask = np.eye(5, dtype=np.uint8)
    for convert in (np.asarray, cupy.asarray, dlpack_only, lambda a: dlpack_only(cupy.asarray(a))):
        game = Game.from_mines(convert(mask), "square", backend=backend)
        game.mark(convert(np.arange(5, dtype=np.int32)), convert(np.arange(5)), Symbol.FLAG)
        game.reveal(convert(np.array([0, 4])), convert(np.array([4, 0])))
        assert game.mines_left == 0
        assert game.revealed == 16


@pytest.mark.parametrize("module", [np, cupy], ids=["host", "card"])
@pytest.mark.parametrize("shape", [(), (1,), (2, 3)])
def test_a_backend_takes_an_array_in_its_own_shape(backend, module, shape):
    taken = select.open_backend(backend).asarray(module.zeros(shape, np.int32), np.int64)
    assert (taken.shape, taken.dtype) == (shape, np.int64)


@pytest.mark.parametrize("module", [np, cupy], ids=["host", "card"])
def test_an_index_may_be_an_array_of_no_dimensions(backend, module):
    """That is what CuPy and PyTorch give for one item of an array, or for its argmax."""
    game = Game.from_mines(np.eye(5), "square", backend=backend)
    first, last = module.array(0), module.array(4)
    game.mark(first, first, Symbol.FLAG)
    assert game.symbols()[0, 0] == Symbol.FLAG
    assert game.reveal(first, last) == 8
    assert game.reveal(last, 0) == 8
    with pytest.raises(IndexError, match=r"\(5, 4\) is off the board"):
        game.reveal(module.array(5), last)


@stand_in_only
@pytest.mark.parametrize("side", [20, 700])
def test_a_move_sends_under_4_kb_a_launch(monkeypatch, unchecked, side):
    game = Game(side, side, "8%", seed=1, lives=None, backend="cuda")
    traffic = Traffic()
    monkeypatch.setattr(machine, "traffic", traffic)
    game.reveal(10, 10)
    game.chord(10, 10)
    game.mark(0, 0)
    mines = game.mine_mask(on_device=True)
    game.mark(*cupy.nonzero(mines), Symbol.FLAG)
    game.reveal(*cupy.nonzero(game.symbols(on_device=True) == Symbol.HIDDEN))
    assert game.revealed >= side * side - game.mines - 1
    assert traffic.largest < 4096
    assert traffic.to_card + traffic.to_host < 400 * traffic.launches
