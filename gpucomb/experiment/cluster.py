"""Workers of a Dask cluster. Its scheduler gives a dead worker's calls to the others."""

import asyncio
import hashlib
import logging
import math
import pickle
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from gpucomb import __version__
from gpucomb.compute.cuda.source import joined, kernel_source
from gpucomb.errors import require_extra
from gpucomb.experiment.chunks import Workers

_ADDRESS = re.compile(r"([a-z]+://)?([\w.-]+|\[[0-9a-fA-F:.]+\]):(?P<port>[0-9]{1,5})/?")
_SECONDS_TO_CONNECT = 10.0
_SECONDS_BETWEEN_COUNTS = 1.0
_PACKAGES_THAT_DECIDE_RESULTS = ("compute", "experiment", "mines", "solver")

_Result = TypeVar("_Result")


@contextmanager
def open_cluster(address: str) -> Iterator[Workers]:
    """Connect to a scheduler, and put what goes wrong with the cluster into a sentence."""
    match = _ADDRESS.fullmatch(address)
    if not match or not 0 < int(match["port"]) < 2**16:
        raise ValueError(f"a cluster's address must look like tcp://HOST:8786, not {address!r}")
    require_extra("distributed", "cluster", "--cluster")
    from distributed import Client, KilledWorker

    with _dask_log_silenced():
        try:
            client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except Exception as error:  # its type depends on what answers there, if anything does
            raise ConnectionError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        try:
            yield _Cluster(client, address)
        except KilledWorker as error:
            raise RuntimeError(f"the same games kept killing their workers: {error}") from error
        finally:
            client.close()  # on which the scheduler forgets our calls


@cache
def exact_version() -> str:
    """The version, and a hash of the code that plays: two checkouts may share a number."""
    digest = hashlib.sha256()
    for package in _PACKAGES_THAT_DECIDE_RESULTS:
        for file in sorted((Path(__file__).parents[1] / package).rglob("*.py"), key=Path.as_posix):
            digest.update(file.read_text(encoding="utf-8").encode())
    digest.update((kernel_source() + joined("exact/solver.cu")).encode())
    return f"{__version__} (code {digest.hexdigest()[:8]})"


class _Cluster(Workers):
    """An Executor on a Dask client, with a check of the worker's gpucomb before each call.

    Dask's own Executor will not do. If a worker is lost just as its result is being fetched, that
    one's future ends in a TypeError or never ends.
    """

    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address
        self._threads = 0
        self._counted_at = -math.inf

    def submit(self, fn: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        return self._submit(partial(fn, *args, **kwargs))

    def ask_each_machine(self, question: Callable[[], str]) -> list[Future[str]]:
        # Every worker is asked, since those of one machine may each see another card, or none.
        return [
            self._submit(question, workers=[each], allow_other_workers=True)
            for each in self._client.nthreads()
        ]

    def _submit(self, function: Callable[[], _Result], **options: object) -> Future[_Result]:
        # Pickled apart, so that nothing imports gpucomb before the check, the scheduler included.
        call = pickle.dumps(function)
        self._require_connection()
        remote = self._client.submit(
            _checked_caller(), exact_version(), call, pure=False, **options
        )
        return asyncio.run_coroutine_threadsafe(self._fetch(remote), self._client.loop.asyncio_loop)

    def count(self) -> int:
        """Count the workers' threads. The scheduler is asked once a second at most."""
        self._require_connection()
        if time.monotonic() > self._counted_at + _SECONDS_BETWEEN_COUNTS:
            self._counted_at = time.monotonic()
            with suppress(OSError):  # the calls in flight will tell of a lost connection
                self._threads = sum(self._client.nthreads().values())
        return self._threads

    async def _fetch(self, remote: Any) -> Any:
        """The result of a Dask future, however often its call has to be run again."""
        try:
            return await remote
        except Exception as error:
            if remote.status == "error":  # the call raised, or killed too many workers
                raise
            raise _lost_connection(self._address) from error

    def _require_connection(self) -> None:
        if self._client.status != "running":
            raise _lost_connection(self._address)


def _checked_caller() -> Callable[[str, bytes], Any]:
    """Dask sends a nested function as code, so this one runs on a worker that lacks gpucomb."""

    def call_if_same_version(version: str, call: bytes) -> Any:
        from distributed import get_worker

        try:
            from gpucomb.experiment.cluster import exact_version

            found = f"gpucomb {exact_version()}"
        except ImportError as error:
            found = f"no gpucomb, or another one ({error})"
        if found != f"gpucomb {version}":
            raise RuntimeError(
                f"the worker at {get_worker().address} has {found}, and this is gpucomb {version}: "
                "install the same one on every worker"
            )
        return pickle.loads(call)()

    return call_if_same_version


def _lost_connection(address: str) -> ConnectionError:
    return ConnectionError(f"the scheduler at {address} went away, or cancelled the games")


@contextmanager
def _dask_log_silenced() -> Iterator[None]:
    """Dask logs a traceback for each failure that it also raises, through several loggers."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        yield
    finally:
        logging.disable(before)
