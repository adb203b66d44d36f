"""Faults are planted under `gpucomb bench`, on both backends. Every one must be found."""

import json
from itertools import count

import numpy as np
import pytest

from gpucomb.bench import board as board_module
from gpucomb.bench import board_rounds, memory_test, small_solver
from gpucomb.compute.cpu import flood as cpu_flood
from gpucomb.compute.cpu.backend import CpuGames
from gpucomb.compute.cuda.batch import CudaGames
from gpucomb.compute.select import open_backend
from gpucomb.compute.types import Findings
from gpucomb.grid import Shape
from tests.scipy_reference import with_neighbours

SIDE = 130
BURN_IN = "--duration 0.01s"
MODES = pytest.mark.parametrize("mode", ["", BURN_IN], ids=["timing", "burn-in"])
PLANES = ["mine", "flag", "unsure", "pending"]
# All that writes to a plane.
BOARD_WRITES = ["scatter", "place_remaining", "reveal", "reveal_cell", "flood", "hide_all"]
BOARD_WRITES += ["commit", "release", "commit_and_release"]
VERIFY_WRITES = ["write_pattern", "reference_scatter", "reference_top_up"]


class Faulty:
    """A backend to plant faults in. `board` is the one that the benchmark has made."""

    def __init__(self, name, bench, monkeypatch):
        self.backend = open_backend(name)
        self.board_class = type(self.backend.new_board(Shape("hex", 1, 1)))
        self.board = None
        self._bench = bench
        self._monkeypatch = monkeypatch
        self.after(self.board_class, "__init__", lambda board, *_: setattr(self, "board", board))

    def replace(self, owner, name, function):
        self._monkeypatch.setattr(owner, name, function)

    def after(self, owner, name, spoil):
        """Call `spoil` after each call of a method, with the same arguments."""
        work = getattr(owner, name)

        def spoilt(*arguments, **options):
            result = work(*arguments, **options)
            spoil(*arguments)
            return result

        self.replace(owner, name, spoilt)

    def change(self, words, edit):
        """Edit a copy of an array on the host, and write it back."""
        on_host = self.backend.to_host(words).copy()
        edit(on_host)
        self.backend.copyto(words, on_host)

    def flip(self, words, word, bits):
        self.change(words, lambda on_host: np.bitwise_xor.at(on_host, word, np.uint64(bits)))

    def run(self, options):
        """Run the benchmark, which must fail as faulty, and return its report."""
        board = f"--rows {SIDE} --columns {SIDE} --backend {self.backend.name}"
        status, report = self._bench(f"{board} {options}")
        assert report["verdict"] == "faulty"
        assert report["passed"] is False
        assert status == 3
        return report


@pytest.fixture
def faulty(backend, bench, monkeypatch):
    return Faulty(backend, bench, monkeypatch)


def places(report):
    return {(error["plane"], error["byte_offset"], error["bits"]) for error in report["errors"]}


def messages(report):
    return " ".join(error["what"] for error in report["errors"])


@pytest.mark.parametrize("value", [0, 1])
@pytest.mark.parametrize("plane", PLANES)
@pytest.mark.parametrize("word", [200, 3 * SIDE - 1], ids=["a cell", "padding"])
def test_a_stuck_bit(faulty, plane, word, value):
    bit = np.uint64(1 << 40)

    def stick(words):
        words[word] = words[word] | bit if value else words[word] & ~bit

    def spoil(*_):
        faulty.change(getattr(faulty.board, plane), stick)

    for name in BOARD_WRITES:
        faulty.after(faulty.board_class, name, spoil)
    for name in VERIFY_WRITES:
        faulty.after(faulty.backend.verify, name, spoil)
    assert (plane, 8 * word, "0x0000010000000000") in places(faulty.run(BURN_IN))


@pytest.mark.parametrize(
    ("step", "plane"), [("scatter", "mine"), ("flood", "pending"), ("commit_and_release", "unsure")]
)
def test_one_passing_flip_is_counted_and_the_run_goes_on(faulty, capsys, step, plane):
    calls = []

    def spoil(board, *_):
        calls.append(None)
        if len(calls) == 1 + (plane == "unsure"):  # the first commit only lays the mines
            faulty.flip(getattr(board, plane), 66, 1 << 9)

    faulty.after(faulty.board_class, step, spoil)
    report = faulty.run(BURN_IN)
    assert {error["round"] for error in report["errors"]} == {0}
    assert report["burn_in"][-1]["rounds"] >= 2
    assert report["burn_in"][-1]["errors"] == report["error_count"] >= 1
    assert f"gpucomb: {report['mismatch']}" in capsys.readouterr().err


@MODES
def test_two_swapped_addresses(faulty, mode):
    def swap(words):
        words[[3, 259]] = words[[259, 3]]

    def spoil(words, *_):
        if faulty.board and words is faulty.board.flag:
            faulty.change(words, swap)

    faulty.after(faulty.backend.verify, "write_pattern", spoil)
    assert {place[:2] for place in places(faulty.run(mode))} == {("flag", 24), ("flag", 2072)}


