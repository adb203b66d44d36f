"""The live table of a run on several cards, and the verdict on each."""

import shutil
import statistics
import sys
import time

from gpucomb.bench import sensors
from gpucomb.bench.error_log import describe
from gpucomb.bench.one_device import READINGS_HEADING, READINGS_ROW, describe_ecc
from gpucomb.bench.report import INCOMPLETE, Document

_ROW = "{:<8}{:<11}{:>8}{:>8}{:>15}{:>8}"
_SECONDS_APART_IN_A_LOG = 10
_ERRORS_SHOWN = 5  # for each card; the JSON has more


def speed_of(report: Document) -> float | None:
    """A card's cells a second: the median of its burn-in, or else that of its flood."""
    floods = [row for row in report["results"] if row["id"] == "flood"]
    rates = [line["cells_per_second"] for line in report.get("burn_in", floods)]
    rates = [rate for rate in rates if rate]
    return float(statistics.median(rates)) if rates else None


class CardTable:
    """A row for each card. It is redrawn in place on a screen, and now and then in a log."""

    def __init__(self) -> None:
        self._on_screen = sys.stdout.isatty()
        self._lines_on_screen = 0
        self._due = time.monotonic() + _SECONDS_APART_IN_A_LOG

    def show(self, cards: list[Document], running: list[bool]) -> None:
        """Print the table, unless this is a log that has had one lately."""
        if not self._on_screen and any(running) and time.monotonic() < self._due:
            return
        self._due = time.monotonic() + _SECONDS_APART_IN_A_LOG
        heading = _ROW.format("card", "state", "seconds", "rounds", "board cells/s", "errors")
        lines = [heading + READINGS_HEADING, *map(_row, cards, running), ""]
        if self._on_screen:
            width = shutil.get_terminal_size().columns - 1  # a wrapped line would not be erased
            lines = [line[:width] for line in lines]
            if self._lines_on_screen:
                print(f"\033[{self._lines_on_screen}F\033[J", end="")
            self._lines_on_screen = len(lines)
        print(*lines, sep="\n", flush=True)

    def show_verdicts(self, cards: list[Document]) -> None:
        """Print how each card's run ended, with what an operator needs to find that card."""
        for card in cards:
            device = card["device"]
            known = [device.get(key) for key in ("name", "pci_address", "uuid")]
            print(f"{device['backend']}: {card['verdict']}", *filter(None, known), sep="; ")
            notes = [describe(entry) for entry in card["errors"][:_ERRORS_SHOWN]]
            notes += [finding["cause"] for finding in card["health"]]
            if card["problem"]:
                notes.append(f"cut short, because {card['problem']}")
            if card["slow"]:
                notes.append("SLOW: over 10% slower than the other cards of its model")
            notes += [f"skipped {line}" for line in card["skipped"]]
            notes.append(f"ECC errors in this run: {describe_ecc(card)}")
            print(*(f"  {note}" for note in notes), sep="\n", flush=True)


def _row(card: Document, is_running: bool) -> str:
    reading = card["readings"][-1] if card["readings"] else {}
    lines = card.get("burn_in")
    speed = speed_of(card)
    text = _ROW.format(
        card["device"]["backend"],
        "running" if is_running and card["verdict"] == INCOMPLETE else card["verdict"],
        f"{reading.get('seconds', 0):.0f}",
        lines[-1]["rounds"] if lines else "-",
        f"{speed:.2e}" if speed else "-",
        card["error_count"],
    )
    return text + READINGS_ROW.format(**sensors.describe(reading)) if reading else text
