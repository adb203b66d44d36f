"""`gpucomb bench`, from its options to its report."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from gpucomb import Game
from gpucomb.bench import timing
from gpucomb.bench.board import PUBLISHED_CHECKSUMS
from gpucomb.cli import main
from gpucomb.compute.cpu.backend import CpuBackend, CpuBoard
from gpucomb.compute.tiling import board_bytes
from gpucomb.compute.types import Plane
from gpucomb.grid import Shape
from gpucomb.mines import transaction
from gpucomb.mines.game import state_of
from gpucomb.options.board import BoardOptions
from tests.hardware import ROOT, stand_in_only
from tests.simt import machine
from tests.simt.machine import Traffic
from tests.spies import count_calls

SMALL = "--rows 130 --columns 130"


def test_both_backends_report_the_same_checksums(bench, unchecked):
    _, cuda = bench(f"{SMALL} --backend cuda", draws=True)
    status, cpu = bench(f"{SMALL} --backend cpu")
    assert status == 0
    assert cpu["schema"] == 1
    assert cpu["passed"] is True
    assert cpu["verdict"] == "passed"
    release = json.loads((Path(__file__).parent / "first_release_report.json").read_text())
    assert cuda.keys() >= release.keys()
    for part in ("device", "board"):
        assert cuda[part].keys() >= release[part].keys()
    assert cuda["results"][0].keys() >= release["results"][0].keys()
    assert cuda["passed"] is True
    assert cpu["board"] == cuda["board"]
    assert len(cpu["board"]["checksum"]) == 2
    works = [result["work"].split(",")[0] for result in cuda["results"]]
    assert works[1:9] == [
        "Laying mines",
        "Flood at 5%",
        "Flood at 11.3%",
        "Solver at 15%",
        "Small games",
        "Solver",
        "Frame kernels",
        "Drawing",
    ]
    assert all(result["share_of_copy"] > 0 for result in cpu["results"][:-1])
    assert cpu["results"][-1]["games_per_second"] > 0
    assert cpu["skipped"] == ["frames, because there is no OpenGL"]


def test_the_default_board_has_its_published_checksums():
    game = Game(16_384, 16_384, "5%", seed=1, backend="cpu")
    game.reveal(8192, 8192)
    key = game.grid, game.rows, game.columns, game.mines, game.seed, game.start
    found = [state_of(game).checksum(plane).fingerprint for plane in (Plane.MINE, Plane.FLAG)]
    assert [f"{each:016x}" for each in found] == list(PUBLISHED_CHECKSUMS[key].values())


def test_a_burn_in_varies_its_rounds_and_keeps_the_checksum_of_its_seed(bench, monkeypatch):
    _, timed = bench(f"{SMALL} --backend cpu")
    placed = count_calls(monkeypatch, transaction, "place_mines")
    status, report = bench(f"{SMALL} --backend cpu --duration 0.3s")
    assert status == 0
    assert report["burn_in"][-1]["seconds"] >= 0.3
    assert report["board"] == timed["board"]
    assert [params.seed for _, _, params, _ in placed] == list(range(1, len(placed) + 1))
    assert len({params.mines for _, _, params, _ in placed}) >= 2
    assert report["share_on_card"] is None
    assert len(report["readings"]) == len(report["burn_in"]) + 2


@pytest.mark.parametrize("duration", ["", "--duration 0.1s"])
@pytest.mark.parametrize(
    "board",
    [
        "--rows 1 --columns 1",
        "--rows 1 --columns 200 --grid square",
        "--rows 131 --columns 2 --mines 0",
        "--rows 65 --columns 129 --mines 97% --start any",
        "--rows 64 --columns 64 --mines 30% --start safe --lives unlimited --grid square",
        "--level beginner --seed 18446744073709551615",
    ],
)
def test_a_healthy_run_raises_no_alarm(bench, backend, board, duration):
    status, report = bench(f"{board} {duration} --backend {backend}")
    assert report["errors"] == []
    assert report["verdict"] == "passed"
    assert status == 0


@stand_in_only
def test_no_check_copies_the_board_to_the_host(bench, monkeypatch):
    monkeypatch.setattr(machine, "traffic", Traffic())
    monkeypatch.setattr("gpucomb.bench.burn_in._ROUND_TRIPS", 0)  # which test the link itself
    monkeypatch.setattr("gpucomb.bench.products._LARGEST_SIDE", {"cuda": 32})
    status, _ = bench("--rows 512 --columns 512 --backend cuda --duration 0.01s")
    assert status == 0
    assert machine.traffic.largest < 1024


def test_the_report_is_incomplete_from_the_start_and_frames_come_last(bench, tmp_path, monkeypatch):
    bench(f"{SMALL} --backend cpu")
    seen = []

    def look(*_):
        seen.append(json.loads((tmp_path / "out.json").read_text()))
        raise RuntimeError("OpenGL fell over")

    monkeypatch.setattr("gpucomb.bench.one_device.offscreen_canvas", look)
    status, report = bench(f"{SMALL} --backend cpu", draws=True)
    assert status == 1
    assert report["problem"] == "OpenGL fell over"
    monkeypatch.setattr(BoardOptions, "open_backend", look)
    bench(f"{SMALL} --backend cpu")
    assert [each["verdict"] for each in (*seen, report)] == ["incomplete"] * 3
    ids = ["blocks", "laying", "flood", "flood-winding", "solver", "batch", "batch-solver"]
    assert [row["id"] for row in seen[0]["results"]] == ids
    assert seen[1]["results"] == []


@pytest.mark.parametrize("how", ["SIGKILL", "SIGTERM", "SIGINT", "closed pipe"])
def test_a_run_that_is_cut_short_never_passes(tmp_path, how):
    path = tmp_path / "out.json"
    path.write_text('{"passed": true}')
    command = [sys.executable, "-m", "gpucomb", "bench", "--backend", "cpu", *SMALL.split()]
    command += ["--duration", "20s", "--json", path if how != "SIGTERM" else "-"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as process:
        text = process.stderr if how == "SIGTERM" else process.stdout
        assert any("rounds" in line for line in text)
        if how == "closed pipe":
            process.stdout.close()
        else:
            process.send_signal(getattr(signal, how))
        written = process.stdout.read() if how == "SIGTERM" else None
        status = process.wait(60)
    assert status == {"SIGKILL": -9, "SIGTERM": 143, "SIGINT": 130, "closed pipe": 1}[how]
    report = json.loads(written or path.read_text())
    assert report["verdict"] == "incomplete"
    assert report["passed"] is False


def test_a_faulty_run_gives_3_though_nobody_reads_its_output():
    code = (
        "import sys; from gpucomb.cli import main;"
        "from gpucomb.compute.cpu.backend import CpuBoard;"
        "CpuBoard.flood = lambda *_: None; sys.exit(main())"
    )
    command = [sys.executable, "-c", code, "bench", "--backend", "cpu", *SMALL.split()]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*command, "--duration", "20s"], cwd=ROOT, **pipes) as process:
        assert any("wrong result" in line for line in process.stdout)
        process.stdout.close()
        assert process.wait(60) == 3


def test_a_report_is_compared_before_it_is_replaced_and_is_plotted(bench, tmp_path, capsys):
    bench(f"{SMALL} --backend cpu")
    capsys.readouterr()
    options = f"--compare {tmp_path / 'out.json'} --plot {tmp_path / 'out.png'}"
    status, _ = bench(f"--rows 70 --columns 70 --backend cpu {options}")
    assert status == 0
    assert "rows 130, now 70" in capsys.readouterr().out
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


def test_fill_sizes_the_board_to_the_free_memory(bench, monkeypatch):
    monkeypatch.setattr(CpuBackend, "free_bytes", lambda _: 300 << 20)
    monkeypatch.setattr("gpucomb.compute.cpu.backend.WORKING_BYTES", 1 << 20)
    _, report = bench("--backend cpu --fill 1%")
    board = report["board"]
    assert 0.9 < board_bytes(Shape("hex", board["rows"], board["columns"])) / (2 << 20) <= 1


@pytest.mark.parametrize(
    "options",
    [
        *("--fill 90% --rows 5", "--fill 101%", "--fill 0.9", "--duration 10"),
        *("--json no/x", "--plot no/x.png", "--plot x.jpg", "--compare no/x"),
        *("--backend cuda:0,0", "--backend cuda:0,99", "--backend cpu,cuda"),
    ],
)
def test_bad_options_are_refused_before_any_work(options, capsys):
    with pytest.raises(SystemExit) as stop:
        sys.exit(main(["bench", "--backend", "cpu", *options.split()]))
    out, err = capsys.readouterr()
    assert stop.value.code > 0
    assert out == ""
    assert err.count("\n") == 1


def test_the_rows_of_frames_keep_their_names(canvas, monkeypatch):
    from gpucomb.bench.frames import time_frames

    monkeypatch.setattr(timing, "_ENOUGH_SECONDS", 0)
    monkeypatch.setattr("gpucomb.bench.frames.SIZE", (320, 180))
    monkeypatch.setattr("gpucomb.bench.frames._COLUMNS_IN_VIEW", (10, 50, None))
    rows = [row.work for row in time_frames(canvas, Game(130, 130, backend="cpu"))]
    assert rows[1::2] == ["Drawing, blocks", "Drawing, tiles", "Drawing, overview"]


def test_frames_are_read_afresh_after_the_game_has_ended(canvas, monkeypatch):
    from gpucomb.bench.frames import time_frames

    game = Game(1, 1, backend="cpu")
    game.reveal(0, 0)
    symbols = CpuBoard.symbols
    reads = []

    def counted_symbols(*arguments):
        reads.append(arguments)
        return symbols(*arguments)

    monkeypatch.setattr(timing, "_ENOUGH_SECONDS", 0)
    monkeypatch.setattr(CpuBoard, "symbols", counted_symbols)
    monkeypatch.setattr("gpucomb.bench.frames.SIZE", (160, 90))
    kernels, _ = time_frames(canvas, game)
    assert len(reads) > len(kernels.seconds)
