"""Reading reports, and setting them side by side."""

import json
import re
from pathlib import Path

import pytest

from gpucomb.bench.comparison import comparison_lines, read_report
from gpucomb.errors import FormatError, LaterReleaseError

FIRST_RELEASE = Path(__file__).with_name("first_release_report.json")
LEVELS = "blocks", "tiles", "overview"
IDS = ["blocks", "laying", "flood", "flood-winding", "solver"]
IDS += [f"{work}-{level}" for level in LEVELS for work in ("frame-kernels", "drawing")]


def card(number=0, rate=1e9, uuid=None, name="H100", **changes):
    return {
        "schema": 1,
        "verdict": "passed",
        "device": {"backend": f"cuda:{number}", "name": name, "uuid": uuid},
        "board": {"grid": "hex", "rows": 64, "columns": 64, "seed": 1},
        "results": [
            {"id": "flood", "work": "Flood", "median_seconds": 1, "cells_per_second": rate}
        ],
    } | changes


def several(*cards):
    return {"schema": 1, "verdict": "passed", "cards": list(cards)}


def compared(earlier, now):
    return "\n".join(comparison_lines(earlier, now))


def changes(earlier, now):
    return re.findall(r"[+-][\d.]+%$", compared(earlier, now), re.MULTILINE)


def test_every_row_of_the_first_release_meets_the_row_with_its_id():
    now = read_report(FIRST_RELEASE)
    for place, (row, row_id) in enumerate(zip(now["results"], IDS, strict=True)):
        speed = 1 + place / 10
        row |= {"id": row_id, "work": "Renamed", "median_seconds": row["median_seconds"] / speed}
        if row["cells_per_second"]:
            row["cells_per_second"] *= speed
    now["results"].reverse()
    earlier = read_report(FIRST_RELEASE)
    assert changes(earlier, now) == [f"+{10 * place}.0%" for place in reversed(range(len(IDS)))]
    assert "differ" not in compared(earlier, now)


def test_burn_ins_are_compared_by_their_medians():
    def burn_in(*rates):
        return card(results=[], burn_in=[{"cells_per_second": rate} for rate in rates])

    last_line = compared(burn_in(1, 200, 9000), burn_in(150)).splitlines()[-1]
    assert re.fullmatch(r"Burn-in, median +2.00e.02 cells/s +1.50e.02 cells/s +-25.0%", last_line)
    rows = compared(card(), burn_in(150)).splitlines()[-2:]
    assert [row.split().count("-") for row in rows] == [2, 2]


def test_it_says_what_differs():
    other_board = {"grid": "hex", "rows": 128, "columns": 64, "seed": 2}
    text = compared(card(name="A100", verdict="faulty"), card(board=other_board))
    assert "The devices differ: name A100, now H100." in text
    assert "The boards differ: rows 64, now 128; seed 1, now 2." in text
    assert "The earlier run was faulty." in text
    assert "uuid GPU-a, now GPU-b" in compared(card(uuid="GPU-a"), card(uuid="GPU-b"))
    assert "was faulty" in compared(read_report(FIRST_RELEASE) | {"passed": False}, card())


def test_cards_are_paired_by_uuid_and_else_by_model():
    earlier = several(card(0, 100, "a"), card(1, 200, "b"), card(2, 400, "c", "A100"))
    assert changes(earlier, several(card(0, 220, "b"), card(1, 90, "a"))) == ["+10.0%", "-10.0%"]
    # A new card does not take the partner of one that is known.
    assert changes(earlier, several(card(0, 100, "z"), card(1, 100, "a"))) == ["-50.0%", "+0.0%"]
    assert changes(earlier, card(0, 500, "z", "A100")) == ["+25.0%"]
    assert changes(earlier, card(1, 100)) == ["-50.0%"]
    assert compared(earlier, card(0, 100, "b")).count("only in the earlier run") == 2
    four = several(*earlier["cards"], card(3, 1, "d"))
    assert "cuda:3 H100 has no card to compare with" in compared(earlier, four)


def test_one_earlier_card_is_the_standard_for_several():
    now = several(card(0, 100, "a"), card(1, 80, "b"))
    assert changes(card(0, 100, "a"), now) == ["+0.0%", "-20.0%"]


def test_incomplete_reports_are_compared_as_far_as_they_go():
    started = card(verdict="incomplete", device={}, board={}, results=[], burn_in=[])
    assert "The earlier run was incomplete." in compared(started, card())
    assert "differ" not in compared(started, card())
    assert "This run was incomplete." in compared(card(), several(started))
    assert "no card to compare" in compared(several(), card())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("report", [card(name="Carte é"), several(card(), card(1))])
def test_a_report_reads_the_same_as_windows_saves_it(tmp_path, encoding, report):
    path = tmp_path / "report.json"
    path.write_text(json.dumps(report, indent=1, ensure_ascii=False), encoding, newline="\r\n")
    assert read_report(path) == report


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "Expecting value"),
        (b'{"schema": 1, "resul', "Unterminated"),
        ({"wins": 1}, "no 'schema'"),
        ({"schema": 1, "device": {}, "board": {}, "passed": True}, "no 'results'"),
        (several(3), "int"),
        (card(rate="fast"), "str"),
    ],
)
def test_anything_else_is_refused_with_its_cause(tmp_path, content, cause):
    path = tmp_path / "other.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    with pytest.raises(FormatError, match=f"other.json is .*{cause}"):
        read_report(path)


def test_a_later_schema_is_refused_as_such(tmp_path):
    (tmp_path / "later.json").write_text('{"schema": 2}')
    with pytest.raises(LaterReleaseError, match="newer gpucomb"):
        read_report(tmp_path / "later.json")
