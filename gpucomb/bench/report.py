"""The report of one device's run, as the JSON holds it. docs/burn-in.md lists its keys."""

import platform
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any

from gpucomb.bench.error_log import ErrorLog, describe
from gpucomb.bench.timing import Timing

SCHEMA = 1
PASSED = "passed"
FAULTY = "faulty"
DEGRADED = "degraded"
INCOMPLETE = "incomplete"
VERDICTS = FAULTY, DEGRADED, INCOMPLETE, PASSED  # the worst first

Document = dict[str, Any]
Publish = Callable[[Document], object]


def new_document(versions: dict[str, str]) -> Document:
    """The keys that every report starts with. Until it is finished, it is incomplete."""
    return {
        "schema": SCHEMA,
        "verdict": INCOMPLETE,
        "passed": False,
        "mismatch": None,
        "problem": None,
        "health": [],
        "host": platform.node(),
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": versions,
    }


def new_device_document(backend: str, versions: dict[str, str]) -> Document:
    """The report of a device that has not yet been opened."""
    return new_document(versions) | {
        "device": {"backend": backend},
        "board": {},
        "results": [],
        "skipped": [],
        "readings": [],
        "error_count": 0,
        "errors": [],
    }


def worst(verdicts: Iterable[str]) -> str:
    """Return the verdict that outranks the others."""
    return min(verdicts, key=VERDICTS.index)


def load_speeds(card: Document) -> dict[str, float]:
    """Return the TFLOP/s of each kind of product that one card's report has."""
    return {load["name"]: load["tflops"] for load in card.get("loads", []) if load["tflops"]}


def cards_of(report: Document) -> list[Document]:
    """Return a report for each card, whether the run had one card or several."""
    return list(report.get("cards", [report]))


def card_label(card: Document) -> str:
    """Name the device of one card's report, as far as it is known."""
    return " ".join(card["device"][key] for key in ("backend", "name") if key in card["device"])


class DeviceReport:
    """A document that is handed to `publish` at the start, and again whenever it has grown."""

    def __init__(self, document: Document, log: ErrorLog, publish: Publish) -> None:
        self.document = document
        self.log = log
        self._publish = publish
        self.publish()

    def publish(self, is_finished: bool = False) -> None:
        """Bring the verdict up to date, and hand the document over. Only a finished run passes."""
        document = self.document
        document["error_count"] = self.log.count
        document["errors"] = self.log.entries
        verdicts = [each["verdict"] for each in document["health"]]
        if self.log.count:
            document["mismatch"] = describe(self.log.entries[0])
        elif FAULTY in verdicts:
            document["mismatch"] = document["health"][0]["cause"]
        verdicts += [FAULTY] * bool(self.log.count) + [PASSED if is_finished else INCOMPLETE]
        document["verdict"] = worst(verdicts)
        document["passed"] = document["verdict"] == PASSED
        self._publish(document)

    def add_row(self, timing: Timing) -> Document:
        """Add a timed row, and return it."""
        bandwidth = timing.bytes_per_second
        copy_bandwidth = self.document.get("copy_bytes_per_second")
        row = {
            "id": timing.id,
            "work": timing.work,
            "median_seconds": timing.median,
            "spread": timing.spread,
            "seconds": timing.seconds,
            "cells": timing.cells,
            "cells_per_second": timing.cells_per_second,
            "steps_per_second": timing.steps_per_second,
            "games_per_second": timing.games_per_second,
            "bytes_per_cell": timing.bytes_per_cell,
            "share_of_copy": bandwidth / copy_bandwidth if bandwidth and copy_bandwidth else None,
        }
        self.document["results"].append(row)
        return row
