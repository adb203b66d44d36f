"""Reading a benchmark's report, and setting it beside another."""

import json
import re
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gpucomb.bench.report import SCHEMA
from gpucomb.errors import FormatError, require_known_version

Report = dict[str, Any]

_TABLE_ROW = "{:<28}{:>18}{:>18}{:>9}"
_MISSING = "-"
_FIGURE_RANGE = 1e-30, 1e30  # far beyond any time or rate, and narrow enough to divide safely

# What two cards must share to be paired, from the surest sign to none at all.
_PAIRING_KEYS = (("uuid",), ("name", "backend"), ("name",), ())
_BOARD_KEYS = "grid", "rows", "columns", "mines", "seed", "start"


class _Row(NamedTuple):
    """What is compared of one row. A frame has only its seconds, and a burn-in only its rate."""

    name: str
    seconds: float | None
    cells_per_second: float | None


def read_report(path: Path) -> Report:
    """Read what `gpucomb bench --json` wrote, in any release up to this one.

    Raises:
        FormatError: It is something else, is damaged, or has a later schema.
    """
    refusal = f"{path} is not a report from `gpucomb bench --json`"
    try:
        report = json.loads(path.read_bytes())  # given bytes, it allows for a BOM and for UTF-16
    except (ValueError, RecursionError) as error:
        raise FormatError(f"{refusal}: it is not valid JSON ({error})") from error
    if not isinstance(report, dict) or type(report.get("schema")) is not int:
        raise FormatError(f'{refusal}: it has no "schema" number')
    require_known_version(str(path), report["schema"], SCHEMA)
    if "results" not in report and not ("cards" in report and "verdict" in report):
        raise FormatError(f'{refusal}: it has no "results"')
    try:
        _check_structure(report)
    except FormatError as error:
        raise FormatError(f"{path} is a damaged report: {error}") from None
    return report


def comparison_lines(earlier: Report, now: Report) -> Iterator[str]:
    """Yield a table for each card, of its rows in both runs and the change in their speed."""
    origin = [_text(earlier[key]) for key in ("host", "date") if earlier.get(key)]
    yield "Compared with the earlier run" + (f" ({', '.join(origin)})" if origin else "")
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
            yield ""
            yield f"{card_label(card)} is only in the earlier run."


def cards_of(report: Report) -> list[Report]:
    """Return one single-card report for each card of any report."""
    return list(report.get("cards", [report]))


def card_label(card: Report) -> str:
    """Name the device of a single-card report, as far as it is known."""
    device = card.get("device", {})
    words = [_text(device[key]) for key in ("backend", "name") if device.get(key)]
    return " ".join(words) or "unknown device"


def _check_structure(report: Report) -> None:
    """Raise FormatError if a part that the comparison reads has the wrong type."""
    _check_records(report, "cards")
    for card in cards_of(report):
        for key in ("device", "board"):
            if not isinstance(card.get(key, {}), dict):
                raise FormatError(f'"{key}" is not an object')
        for table in ("results", "burn_in"):
            _check_records(card, table)
            for row in card.get(table, []):
                _check_figure(row, "median_seconds")
                _check_figure(row, "cells_per_second")


def _check_records(owner: Report, key: str) -> None:
    records = owner.get(key, [])
    if not isinstance(records, list) or not all(isinstance(item, dict) for item in records):
        raise FormatError(f'"{key}" is not a list of objects')


def _check_figure(row: Report, key: str) -> None:
    value = row.get(key)
    least, most = _FIGURE_RANGE
    if value is None:
        return
    if type(value) not in (int, float) or not (value == 0 or least < value < most):
        raise FormatError(f'"{key}" is {_text(repr(value))[:40]}, which is no time or rate')


def _pair_cards(earlier_cards: list[Report], cards: list[Report]) -> dict[int, int]:
    """Map each card's index to that of the earlier card that it is compared with, if any."""
    if len(earlier_cards) == 1:  # one known card is the standard for all
        return dict.fromkeys(range(len(cards)), 0)
    partners: dict[int, int] = {}
    for keys in _PAIRING_KEYS:
        for index, card in enumerate(cards):
            for earlier_index, earlier in enumerate(earlier_cards):
                both_free = index not in partners and earlier_index not in partners.values()
                if both_free and all(_devices_share(earlier, card, key) for key in keys):
                    partners[index] = earlier_index
    return partners


