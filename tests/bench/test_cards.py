"""`gpucomb bench` on several cards: real processes, over the stand-in's two cards and its NVML."""

import time

import pytest

from gpucomb.bench import several_cards as bench_cards
from gpucomb.bench import watchdog
from gpucomb.bench.options import BenchOptions
from gpucomb.bench.report import new_device_document
from gpucomb.options.board import BoardOptions
from tests.hardware import stand_in_only
from tests.simt import machine, nvml
from tests.simt.cupy_api import CARD_UUIDS

pytestmark = stand_in_only

BRIEF = "--rows 70 --columns 70 --duration 0.2s"
# Code for a card's process, which does something in place of its first flood if it has card 1.
ON_CARD_1 = """
import os, time
from gpucomb.compute.cuda.board import CudaBoard
flood = CudaBoard.flood
CudaBoard.flood = lambda board, *more: {} if board.launcher.device else flood(board, *more)
"""


def test_every_card_gets_a_report_with_its_own_readings(bench, monkeypatch, tmp_path, capsys):
    readings = {0: {"power_w": None}, 1: {"temperature_c": 91, "corrected": [5, 7]}}
    nvml.install(monkeypatch, tmp_path, readings)
    status, report = bench(f"{BRIEF} --backend cuda:all")
    assert status == 0
    assert report["verdict"] == "passed"
    first, second = report["cards"]
    assert [card["device"]["uuid"] for card in report["cards"]] == list(CARD_UUIDS)
    assert first["board"] == second["board"]
    assert first["readings"][-1]["power_w"] is None
    assert second["readings"][-1]["temperature_c"] == 91
    assert second["share_on_card"] == pytest.approx(0.98)
    out = capsys.readouterr().out
    assert "91/59 C" in out
    assert "2 corrected, 0 uncorrected" in out

    _, single = bench(f"{BRIEF} --backend cuda:0")
    assert first.keys() - single.keys() == {"slow"}


@pytest.mark.parametrize(
    ("fault", "verdict", "status", "key", "cause"),
    [
        ("None", "faulty", 3, "mismatch", "cuda:1: wrong result: the flood breaks the rules"),
        ("os._exit(11)", "incomplete", 1, "problem", "cuda:1: it crashed"),
        ("1 / 0", "incomplete", 1, "problem", "cuda:1: division by zero"),
        ("time.sleep(999)", "incomplete", 1, "problem", "cuda:1: it hung"),
    ],
)
def test_one_bad_card_does_not_stop_the_other(
    bench, monkeypatch, fault, verdict, status, key, cause
):
    monkeypatch.setattr(machine, "child_setup", ON_CARD_1.format(fault))
    end = bench_cards._Card.end

    def hurry(card, problem):
        """Once the good card has ended, there is no need to wait long for the other."""
        monkeypatch.setattr(watchdog, "SECONDS_BEFORE_HUNG", 1)
        end(card, problem)

    if "sleep" in fault:
        monkeypatch.setattr(bench_cards._Card, "end", hurry)
    found_status, report = bench(f"{BRIEF} --backend cuda:1,0")
    assert [card["verdict"] for card in report["cards"]] == [verdict, "passed"]
    assert report["verdict"] == verdict
    assert report[key].startswith(cause)
    assert found_status == status


def test_a_job_that_was_suspended_has_not_hung(monkeypatch):
    card = bench_cards._Card(BenchOptions(BoardOptions(), None, None, False), 0)
    later = time.monotonic() + 3600
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert not card.poll(has_message=False)


def test_an_uncorrected_ecc_error_is_a_fault(bench, monkeypatch, tmp_path):
    nvml.install(monkeypatch, tmp_path, {0: {"uncorrected": [4, 6]}})
    status, report = bench(f"{BRIEF} --backend cuda:0")
    assert status == 3
    assert "2 uncorrected ECC errors" in report["mismatch"]


def test_a_card_over_a_tenth_slower_than_its_likes_is_flagged():
    def card(model, speed):
        report = new_device_document("cuda:0", {})
        report["device"]["name"] = model
        return report | {"verdict": "passed", "burn_in": [{"cells_per_second": speed}]}

    speeds = [("A", 100), ("A", 100), ("A", 91), ("A", 89), ("A", 100), ("B", 10), ("A", None)]
    summary = bench_cards._summary([card(*each) for each in speeds])
    assert [number for number, each in enumerate(summary["cards"]) if each["slow"]] == [3]
    assert summary["verdict"] == "passed"
    loads = [{"loads": [{"name": "float16 whole", "tflops": speed}]} for speed in (700, 600, 700)]
    summary = bench_cards._summary([card("A", 100) | each for each in loads])
    assert [each["slow"] for each in summary["cards"]] == [False, True, False]
