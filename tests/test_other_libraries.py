"""PyTorch and JAX themselves, on a real card. test_dlpack.py tests the same on the stand-in.

Each test keeps CuPy's stream busy, so that a read which is only queued comes after the reuse.
"""

from contextlib import contextmanager

import cupy
import numpy as np
import pytest

from gpucomb import Batch
from tests.hardware import EMULATED

pytestmark = pytest.mark.skipif(EMULATED, reason="needs a real card")

GAMES = 4096
CELLS = np.random.default_rng(0).integers(1, 8 * 21, GAMES)
WHICH = CELLS % 2 == 0
SPIN = """
extern "C" __global__ void spin() {
  for (const long long start = clock64(); clock64() - start < 100000000;) {}
}"""


@contextmanager
def torch_on_a_side_stream(values):
    torch = pytest.importorskip("torch")
    with torch.cuda.stream(torch.cuda.Stream()), torch_on_its_default_stream(values) as tensor:
        yield tensor


@contextmanager
def torch_on_its_default_stream(values):
    tensor = pytest.importorskip("torch").tensor(values, device="cuda")
    yield tensor
    tensor.zero_()


@contextmanager
def torch_on_a_shared_stream(values):
    torch = pytest.importorskip("torch")
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream), cupy.cuda.Stream.from_external(stream):
        with torch_on_its_default_stream(values) as tensor:
            yield tensor
        stream.synchronize()  # since the test reads the batch on another


@contextmanager
def torch_in_pinned_memory(values):
    tensor = pytest.importorskip("torch").tensor(values).pin_memory()
    yield tensor
    tensor.zero_()


@contextmanager
def jax_with_donation(values):
    jax = pytest.importorskip("jax")
    overwrite = jax.jit(lambda array: array ^ array, donate_argnums=0)
    overwrite(jax.numpy.array(values))  # which compiles it
    array = jax.numpy.array(values)
    yield array
    overwrite(array)
    for _ in range(8):  # if it could not be donated, one of these takes its memory
        jax.numpy.zeros_like(values).block_until_ready()


@pytest.mark.parametrize(
    "lent",
    [
        torch_on_a_side_stream,
        torch_on_its_default_stream,
        torch_on_a_shared_stream,
        torch_in_pinned_memory,
        jax_with_donation,
    ],
)
def test_moves_and_masks_may_be_overwritten_as_soon_as_a_call_returns(lent, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    spin = cupy.RawKernel(SPIN, "spin")
    batch, expected = (Batch(GAMES, seed=1, backend=name) for name in ("cuda", "cpu"))
    for method, values in [("reveal", CELLS), ("reset", WHICH), ("reveal", CELLS[::-1].copy())]:
        with lent(values) as array:
            spin((1,), (1,), ())
            getattr(batch, method)(array)
        getattr(expected, method)(values)
        np.testing.assert_array_equal(batch.symbols().get(), expected.symbols())
