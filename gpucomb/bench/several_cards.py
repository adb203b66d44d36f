"""`gpucomb bench` on several cards at once: a process for each, and one table for all."""

import multiprocessing
import os
import re
import signal
import statistics
import sys
import time
from contextlib import redirect_stderr, redirect_stdout, suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path

from gpucomb.bench import watchdog
from gpucomb.bench.card_table import CardTable, speed_of
from gpucomb.bench.one_device import bench_device
from gpucomb.bench.options import BenchOptions
from gpucomb.bench.report import (
    PASSED,
    Document,
    Publish,
    load_speeds,
    new_device_document,
    new_document,
    worst,
)
from gpucomb.compute.cuda.discovery import count_cards
from gpucomb.errors import BackendError
from gpucomb.system import progress
from gpucomb.system.versions import versions

_SECONDS_BETWEEN_HEARTBEATS = 1
_SECONDS_TO_END = 5  # that a process gets once it has been told to
_SLOW_BELOW = 0.9  # of the median speed of the other cards of its model


def names_several(backend: str | None) -> bool:
    """Tell whether a backend's name is "cuda:all", or a list."""
    return backend is not None and (backend == "cuda:all" or "," in backend)


def _listed_cards(backend: str) -> list[int]:
    """The numbers of the cards in "cuda:all", or in a list such as "cuda:0,2"."""
    if backend == "cuda:all":
        return list(range(count_cards()))
    if not re.fullmatch(r"cuda:[0-9]{1,9}(,[0-9]{1,9})+", backend):
        raise ValueError(f"a list of cards must look like cuda:0,2, not {backend!r}")
    numbers = [int(number) for number in backend.removeprefix("cuda:").split(",")]
    if len(set(numbers)) < len(numbers):
        raise ValueError(f"{backend} names a card twice")
    count = count_cards()
    if max(numbers) >= count:
        raise BackendError(f"there is no card {max(numbers)}; choose from 0 to {count - 1}")
    return numbers


def bench_cards(options: BenchOptions, publish: Publish) -> None:
    """Run the benchmark on several cards. However it ends, its last report has been published."""
    document = new_document(versions())
    cards = [_Card(options, number) for number in _listed_cards(options.board.backend or "")]
    table = CardTable()

    def update() -> None:
        document.update(_summary([card.report for card in cards]))
        publish(document)

    update()
    try:
        for card in cards:
            card.start()
        while running := [card for card in cards if card.is_running]:
            ready = wait([card.connection for card in running], _SECONDS_BETWEEN_HEARTBEATS)
            news = [card.poll(has_message=card.connection in ready) for card in running]
            if any(news):
                update()
                table.show(document["cards"], [card.is_running for card in cards])
        table.show_verdicts(document["cards"])
    finally:
        _stop_all([card for card in cards if card.is_running])
        update()


class _Card:
    """The process that works on one card, and the last report that it sent."""

    def __init__(self, options: BenchOptions, number: int) -> None:
        name = f"cuda:{number}"
        self.report = new_device_document(name, versions())
        self.is_running = False
        context = multiprocessing.get_context("spawn")  # CUDA does not survive a fork
        self.connection, self._its_end = context.Pipe(duplex=False)
        options = options._replace(board=options.board._replace(backend=name))
        self.process = context.Process(target=_work, args=(options, self._its_end), daemon=True)
        self._silence = watchdog.Silence()

    def start(self) -> None:
        """Start the process."""
        self.process.start()
        self._its_end.close()  # so that the pipe ends when the process does
        self.is_running = True

    def poll(self, has_message: bool) -> bool:
        """Take a message, or see whether it has hung. Tell whether the report has changed."""
        if not has_message:
            if not self._silence.has_hung():
                return False
            self.end(self._silence.problem)
            return True
        try:
            message = self.connection.recv()
        except (EOFError, OSError):
            self.process.join(_SECONDS_TO_END)
            self.end(f"it crashed: its process ended with status {self.process.exitcode}")
            return True
        self._silence.reset()
        if message is not None:
            self.report = message
        return message is not None

    def end(self, problem: str) -> None:
        """Make sure that the process is gone. Note `problem`, unless it said how it ended."""
        self.is_running = False
        self.process.kill()
        self.connection.close()
        if not self.report.pop("is_final", False):
            self.report["problem"] = problem


def _stop_all(cards: list[_Card]) -> None:
    """Ask the processes to stop, and give them a moment to send their last reports."""
    for card in cards:
        card.process.terminate()
    deadline = time.monotonic() + _SECONDS_TO_END
    for card in cards:
        while card.is_running and card.connection.poll(max(0, deadline - time.monotonic())):
            card.poll(has_message=True)
        if card.is_running:
            card.end("it was stopped by a signal")


def _work(options: BenchOptions, connection: Connection) -> None:
    """The whole of a card's process. It sends its reports and, between them, None for "alive"."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to deal with
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    latest: Document = {}
    heartbeat_is_due = 0.0

    def publish(report: Document) -> None:
        latest.update(report)
        connection.send(report)

    def send_heartbeat(*_: object) -> None:
        nonlocal heartbeat_is_due
        if time.monotonic() >= heartbeat_is_due:
            heartbeat_is_due = time.monotonic() + _SECONDS_BETWEEN_HEARTBEATS
            connection.send(None)

    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        # Whatever cuts the run short is in its report.
        with suppress(BaseException), progress.watched_by(send_heartbeat):
            bench_device(options, publish)
        with suppress(OSError):  # the parent may have gone
            connection.send(latest | {"is_final": True})


def _summary(reports: list[Document]) -> Document:
    """The cards' reports, each marked as slow or not, and the verdict on them all."""
    cards: list[Document] = []
    for report in reports:
        others = [other for other in reports if other is not report]
        shown = {key: value for key, value in report.items() if key != "is_final"}
        cards.append(shown | {"slow": _is_slow(report, others)})
    verdict = worst(card["verdict"] for card in cards)
    summary = {"verdict": verdict, "passed": verdict == PASSED, "cards": cards}
    for key in ("mismatch", "problem"):
        texts = [f"{card['device']['backend']}: {card[key]}" for card in cards if card[key]]
        summary[key] = texts[0] if texts else None
    summary["health"] = [
        finding | {"cause": f"{card['device']['backend']}: {finding['cause']}"}
        for card in cards
        for finding in card["health"]
    ]
    return summary


def _is_slow(report: Document, others: list[Document]) -> bool:
    """Whether a card is over a tenth slower than the others of its model, under any load."""
    model = report["device"].get("name")
    likes = [_speeds(other) for other in others if other["device"].get("name") == model]
    for load, speed in _speeds(report).items():
        usual = [speeds[load] for speeds in likes if load in speeds]
        if usual and speed < _SLOW_BELOW * statistics.median(usual):
            return True
    return False


def _speeds(report: Document) -> dict[str, float]:
    board = speed_of(report)
    return load_speeds(report) | ({"board": board} if board else {})
