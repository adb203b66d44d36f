"""Counting the wrong results of a run, and saying where and when each was."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from gpucomb.compute.types import Findings
from gpucomb.errors import Mismatch

_MAX_ENTRIES = 100  # a badly broken card would otherwise fill the disk
_WORD_BYTES = 8


class WrongWords(Mismatch):
    """A mismatch that a checking kernel has found, in some words of a plane."""

    def __init__(self, what: str, plane: str, findings: Findings) -> None:
        super().__init__(what)
        self.plane = plane
        self.findings = findings


class Stopped(Exception):
    """The run was asked to stop at its first error, and has logged one."""


def require(condition: object, what: str) -> None:
    """Raise a Mismatch that says what is wrong, unless the condition holds."""
    if not condition:
        raise Mismatch(what)


def require_no_findings(findings: Findings, words: Any, plane: str, what: str) -> None:
    """Raise a Mismatch unless a check has looked at all of an array, and found nothing."""
    if findings.wrong:
        raise WrongWords(what, plane, findings)
    require(findings.checked == words.size, f"the check of the {plane} plane did not run")


class ErrorLog:
    """The errors of one run.

    Attributes:
        count: Each wrong word is one error, and so is each mismatch that has no place.
        entries: The first errors, as the report lists them.
        round: The round of a burn-in that is under way, or else None.
        on_entries: Called with the new entries, whenever there are any.
    """

    def __init__(self, stop_on_error: bool = False) -> None:
        self.count = 0
        self.entries: list[dict[str, Any]] = []
        self.round: int | None = None
        self.on_entries: Callable[[list[dict[str, Any]]], object] = lambda _: None
        self._stop_on_error = stop_on_error
        self._began = time.monotonic()

    @property
    def seconds(self) -> float:
        """The time since the run began."""
        return time.monotonic() - self._began

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Log a Mismatch from inside a `with`, and go on after it, or else raise Stopped."""
        try:
            yield
        except Mismatch as mismatch:
            self.add(mismatch)
            if self._stop_on_error:
                raise Stopped from mismatch

    def add(self, mismatch: Mismatch) -> None:
        """Log a mismatch."""
        entries_before = len(self.entries)
        entry = {
            "what": str(mismatch),
            "plane": None,
            "byte_offset": None,
            "bits": None,
            "round": self.round,
            "seconds": self.seconds,
        }
        if isinstance(mismatch, WrongWords):
            self.count += mismatch.findings.wrong
            for word, bits in mismatch.findings.listed:
                place = {"byte_offset": _WORD_BYTES * word, "bits": f"{bits:#018x}"}
                self.entries.append(entry | {"plane": mismatch.plane} | place)
        else:
            self.count += 1
            self.entries.append(entry)
        del self.entries[_MAX_ENTRIES:]
        if len(self.entries) > entries_before:
            self.on_entries(self.entries[entries_before:])


def describe(entry: dict[str, Any]) -> str:
    """An entry of the log, in words."""
    parts = [entry["what"]]
    if entry["plane"]:
        parts.append(f"{entry['plane']} plane, byte {entry['byte_offset']:,}, bits {entry['bits']}")
    when = f"at {entry['seconds']:.1f} s"
    parts.append(when if entry["round"] is None else f"round {entry['round']}, {when}")
    return f"wrong result: {'; '.join(parts)}"
