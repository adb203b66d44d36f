"""kernels/segments.cuh, whose lanes share a forest, against SciPy.

The stand-in's checker takes volatile and atomic accesses to be free of a race. So this switches
lanes at every one of them, and looks at the labels.
"""

import random

import cupy
import numpy as np
import pytest

from benchmarks.shapes import CORRIDORS
from gpucomb.compute.cuda.source import OPTIONS, kernel_source
from gpucomb.compute.tiling import Tiling
from gpucomb.grid import Shape
from tests.compute.probe import without_kernels
from tests.hardware import stand_in_only
from tests.scipy_reference import labels_of, with_neighbours
from tests.simt import machine

# One warp labels one tile, by the forest whatever its density, and leaves the labels in slot 1.
KERNEL = """
extern "C" __global__ void label_one(const u64* cells, const u64* pending, u64 slant_down,
                                     u64 slant_up, u64* rim_cells, u8* rims, u8* counts,
                                     u32* parents) {
  __shared__ u32 forest[MAX_SEGMENTS];
  Board board = {};
  board.slant_down = slant_down;
  board.slant_up = slant_up;
  const FloodTile tile = {{cells[2 * lane()], cells[2 * lane() + 1]},
                          {pending[2 * lane()], pending[2 * lane() + 1]}};
  const SegmentGraph graph = graph_of(board, paths_of(board, tile.passable));
  unite_segments(forest, graph, tile);
  label_roots({rim_cells, rims, counts, parents}, 1, forest, graph.own, tile.passable);
}"""


def tiles(grid):
    """Corridors, the zeros of layouts around the most winding density, and mazes of marks."""
    rng = np.random.default_rng(0)
    for walls in CORRIDORS.values():
        yield ~walls(64, 64)
    for density in np.linspace(0.06, 0.14, 20):
        yield ~with_neighbours(rng.random((64, 64)) < density, grid)
    for _ in range(6):  # any narrower, and they would have more segments than a forest holds
        yield (rng.random((64, 32)) < 0.52).repeat(2, axis=1)


def assert_labels_like_scipy(source, grid):
    kernel = cupy.RawKernel(without_kernels(source) + KERNEL, "label_one", OPTIONS)
    tiling = Tiling(Shape(grid, 64, 64))
    rng = np.random.default_rng(1)
    for cells in tiles(grid):
        pending = rng.random(cells.shape) < 0.002
        words = [np.packbits(each, 1, "little").view("u8").ravel() for each in (cells, pending)]
        slants = np.uint64(tiling.slant_down), np.uint64(tiling.slant_up)
        rims, parents = cupy.zeros((2, 4, 32), "u1"), cupy.zeros((2, 128), "u4")
        slots = cupy.zeros(8, "u8"), rims, cupy.zeros(2, "u1"), parents
        kernel((1,), (32,), (*map(cupy.asarray, words), *slants, *slots))

        # All that is pending counts as one component, -1.
        components = labels_of(cells, grid).astype(int)
        components[np.isin(components, components[pending & cells])] = -1
        expected = np.array([components[0], components[-1], components[:, 0], components[:, -1]])
        labels = rims.get()[1].repeat(2, axis=1)[expected != 0]
        pairs = set(zip(labels.tolist(), expected[expected != 0].tolist(), strict=True))
        is_one_to_one = len(pairs) == len(dict(pairs)) == len(set(dict(pairs).values()))
        assert is_one_to_one, "the labels are not the components"
        nodes = parents.get()[1]
        assert all(nodes[label] == (0 if own == -1 else 128 + label) for label, own in pairs)


@pytest.fixture(autouse=True)
def switching(monkeypatch):
    monkeypatch.setattr(machine, "switches_at_every_atomic", True)
    # A race shows in some orders only, so the order must not depend on the tests before.
    monkeypatch.setattr(machine, "order", random.Random(0))


def test_the_labels_are_the_components_in_any_order_of_the_lanes(grid):
    assert_labels_like_scipy(kernel_source(), grid)


@stand_in_only
def test_a_race_between_volatile_accesses_is_caught():
    hook = "atomicCAS(parents + higher, higher, lower)"
    assert kernel_source().count(hook) == 1
    racy = kernel_source().replace(hook, "(store_volatile(parents + higher, lower), higher)")
    with pytest.raises(AssertionError, match="not the components"):
        assert_labels_like_scipy(racy, "hex")
