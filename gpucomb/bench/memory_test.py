"""Testing the memory of a game's planes, and whether memory keeps what was written long ago."""

import numpy as np

from gpucomb.bench.error_log import ErrorLog, require_no_findings
from gpucomb.compute.protocols import Backend
from gpucomb.compute.splitmix import random_word
from gpucomb.compute.tiling import Tiling
from gpucomb.compute.types import Array
from gpucomb.grid import Shape
from gpucomb.mines.game import Game, state_of

_PLANES = ("mine", "flag", "unsure", "pending")
_RETAINED_SHARE = 16  # the data that is kept is one part in this many of a plane


def check_planes(game: Game, key: int, log: ErrorLog) -> None:
    """Write and read back a pattern, and then its complement, over all of every plane.

    So every bit holds both 0 and 1. The game is reset.
    """
    state = state_of(game)
    verify = state.backend.verify
    keys = {name: random_word(key, number) for number, name in enumerate(_PLANES)}
    with state.borrowed_board() as board:
        try:
            for invert in (False, True):
                # All are written before any is read, so that a cache cannot answer for the memory.
                for name in _PLANES:
                    verify.write_pattern(getattr(board, name), keys[name], invert)
                for name in _PLANES:
                    words = getattr(board, name)
                    with log.catching():
                        findings = verify.check_pattern(words, keys[name], invert)
                        require_no_findings(findings, words, name, "a pattern was read back wrong")
        finally:
            with state.backend.device_context():
                board.pending.fill(0)
            state.reset(game.seed)


def retained_bytes(shape: Shape) -> int:
    """The memory that RetainedData takes beside a board."""
    return 16 * (1 + Tiling(shape).words // (2 * _RETAINED_SHARE))


class RetainedData:
    """A pattern and its complement, written once, and read again and again as a burn-in goes on.

    A game's planes are rewritten every few moments, which would hide a cell that slowly leaks.
    """

    def __init__(self, backend: Backend, shape: Shape, key: int) -> None:
        self._verify = backend.verify
        self._key = key
        words = backend.empty(retained_bytes(shape) // 8, np.uint64)
        self._halves: dict[bool, Array] = {
            False: words[: words.size // 2],
            True: words[words.size // 2 :],
        }
        for invert, half in self._halves.items():
            self._verify.write_pattern(half, key, invert)

    def check(self, log: ErrorLog) -> None:
        """Read it. What has gone wrong is written afresh, so that each error is counted once."""
        for invert, half in self._halves.items():
            findings = self._verify.check_pattern(half, self._key, invert)
            if findings.wrong:
                self._verify.write_pattern(half, self._key, invert)
            with log.catching():
                name = "retained complement" if invert else "retained"
                require_no_findings(findings, half, name, "data changed long after it was written")