def test_stuck_bits_that_keep_a_flood_going_are_found(faulty, monkeypatch):
    def stick(words):
        words[63:65] &= ~np.uint64(1 << 20)  # on both sides of the border between two tiles

    def spoil(*_):
        faulty.change(faulty.board.pending, stick)

    if faulty.backend.is_cuda:
        functions = faulty.backend.launcher.functions
        flood = functions["flood"]
        monkeypatch.setitem(functions, "flood", lambda *launch: spoil(flood(*launch)))
    else:
        faulty.after(cpu_flood._Flooder, "_run_round", spoil)
    assert "went round" in messages(faulty.run(f"--mines 0 {BURN_IN} --stop-on-error"))


def test_an_error_is_in_the_report_before_the_next_step(faulty, tmp_path):
    verdicts = []

    def look(*_):
        verdicts.append(json.loads((tmp_path / "out.json").read_text())["verdict"])

    faulty.replace(faulty.board_class, "flood", lambda *_: None)
    faulty.after(board_rounds, "check_planes", look)
    faulty.run(BURN_IN)
    assert verdicts[0] == "faulty"


def test_stop_on_error_stops_at_the_first(faulty):
    faulty.after(faulty.board_class, "scatter", lambda board, *_: faulty.flip(board.mine, 5, 1))
    report = faulty.run("--duration 1h --stop-on-error")
    assert places(report) == {("mine", 40, "0x0000000000000001")}
    assert report["error_count"] == 1


def test_data_that_fades_is_found_once(faulty):
    def spoil(retained, *_):
        faulty.flip(retained._halves[True], 2, 1)

    faulty.after(memory_test.RetainedData, "__init__", spoil)
    report = faulty.run("--duration 0.3s")
    assert places(report) == {("retained complement", 16, "0x0000000000000001")}
    assert report["error_count"] == 1


@MODES
@pytest.mark.parametrize(
    ("name", "result"), [("scatter", 0), ("place_remaining", 0), ("flood", None), ("reveal", None)]
)
def test_a_kernel_that_does_nothing(faulty, name, result, mode):
    faulty.replace(faulty.board_class, name, lambda *_: result)
    report = faulty.run(mode)
    assert "flood" not in [row["id"] for row in report["results"]]
    assert all(line["cells_per_second"] is None for line in report.get("burn_in", []))


@pytest.mark.parametrize(
    ("name", "result"),
    [("write_pattern", None), ("check_pattern", Findings(0, 0, [])), ("reference_scatter", 0)],
)
def test_a_check_that_does_nothing(faulty, name, result):
    faulty.replace(faulty.backend.verify, name, lambda *_, **__: result)
    faulty.run(BURN_IN)


def test_small_games_with_one_wrong_reward_get_no_time(faulty):
    games_class = CudaGames if faulty.backend.is_cuda else CpuGames
    step = games_class.step_and_observe
    steps = count()

    def spoilt(games, *arguments, **options):
        result = step(games, *arguments, **options)
        if next(steps) == 30:
            result.rewards[:1] += 1
        return result

    faulty.replace(games_class, "step_and_observe", spoilt)
    report = faulty.run("")
    assert "batch" not in [row["id"] for row in report["results"]]
    assert "small games went otherwise" in messages(report)


def test_blocks_a_copy_or_a_solver_that_do_nothing_get_no_time(faulty):
    faulty.replace(faulty.backend.draw, "blocks", lambda *_: None)
    faulty.replace(type(faulty.backend), "copyto", lambda *_: None)
    faulty.replace(board_module, "solve", lambda _: None)
    faulty.replace(small_solver, "solve", lambda *_, **__: None)
    report = faulty.run("")
    assert [row["id"] for row in report["results"]] == ["laying", "flood", "flood-winding"]
    for cause in ("a copy differs", "blocks are astray", "stopped early", "unfinished"):
        assert cause in messages(report)


@MODES
def test_a_wrong_layout_that_repeats(faulty, mode):
    def mirror(words):
        words[:SIDE] = words[:SIDE].byteswap()  # as many mines, elsewhere

    def spoil(board, *_):
        faulty.change(board.mine, mirror)

    faulty.after(faulty.board_class, "scatter", spoil)
    assert "not that of its seed" in messages(faulty.run(mode))


@MODES
def test_a_flood_that_opens_a_second_region(faulty, mode):
    """Both regions keep the rules at every cell."""
    flood = faulty.board_class.flood

    def flood_from_elsewhere(board, policy=None):
        mines = faulty.backend.to_host(board.unpack(range(50), range(50)))
        is_zero = ~with_neighbours(mines, "hex")
        zeros = np.argwhere(is_zero[:-2, :-1] & is_zero[1:-1, :-1])  # each with a zero below it
        if policy is None and len(zeros):
            board.reveal(*(faulty.backend.asarray(at, np.int64) for at in zeros[:1].T))
        flood(board, policy)

    faulty.replace(faulty.board_class, "flood", flood_from_elsewhere)
    assert "the two floods differ" in messages(faulty.run(f"--mines 25% {mode}"))


@MODES
def test_a_board_is_held_to_its_published_checksums(faulty, monkeypatch, mode):
    board = "hex", SIDE, SIDE, 845, 1, "opening"
    monkeypatch.setitem(board_module.PUBLISHED_CHECKSUMS, board, {"open": "0123456789abcdef"})
    assert "and not 0123456789abcdef" in messages(faulty.run(mode))
