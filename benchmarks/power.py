"""Whether a burn-in draws full power: `python -m benchmarks.power [SECONDS]`.

It fails if a plain `cupy.matmul` reaches 95% of the card's power limit, and our products do not.
"""

import statistics
import sys
import time
from collections.abc import Iterator

import cupy
import numpy as np

from benchmarks.scoring import Row, report
from gpucomb.bench.one_device import bench_device
from gpucomb.bench.options import BenchOptions
from gpucomb.bench.report import Document
from gpucomb.bench.sensors import Sensors
from gpucomb.compute.cuda.discovery import card_identity
from gpucomb.options.board import BoardOptions

_FULL_POWER = 0.95
_SIDE = 8192
_SECONDS_A_TYPE = 2


def plain_share(dtype: str) -> float:
    """Return the share of the power limit that unchecked products of normal numbers draw."""
    tile = np.random.default_rng(0).standard_normal((_SIDE // 8, _SIDE), np.float32)
    matrix = cupy.concatenate([cupy.asarray(tile, dtype)] * 8)
    product = cupy.matmul(matrix, matrix)
    shares = []
    began = time.monotonic()
    with Sensors(card_identity(0)) as sensors:
        while (seconds := time.monotonic() - began) < _SECONDS_A_TYPE:
            for _ in range(4):
                cupy.matmul(matrix, matrix, out=product)
            reading = sensors.read()
            cupy.cuda.get_current_stream().synchronize()
            if seconds > 1.2 and reading["power_w"] and reading["power_limit_w"]:
                shares.append(reading["power_w"] / reading["power_limit_w"])
    return statistics.fmean(shares or [0])


def rows(seconds: float = 20) -> Iterator[Row]:
    """Run a burn-in, and hold its hottest load to the target if plain products meet that."""
    plain = max(map(plain_share, ("float16", "float32", "float64")))
    found: Document = {}
    bench_device(BenchOptions(BoardOptions(backend="cuda:0"), None, seconds, False), found.update)
    assert found["verdict"] == "passed", found["mismatch"] or found["health"]
    ours = max(load["share_of_power_limit"] or 0 for load in found["loads"])
    name = f"A burn-in's share of the power limit, where plain products draw {plain:.0%}"
    yield Row(name, (seconds,), ours, at_least=_FULL_POWER if plain >= _FULL_POWER else 0)


if __name__ == "__main__":
    sys.exit(report(rows(*map(float, sys.argv[1:]))))
