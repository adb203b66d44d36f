"""Where a command's `--json` goes: to a file, to a stream, or to standard output."""

import ctypes
import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from types import TracebackType
from typing import Any, Self, TextIO

from gpucomb.atomic_write import atomic_write, is_stream, require_replaceable
from gpucomb.cli.streams import require_stdout


class JsonOutput:
    """A context manager that keeps a command's latest report in the target of its `--json`.

    The target is the option as it was typed, so `-` is standard output and `./-` is a file. None
    writes nothing. While the JSON has standard output, all else is printed to standard error.
    """

    def __init__(self, target: str | None) -> None:
        self._target = target
        self._file: Path | None = None
        self._stream: TextIO | None = None
        self._document = ""
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        """Raise OSError if the target cannot be written. A FIFO waits here for its reader."""
        if self._target is None:
            return self
        path = Path(self._target)
        if self._target == "-" or _is_stdout(path):
            if path != Path(os.devnull):  # which a closed standard output has become
                require_stdout("the JSON")
            self._stream = self._cleanup.enter_context(_reserved_stdout())
        elif is_stream(path):
            # Appending, since a descriptor such as /dev/stderr may lead to a log.
            self._stream = self._cleanup.enter_context(path.open("a", encoding="utf-8"))
        else:
            require_replaceable(path)
            self._file = path
        return self

    def update(self, report: dict[str, Any]) -> None:
        """Replace a file with this report now, atomically. A stream gets the last, at the end."""
        if self._target is None:
            return
        self._document = json.dumps(report, indent=1) + "\n"
        if self._file:
            with atomic_write(self._file) as draft:
                draft.write_text(self._document, encoding="utf-8")

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        """Write the last report to a stream, however the block ended."""
        try:
            with self._cleanup:
                if self._stream:
                    self._stream.write(self._document)
        except OSError as failure:
            # The block's own error comes first: a broken pipe in its place would exit with 0.
            if error is None:
                raise OSError(failure.errno, failure.strerror, self._target) from failure


def _is_stdout(path: Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except OSError:
        return False


@contextmanager
def _reserved_stdout() -> Iterator[TextIO]:
    """Yield the only way to standard output. All else that is printed goes to standard error."""
    stdout = sys.stdout
    try:
        out, err = stdout.fileno(), sys.stderr.fileno()
    except OSError:  # a caller of main() is capturing them in memory
        with redirect_stdout(sys.stderr):
            yield stdout
        return

    # The descriptor is redirected too, since drivers and child processes write to it themselves.
    _flush(stdout)
    with os.fdopen(os.dup(out), "w", encoding="utf-8") as reserved, redirect_stdout(sys.stderr):
        os.dup2(err, out)
        try:
            yield reserved
        finally:
            try:
                _flush(stdout)
            finally:
                os.dup2(reserved.fileno(), out)


def _flush(stdout: TextIO) -> None:
    """Empty Python's buffer and the C library's, before the descriptor behind them changes."""
    stdout.flush()
    if sys.platform != "win32":
        ctypes.CDLL(None).fflush(None)
