"""Time the making of unique Beams puzzles: `python -m benchmarks.beams`."""

import statistics
import time
from unittest import mock

from gpucomb import Beams
from gpucomb.beams.logic import Bounds, Logic


def cpu_seconds(rows: int, columns: int, seed: int) -> float:
    """Return the CPU time that one puzzle takes to make."""
    start = time.process_time()
    Beams(rows, columns, seed)
    return time.process_time() - start


def seconds_and_work(side: int) -> tuple[float, int]:
    """Time a square puzzle, and count the emitters whose bounds are narrowed to make it."""
    narrowed = Logic.narrowed
    emitter_counts = []

    def counted(logic: Logic) -> Bounds | None:
        emitter_counts.append(len(logic.emitters))
        return narrowed(logic)

    with mock.patch.object(Logic, "narrowed", counted):
        seconds = cpu_seconds(side, side, seed=1)
    return seconds, sum(emitter_counts)


def main() -> None:
    """Print the median and the worst of 20 seeds at two sizes, and then how the cost grows."""
    for rows, columns in ((10, 10), (30, 53)):
        times = [cpu_seconds(rows, columns, seed) for seed in range(20)]
        median = statistics.median(times)
        print(f"{rows} x {columns}: median {median:.3f} s, worst {max(times):.3f} s")
    for side in (50, 100, 200, 400):
        seconds, work = seconds_and_work(side)
        print(
            f"{side} x {side}: {seconds:.1f} s; for each cell, "
            f"{1000 * seconds / side**2:.2f} ms and {work / side**2:.1f} emitters narrowed"
        )


if __name__ == "__main__":
    main()
