"""Checked copies between pinned host memory and a card, in both directions."""

from collections.abc import Callable

import numpy as np

from gpucomb.bench.error_log import require_no_findings
from gpucomb.bench.timing import stopwatch
from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.compute.protocols import Backend

MOST_BYTES = 1 << 27


class Copies:
    """Sends a pattern to the host and back again.

    Attributes:
        fastest: The best bytes a second so far, by the report's key for each direction.
    """

    def __init__(self, backend: Backend, size: int) -> None:
        import cupy  # only a card has such copies

        words = max(1, min(size, MOST_BYTES) // 8)
        self.fastest = {"to_host_bytes_per_second": 0.0, "to_card_bytes_per_second": 0.0}
        self._backend = backend
        self._on_card = backend.empty(words, np.uint64)
        with backend.device_context():
            self._pinned = np.frombuffer(cupy.cuda.alloc_pinned_memory(8 * words), np.uint64, words)

    def round_trip(self, key: int, while_busy: Callable[[], object]) -> None:
        """Copy both ways, and raise Mismatch if a word comes back wrong.

        `while_busy` is called between the two copies, when the link is not resting.
        """
        backend, on_card, pinned = self._backend, self._on_card, self._pinned
        backend.verify.write_pattern(on_card, key, invert=False)
        with backend.device_context():
            down = stopwatch(backend, lambda: on_card.get(out=pinned))
        while_busy()
        backend.verify.write_pattern(on_card, key, invert=True)  # so that a lost copy shows
        up = stopwatch(backend, lambda: backend.copyto(on_card, pinned))
        findings = backend.verify.check_pattern(on_card, key, invert=False)
        was_right_on_host = not (
            findings.wrong and CpuBackend.verify.check_pattern(pinned, key, False).wrong
        )
        what = f"a copy to the {'card' if was_right_on_host else 'host'} is corrupt"
        require_no_findings(findings, on_card, "copy", what)
        for name, seconds in zip(self.fastest, (down, up), strict=True):
            self.fastest[name] = max(self.fastest[name], pinned.nbytes / seconds)
