"""Reading a benchmark's report, and setting it beside another."""

import json
import re
import statistics
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from gpucomb.bench.report import PASSED, SCHEMA, Document, card_label, cards_of
from gpucomb.errors import FormatError, require_known_version

_TABLE_ROW = "{:<28}{:>20}{:>20}{:>9}"
# What two cards must share to be paired, from the surest sign to none at all.
_PAIRING_KEYS = (("uuid",), ("name", "backend"), ("name",), ())
_BOARD_KEYS = "grid", "rows", "columns", "mines", "seed", "start"
_LOAD_FIGURES = {
    "tflops": ("speed", "{:.3g} TFLOP/s"),
    "share_of_power_limit": ("power", "{:.0%} of the limit"),
    "memory_temperature_c": ("memory", "{:.0f} C"),
}


class _Row(NamedTuple):
    """One row's figure, in words, and as a number: for work that is timed, its speed."""

    name: str
    text: str = "-"
    speed: float = 0


def read_report(path: Path) -> Document:
    """Read what `gpucomb bench --json` wrote, in any release up to this one.

    Raises:
        FormatError: The file is something else, is damaged, or has a later schema.
    """
    try:
        report: Document = json.loads(path.read_bytes())
        require_known_version(str(path), report["schema"], SCHEMA)
        list(comparison_lines(report, report))  # which reads all that the real comparison will
    except FormatError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise FormatError(f"{path} is not a report from `gpucomb bench --json`: {cause}") from error
    return report


def comparison_lines(earlier: Document, now: Document) -> Iterator[str]:
    """Yield a table for each card, of its rows in both runs and the change in their speed."""
    origin = ", ".join(earlier[key] for key in ("host", "date") if earlier.get(key))
    yield "Compared with the earlier run" + (f" ({origin})" if origin else "")
    earlier_cards, cards = cards_of(earlier), cards_of(now)
    partners = _pair_cards(earlier_cards, cards)
    for index, card in enumerate(cards):
        yield ""
        if index in partners:
            yield card_label(card)
            yield from _differences(earlier_cards[partners[index]], card)
            yield from _table(_rows(earlier_cards[partners[index]]), _rows(card))
        else:
            yield f"{card_label(card)} has no card to compare with in the earlier run."
    for index, card in enumerate(earlier_cards):
        if index not in partners.values():
            yield from ("", f"{card_label(card)} is only in the earlier run.")


def _pair_cards(earlier_cards: list[Document], cards: list[Document]) -> dict[int, int]:
    """Map each card's index to that of the earlier card that it is compared with, if any."""
    if len(earlier_cards) == 1:  # one known card is the standard for all
        return dict.fromkeys(range(len(cards)), 0)
    partners: dict[int, int] = {}
    for keys, new, old in product(_PAIRING_KEYS, range(len(cards)), range(len(earlier_cards))):
        device, earlier = cards[new]["device"], earlier_cards[old]["device"]
        are_alike = all(device.get(key) and device[key] == earlier.get(key) for key in keys)
        if are_alike and new not in partners and old not in partners.values():
            partners[new] = old
    return partners


def _differences(earlier: Document, now: Document) -> Iterator[str]:
    """Yield a line for each reason why the two runs' figures may not be comparable."""
    for part, keys in (("device", ("name", "uuid")), ("board", _BOARD_KEYS)):
        values = [(key, earlier[part].get(key), now[part].get(key)) for key in keys]
        changes = [f"{key} {a}, now {b}" for key, a, b in values if a != b and None not in (a, b)]
        if changes:
            yield f"The {part}s differ: {'; '.join(changes)}."
    for run, card in (("The earlier run", earlier), ("This run", now)):
        # The first release gave no verdict, but only "passed".
        verdict = card.get("verdict") or (PASSED if card["passed"] else "faulty")
        if verdict != PASSED:
            yield f"{run} was {verdict}."


def _rows(card: Document) -> dict[str, _Row]:
    """Gather a card's timed rows by id, with its burn-in as one more."""
    rows: dict[str, _Row] = {}
    for result in card["results"]:
        name, rate, seconds = result["work"], result["cells_per_second"], result["median_seconds"]
        # A rate allows for the size of the work. A frame has none.
        row = _rate_row(name, rate) if rate else _Row(name, f"{1000 * seconds:.3f} ms", 1 / seconds)
        rows[result.get("id") or _id_from_name(name, "flood" in rows)] = row
    rates = list(filter(None, (line["cells_per_second"] for line in card.get("burn_in", []))))
    if rates:
        rows["burn-in"] = _rate_row("Burn-in, median", statistics.median(rates))
    for load in card.get("loads", []):
        for key, (label, spec) in _LOAD_FIGURES.items():
            if load[key]:
                name = f"{load['name']}, {label}"
                rows[name] = _Row(name, spec.format(load[key]), load[key])
    return rows


def _rate_row(name: str, rate: Any) -> _Row:
    return _Row(name, f"{rate:.2e} cells/s", rate)


def _id_from_name(name: str, follows_a_flood: bool) -> str:
    """Work out the id of a row from the first release, which gave only names."""
    if name.startswith("Flood"):
        return "flood-winding" if follows_a_flood else "flood"
    if name.startswith(("Laying", "Solver")):
        return name.split()[0].lower()
    return "blocks" if name.endswith("ripples") else re.sub(r"\W+", "-", name.lower())


def _table(earlier_rows: dict[str, _Row], rows: dict[str, _Row]) -> Iterator[str]:
    yield _TABLE_ROW.format("", "earlier", "now", "change")
    for row_id in rows | earlier_rows:
        old, new = earlier_rows.get(row_id, _Row("")), rows.get(row_id, _Row(""))
        change = f"{new.speed / old.speed - 1:+.1%}" if old.speed and new.speed else "-"
        yield _TABLE_ROW.format(new.name or old.name, old.text, new.text, change)
