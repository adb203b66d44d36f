"""Drawing a benchmark's report: throughput, temperature and power, with a colour for each card."""

import math
from pathlib import Path
from typing import Any

from gpucomb.bench.report import Document, card_label, cards_of
from gpucomb.errors import require_extra
from gpucomb.system.atomic_write import atomic_write

_INCHES = 10, 8.5
_DOTS_AN_INCH = 100
_LEGEND_COLUMNS = 3
# Red is kept for errors. Beyond these colours, cards differ in their markers.
_COLOURS = "C0", "C1", "C2", "C4", "C5", "C9", "C8", "C7"
_MARKERS = "osD^"
_ERROR_STYLE = {"color": "red", "linewidth": 0.8, "alpha": 0.6}
_MOST_MARKERS = 40  # on one line


def require_plotting() -> None:
    """Raise RuntimeError if matplotlib is missing. Call it before a long run, rather than after."""
    require_extra("matplotlib.figure", "plot", "plotting")


def plot_report(report: Document, path: Path) -> None:
    """Draw a report of one card or of several, as a PNG."""
    figure = _draw(report)
    with atomic_write(path) as temp_path, temp_path.open("wb") as file:
        figure.savefig(file, format="png", dpi=_DOTS_AN_INCH)


def _draw(report: Document) -> Any:
    from matplotlib.figure import Figure  # unlike pyplot, it never looks for a display

    cards = cards_of(report)
    figure = Figure(figsize=_INCHES, layout="constrained")
    heading = [str(report[key]) for key in ("host", "date", "verdict") if report.get(key)]
    figure.suptitle(", ".join(["gpucomb bench", *heading]), parse_math=False)
    throughput, temperature, power = figure.subplots(3)

    over_time = [temperature, power]
    if any("burn_in" in card for card in cards):
        over_time.append(throughput)
        _draw_lines(throughput, cards, "burn_in", "cells_per_second")
        throughput.set_ylabel("Cells of the board a second")
    else:
        _draw_bars(throughput, cards)
    _draw_lines(temperature, cards, "readings", "temperature_c")
    temperature.set_ylabel("Temperature (°C)")
    _draw_lines(power, cards, "readings", "power_w")
    _draw_lines(power, cards, "readings", "power_limit_w", dashed=True)
    power.set_ylabel("Power (W), limit dashed")

    _say_if_empty(throughput, "No throughput was measured")
    _say_if_empty(temperature, "No temperature readings")
    _say_if_empty(power, "No power readings")
    _finish_time_panels(over_time, cards)
    _draw_legend(figure, cards)
    return figure


def _style(index: int) -> dict[str, Any]:
    """The colour and marker of a card."""
    turn, place = divmod(index, len(_COLOURS))
    return {"color": _COLOURS[place], "marker": _MARKERS[turn % len(_MARKERS)], "markersize": 3}


def _draw_lines(
    panel: Any, cards: list[Document], table: str, key: str, dashed: bool = False
) -> None:
    """Draw one value over time for each card that has it. A missing reading leaves a gap."""
    for index, card in enumerate(cards):
        records = card.get(table, [])
        if all(record.get(key) is None for record in records):
            continue
        seconds = [record["seconds"] for record in records]
        values = [math.nan if record.get(key) is None else record[key] for record in records]
        style = _style(index) | {"markevery": math.ceil(len(values) / _MOST_MARKERS)}
        if dashed:
            style |= {"linestyle": "--", "marker": "_"}
        panel.plot(seconds, values, **style)


def _draw_bars(panel: Any, cards: list[Document]) -> None:
    """Draw a group of bars for each row that has a throughput, with a bar for each card."""
    names: dict[str, str] = {}  # by id, since a row's name varies with the size of the board
    for index, card in enumerate(cards):
        height = 0.8 / len(cards)
        offset = (index - (len(cards) - 1) / 2) * height
        for row in card.get("results", []):
            if row.get("cells_per_second"):
                row_id = row.get("id", row["work"])
                names.setdefault(row_id, row["work"])
                place = list(names).index(row_id)
                colour = _style(index)["color"]
                panel.barh(place + offset, row["cells_per_second"], height, color=colour, log=True)
    panel.set_yticks(range(len(names)), list(names.values()))
    panel.invert_yaxis()
    panel.set_xlabel("Cells done a second")


def _say_if_empty(panel: Any, message: str) -> None:
    if not panel.has_data():
        centre = {"ha": "center", "va": "center", "transform": panel.transAxes}
        panel.text(0.5, 0.5, message, color="grey", backgroundcolor="white", **centre)
        panel.set_yticks([])
        panel.set_xticks([])


def _finish_time_panels(panels: list[Any], cards: list[Document]) -> None:
    """Give the panels the same span of time, start their values at 0, and mark the errors."""
    from matplotlib.ticker import AutoLocator

    tables = "burn_in", "readings", "errors"
    records = [record for card in cards for table in tables for record in card.get(table, [])]
    end = max((record.get("seconds") or 0 for record in records), default=0)
    for panel in panels:
        if panel.has_data():
            # From 0, so that noise does not look like a slowdown.
            panel.set_ylim(min(0, panel.dataLim.ymin), 1.1 * panel.dataLim.ymax or 1)
            panel.grid(alpha=0.3)
        if end:
            panel.set_xlim(0, 1.02 * end)
            panel.xaxis.set_major_locator(AutoLocator())
            panel.set_xlabel("Seconds")
        for index, card in enumerate(cards):
            _mark_errors(panel, _error_times(card), _style(index)["color"])


def _error_times(card: Document) -> list[float]:
    times = {error.get("seconds") for error in card.get("errors", [])}
    return sorted(times - {None})


def _mark_errors(panel: Any, times: list[float], colour: str) -> None:
    """Draw a red line at each time, topped by a cross in the card's colour."""
    if times:
        heights = {"transform": panel.get_xaxis_transform()}  # from 0 to 1, whatever the values
        panel.vlines(times, 0, 1, **heights, **_ERROR_STYLE)
        panel.scatter(times, [1] * len(times), c=colour, marker="X", clip_on=False, **heights)


def _draw_legend(figure: Any, cards: list[Document]) -> None:
    from matplotlib.lines import Line2D

    entries = []
    for index, card in enumerate(cards):
        label = card_label(card)
        if card.get("verdict", "passed") != "passed":
            label += f" ({card['verdict']})"
        entries.append(Line2D([], [], label=label, **_style(index)))
    if any(map(_error_times, cards)):
        entries.append(Line2D([], [], label="error (the cross gives the card)", **_ERROR_STYLE))
    if entries:
        legend = figure.legend(
            handles=entries, loc="outside lower center", ncols=_LEGEND_COLUMNS, fontsize="small"
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
