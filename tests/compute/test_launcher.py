"""The launcher checks every argument, and lays out structs as C++ does."""

from types import SimpleNamespace

import cupy
import numpy as np
import pytest

from gpucomb.compute.cuda.launcher import Launcher, Output
from gpucomb.compute.cuda.signatures import Signatures
from gpucomb.compute.cuda.source import kernel_source
from gpucomb.compute.draw_types import INSTANCE, STYLE
from gpucomb.compute.types import TILE_COUNTS
from tests.compute.probe import evaluate

SOURCE = """
typedef unsigned int u32;
typedef long long i64;
struct Step { u32 by; float scale; i64* extra; };
extern "C" __global__ void fill(Step step, u32 count, bool twice, float* out) {
  for (u32 i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    out[i] = (i * step.by * step.scale + *step.extra) * (twice ? 2 : 1);
}
"""


@pytest.fixture(scope="module")
def launch():
    return Launcher(SOURCE)


def arguments(**changes):
    """Return valid arguments for `fill`, by name, with some replaced."""
    step = SimpleNamespace(by=2, scale=0.5, extra=cupy.ones(1, "i8"))
    return {"step": step, "count": 4, "twice": True, "out": cupy.zeros(4, "f4")} | changes


def test_python_values_arrive_as_the_kernel_declares_them(launch):
    given = arguments()
    launch("fill", 4, *given.values())
    assert given["out"].tolist() == [2, 4, 6, 8]


@pytest.mark.parametrize(
    ("name", "make", "error", "message"),
    [
        ("count", lambda: 4.0, TypeError, "count must be u32"),
        ("count", lambda: True, TypeError, "count must be u32"),
        ("count", lambda: -1, ValueError, "does not fit"),
        ("count", lambda: 2**32, ValueError, "does not fit"),
        ("twice", lambda: 1, TypeError, "twice must be bool"),
        ("out", lambda: np.zeros(4, "f4"), TypeError, "must be a CuPy array"),
        ("out", lambda: cupy.zeros(4, "f8"), TypeError, "must hold float"),
        ("out", lambda: cupy.zeros(8, "f4")[::2], ValueError, "contiguous"),
        ("step", lambda: SimpleNamespace(by=1), TypeError, "cannot fill a Step.*scale"),
        ("step", lambda: (-1, 0.5, cupy.ones(1, "i8")), TypeError, "cannot fill a Step"),
        ("step", lambda: (1.0, 0.5, cupy.ones(1, "i8")), TypeError, "cannot fill a Step"),
        ("step", lambda: (1, 0.5, cupy.ones(1, "i4")), TypeError, "Step.extra must hold i64"),
        ("one_more", lambda: 0, TypeError, "but got 5 arguments"),
    ],
)
def test_a_wrong_argument_never_reaches_the_card(launch, name, make, error, message):
    with pytest.raises(error, match=message):
        launch("fill", 4, *arguments(**{name: make()}).values())
    step, count, *others = arguments(**{name: make()}).values()
    with pytest.raises(error, match=message):
        launch.prepare("fill", 4, step, count)(*others)


def test_a_prepared_launch_takes_its_last_arguments_and_makes_its_outputs(launch):
    fill = launch.prepare("fill", 4, arguments()["step"], 4, outputs=[Output((4,), "f4")])
    (doubled,), (plain,) = fill(True), fill(False)
    assert (doubled.tolist(), plain.tolist()) == ([2, 4, 6, 8], [1, 2, 3, 4])
    with pytest.raises(TypeError, match="must hold float"):
        launch.prepare("fill", 4, outputs=[Output((4,), "f8")])


def test_no_work_is_no_launch(launch):
    given = arguments()
    launch("fill", 0, *given.values())
    assert not given["out"].any()


def test_structs_are_laid_out_as_the_compiler_does():
    types = Signatures(kernel_source()).types
    structs = [type_ for type_ in types.values() if type_.fields]
    facts = {f"sizeof({struct.name})": struct.dtype.itemsize for struct in structs}
    for struct in structs:
        for name, (_, offset) in struct.dtype.fields.items():
            facts[f"(char*)&a{struct.name}.{name} - (char*)&a{struct.name}"] = offset
    variables = "".join(f"{struct.name} a{struct.name};" for struct in structs)
    assert evaluate(list(facts), variables) == facts
    assert types["CellCounts"].dtype == TILE_COUNTS
    assert types["Instance"].dtype == INSTANCE
    assert types["Style"].dtype == STYLE
