"""Time the making of unique Beams puzzles: `python -m benchmarks.beams`."""

import statistics
from functools import partial

from benchmarks.solver import seconds_of
from gpucomb import Beams


def main() -> None:
    """Print the median and the worst time over 20 seeds, at two sizes."""
    for rows, columns in ((10, 10), (30, 53)):
        times = [seconds_of(partial(Beams, rows, columns, seed)) for seed in range(20)]
        median = statistics.median(times)
        print(f"{rows} x {columns}: median {median:.3f} s, worst {max(times):.3f} s")


if __name__ == "__main__":
    main()
