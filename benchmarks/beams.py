"""Time the making of unique Beams puzzles: `python -m benchmarks.beams`."""

import statistics
import time

from gpucomb import Beams


def cpu_seconds(rows: int, columns: int, seed: int) -> float:
    """Return the CPU time that one puzzle takes to make."""
    start = time.process_time()
    Beams(rows, columns, seed)
    return time.process_time() - start


def main() -> None:
    """Print the median and the worst of 20 seeds at two sizes, and then how the time grows."""
    for rows, columns in ((10, 10), (30, 53)):
        times = [cpu_seconds(rows, columns, seed) for seed in range(20)]
        median = statistics.median(times)
        print(f"{rows} x {columns}: median {median:.3f} s, worst {max(times):.3f} s")
    for side in (50, 100, 200, 400):
        seconds = cpu_seconds(side, side, seed=1)
        print(f"{side} x {side}: {seconds:.1f} s, {1000 * seconds / side**2:.2f} ms a cell")


if __name__ == "__main__":
    main()