def _devices_share(earlier: Report, now: Report, key: str) -> bool:
    value = now.get("device", {}).get(key)
    return value is not None and value == earlier.get("device", {}).get(key)


def _differences(earlier: Report, now: Report) -> Iterator[str]:
    """Yield a line for each reason why the two runs' figures may not be comparable."""
    earlier_device = earlier.get("device", {})
    device_changes = _changes(earlier_device, now.get("device", {}), ("name", "uuid"))
    if "name" in device_changes:
        yield f"The devices differ: the earlier one was {card_label(earlier)}."
    elif "uuid" in device_changes:
        uuid = _text(earlier_device["uuid"])
        yield f"The devices differ: the earlier one was another card, {uuid}."
    board_changes = _changes(earlier.get("board", {}), now.get("board", {}), _BOARD_KEYS)
    if board_changes:
        yield f"The boards differ: {'; '.join(board_changes.values())}."
    for run, card in (("The earlier run", earlier), ("This run", now)):
        # The first release gave no verdict, but only "passed".
        verdict = card.get("verdict", "faulty" if card.get("passed") is False else "passed")
        if verdict != "passed":
            yield f"{run} was {_text(verdict)}."


def _changes(earlier: Report, now: Report, keys: tuple[str, ...]) -> dict[str, str]:
    """Describe each of these keys whose value is known in both, and is not the same."""
    changes = {}
    for key in keys:
        old, new = earlier.get(key), now.get(key)
        if old is not None and new is not None and old != new:
            changes[key] = f"{key} {_text(old)}, now {_text(new)}"
    return changes


def _rows(card: Report) -> dict[str, _Row]:
    """Gather a card's timed rows by id, with its burn-in as one more."""
    rows: dict[str, _Row] = {}
    for result in card.get("results", []):
        name = _text(result.get("work") or result.get("id"))
        row_id = _text(result.get("id") or _id_from_name(name, "flood" in rows))
        rows[row_id] = _Row(name, result.get("median_seconds"), result.get("cells_per_second"))
    rates = [line.get("cells_per_second") for line in card.get("burn_in", [])]
    known_rates = [rate for rate in rates if rate is not None]
    if known_rates:
        rows["burn-in"] = _Row("Burn-in, median", None, statistics.median(known_rates))
    return rows


def _id_from_name(name: str, follows_a_flood: bool) -> str:
    """Work out the id of a row from the first release, which gave only names."""
    if name.startswith("Flood"):
        return "flood-winding" if follows_a_flood else "flood"
    if name.startswith("Laying"):
        return "laying"
    if name.startswith("Solver"):
        return "solver"
    if name.endswith("ripples"):
        return "blocks"
    return re.sub(r"\W+", "-", name.lower())  # "Drawing, tiles" is drawing-tiles


def _table(earlier_rows: dict[str, _Row], rows: dict[str, _Row]) -> Iterator[str]:
    if not earlier_rows and not rows:
        yield "Neither run timed anything."
        return
    yield _TABLE_ROW.format("", "earlier", "now", "speed")
    for row_id in rows | earlier_rows:
        old, new = earlier_rows.get(row_id), rows.get(row_id)
        name = rows[row_id].name if new else earlier_rows[row_id].name
        yield _TABLE_ROW.format(name, _figure(old), _figure(new), _speed_change(old, new))


def _figure(row: _Row | None) -> str:
    if row and row.cells_per_second is not None:
        return f"{row.cells_per_second:.2e} cells/s"
    if row and row.seconds is not None:
        return f"{1000 * row.seconds:.3f} ms"
    return _MISSING


def _speed_change(old: _Row | None, new: _Row | None) -> str:
    """How much faster the new row is. Rates come first, since they allow for the work's size."""
    if old is None or new is None:
        return _MISSING
    if old.cells_per_second and new.cells_per_second is not None:
        return f"{new.cells_per_second / old.cells_per_second - 1:+.1%}"
    if old.seconds and new.seconds:
        return f"{old.seconds / new.seconds - 1:+.1%}"
    return _MISSING


def _text(value: object) -> str:
    """Make a value from a file safe to print: a terminal would obey its control characters."""
    return "".join(letter if letter.isprintable() else "?" for letter in str(value))
