"""Time the main kernels at several launch sizes, to choose the launcher's defaults.

python -m benchmarks.launch_sizes [SIDE]
"""

import sys
from itertools import product

from gpucomb import Game
from gpucomb.bench.bandwidth import time_blocks
from gpucomb.bench.board import BoardBenchmark
from gpucomb.compute.cuda.backend import CudaBackend
from gpucomb.compute.select import device_name, open_backend

_BLOCK_THREADS = (64, 128, 256)
_THREADS_PER_MULTIPROCESSOR = (1024, 2048, 8192)


def main(side: int = 50_000) -> None:
    """Print one row for each size of thread block and each number of resident threads."""
    backend = open_backend("cuda")
    assert isinstance(backend, CudaBackend)
    print(f"{device_name(backend)}, {side:,} x {side:,} cells; medians in ms")
    print(f"{'a block':>8}{'an SM':>8}{'laying':>10}{'flood':>10}{'blocks':>10}")
    for block_threads, resident_threads in product(_BLOCK_THREADS, _THREADS_PER_MULTIPROCESSOR):
        backend.launcher.block_threads = block_threads
        backend.launcher.threads_per_multiprocessor = resident_threads
        # A board prepares its launches when it is made.
        benchmark = BoardBenchmark(Game(side, side, "5%", seed=1, backend="cuda"))
        blocks = time_blocks(backend, side * side, backend.free_bytes())
        timings = benchmark.time_laying(), benchmark.time_flood(), blocks
        medians = [f"{1000 * timing.median:9.3f}" for timing in timings]
        print(f"{block_threads:8}{resident_threads:8}", *medians, flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
