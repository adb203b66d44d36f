"""Workers that are processes on this machine."""

import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from gpucomb.experiment.chunks import Workers
from gpucomb.system import memory, progress

_BYTES_A_PROCESS = 30_000_000  # Python, NumPy and gpucomb, before any board

_Result = TypeVar("_Result")


class Processes(Workers):
    """A pool of processes, which end at once when it is shut down or this process is killed."""

    def __init__(self, jobs: int) -> None:
        memory.require_on_host(jobs * _BYTES_A_PROCESS, f"running {jobs:,} processes")
        self._jobs = jobs
        context = multiprocessing.get_context("spawn")  # CUDA does not survive a fork
        # Nothing is sent. Only this process can write, so the pipe ends when it does at the latest.
        self._stop_reader, self._stop_writer = context.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(jobs, context, _prepare_worker, (self._stop_reader,))

    def count(self) -> int:
        return self._jobs

    def submit(self, fn: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        with progress.uninterrupted(), _sigint_blocked():  # the pool may start a process here
            return self._pool.submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with progress.uninterrupted():
            self._stop_writer.close()
            self._pool.shutdown(wait)
            self._stop_reader.close()


@contextmanager
def _sigint_blocked() -> Iterator[None]:
    """A process started inside this `with` is deaf to Ctrl+C even while it imports its modules."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _prepare_worker(stop: Connection) -> None:
    def exit_when_stopped() -> None:
        wait([stop])
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to deal with
    warnings.formatwarning = lambda message, *_, **__: f"gpucomb: {message}\n"
    threading.Thread(target=exit_when_stopped, daemon=True).start()
