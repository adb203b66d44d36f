"""Drawing reports."""

import sys

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from gpucomb.bench.comparison import read_report
from gpucomb.bench.plot import plot_report, require_plotting
from tests.bench.test_comparison import FIRST_RELEASE, card, several


@pytest.fixture
def draw(monkeypatch, tmp_path):
    """Plots a report, and returns the figure that was saved."""
    figures = []
    save = Figure.savefig

    def save_and_keep(figure, *arguments, **options):
        figures.append(figure)
        save(figure, *arguments, **options)

    def plot(report):
        plot_report(report, tmp_path / "plot.png")
        with Image.open(tmp_path / "plot.png") as picture:
            assert picture.format == "PNG"
        return figures.pop()

    monkeypatch.setattr(Figure, "savefig", save_and_keep)
    return plot


def burn_in(number, rates, temperatures, **changes):
    lines = [{"seconds": time, "cells_per_second": rate} for time, rate in enumerate(rates, 1)]
    readings = [
        {"seconds": time, "temperature_c": value, "power_w": 250 + number, "power_limit_w": 300}
        for time, value in enumerate(temperatures, 1)
    ]
    return card(number, results=[], burn_in=lines, readings=readings, **changes)


def values(panel):
    return [list(line.get_ydata()) for line in panel.lines]


def notes(figure):
    return [text.get_text() for panel in figure.axes for text in panel.texts]


def test_a_burn_in_has_a_line_for_each_card_and_a_mark_for_each_error(draw):
    errors = [{"seconds": 1.5}, {"seconds": None}, {"seconds": 2.5}]
    faulty = burn_in(1, [7, 5], [70, None], verdict="faulty", errors=errors, name=r"$\nonsense$")
    figure = draw(several(burn_in(0, [9, 8], [60, 65]), faulty))
    throughput, temperature, power = figure.axes
    assert values(throughput) == [[9, 8], [7, 5]]
    np.testing.assert_equal(values(temperature), [[60, 65], [70, np.nan]])
    assert values(power) == [[250, 250], [251, 251], [300, 300], [300, 300]]
    assert throughput.lines[0].get_color() != throughput.lines[1].get_color()
    for panel in figure.axes:
        assert [line[0, 0] for line in panel.collections[0].get_segments()] == [1.5, 2.5]
        assert panel.get_xlim()[1] > 2.5
    labels = [text.get_text() for text in figure.legends[0].get_texts()]
    assert labels[:2] == ["cuda:0 H100", r"cuda:1 $\nonsense$ (faulty)"]
    assert not notes(figure)


def test_timed_rows_are_bars_and_empty_panels_say_so(draw):
    report = read_report(FIRST_RELEASE)
    figure = draw(report)
    rates = [row["cells_per_second"] for row in report["results"][:5]]
    assert [bar.get_width() for bar in figure.axes[0].patches] == rates
    assert notes(figure) == ["No temperature readings", "No power readings"]


def test_the_bars_of_several_cards_are_grouped_by_id(draw):
    other = card(1, results=[{"id": "flood", "work": "Another name", "cells_per_second": 5}])
    panel = draw(several(card(0, 7), other)).axes[0]
    assert [label.get_text() for label in panel.get_yticklabels()] == ["Flood"]
    assert [bar.get_width() for bar in panel.patches] == [7, 5]


@pytest.mark.parametrize(
    "report", [several(), card(device={}, results=[], burn_in=[], readings=[{"seconds": 0}])]
)
def test_a_run_that_measured_nothing_is_still_drawn(draw, report):
    assert len(notes(draw(report))) == 3


def test_without_matplotlib_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(RuntimeError, match=r'pip install "\.\[plot\]"'):
        require_plotting()
