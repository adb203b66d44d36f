import json
import sys

import numpy as np
import pytest

from benchmarks import gpu_check, serial
from gpucomb import Game
from gpucomb.bench import timing
from gpucomb.cli import main
from gpucomb.compute.cpu.backend import CpuBackend, CpuBoard, CpuDrawKernels
from gpucomb.compute.tiling import board_bytes
from gpucomb.errors import GraphicsError
from gpucomb.grid import Shape
from tests.hardware import run, stand_in_only

SMALL = "--rows 130 --columns 130"


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.setattr(timing, "_ENOUGH_SECONDS", 0)
    monkeypatch.setattr("gpucomb.bench.frames.SIZE", (320, 180))

    def bench(options, draws=False):
        def no_opengl(_):
            raise GraphicsError("there is no OpenGL")

        if not draws:
            monkeypatch.setattr("gpucomb.cli.bench.offscreen_canvas", no_opengl)
        status = main(["bench", "--json", str(tmp_path / "out.json"), *options.split()])
        return status, json.loads((tmp_path / "out.json").read_text())

    return bench


def test_both_backends_report_the_same_checksums(bench, unchecked):
    (_, cuda), (status, cpu) = (
        bench(f"{SMALL} --backend cuda", True),
        bench(f"{SMALL} --backend cpu"),
    )
    assert (status, cpu["schema"], cpu["passed"], cuda["passed"]) == (0, 1, True, True)
    assert cpu["board"] == cuda["board"]
    assert len(cpu["board"]["checksum"]) == 2
    works = [result["work"].split(",")[0] for result in cuda["results"]]
    assert works[1:7] == [
        "Laying mines",
        "Flood at 5%",
        "Flood at 11.3%",
        "Solver at 15%",
        "Frame kernels",
        "Drawing",
    ]
    assert all(result["share_of_copy"] > 0 for result in cpu["results"])
    assert cpu["skipped"] == ["frames, because there is no OpenGL"]


@pytest.mark.parametrize(
    ("owner", "name", "cause"),
    [(CpuBoard, "flood", "breaks the rules"), (CpuDrawKernels, "blocks", "astray")],
)
def test_work_that_is_not_done_gets_no_time(bench, monkeypatch, capsys, owner, name, cause):
    monkeypatch.setattr(owner, name, lambda *_: None)
    status, report = bench(f"{SMALL} --backend cpu")
    assert (status, report["passed"], cause in capsys.readouterr().err) == (1, False, True)
    assert not [result for result in report["results"] if name in result["work"].lower()]


def test_a_burn_in_shows_throughput_over_time(bench):
    status, report = bench(f"{SMALL} --backend cpu --duration 0.3s")
    assert status == 0
    assert report["burn_in"][-1]["seconds"] >= 0.3


def test_a_burn_in_fails_on_one_moved_bit(bench, monkeypatch):
    release, rounds = CpuBoard.release, []

    def faulty(board):
        release(board)
        rounds.append(None)
        if len(rounds) == 8:
            word = board.mine.nonzero()[0][0]
            board.mine[word] = board.mine[word].byteswap()  # as many mines, elsewhere

    monkeypatch.setattr(CpuBoard, "release", faulty)
    status, report = bench(f"{SMALL} --backend cpu --duration 1h")
    assert (status, "the layout had checksum" in report["mismatch"]) == (1, True)


def test_fill_sizes_the_board_to_the_free_memory(bench, monkeypatch):
    monkeypatch.setattr(CpuBackend, "free_bytes", lambda _: 300 << 20)
    monkeypatch.setattr("gpucomb.cli.bench.WORKING_BYTES", 1 << 20)
    board = bench("--backend cpu --fill 1% --duration 0.01s")[1]["board"]
    assert 0.9 < board_bytes(Shape("hex", board["rows"], board["columns"])) / (2 << 20) <= 1


@pytest.mark.parametrize(
    "options", ["--fill 90% --rows 5", "--fill 101%", "--fill 0.9", "--duration 10", "--json no/x"]
)
def test_bad_options_are_refused_before_any_work(options, capsys):
    with pytest.raises(SystemExit) as stop:
        sys.exit(main(["bench", "--backend", "cpu", *options.split()]))
    out, err = capsys.readouterr()
    assert (stop.value.code > 0, out, err.count("\n")) == (True, "", 1)


def test_the_serial_peer_lays_the_right_mines():
    layout = serial.shuffled(30, 40, 500, 5, 5, 1)
    assert (layout.sum(), layout[4:7, 4:7].sum()) == (500, 0)
    assert np.array_equal(serial.counted(layout, serial.steps_for("hex")) >= serial.MINE, layout)


@stand_in_only
def test_the_hot_kernels_suit_the_hardware():
    from benchmarks import kernels
    from gpucomb.bench.bandwidth import time_blocks
    from gpucomb.compute.select import open_backend

    registers, opcodes = kernels.compiled()
    assert registers.pop("deduce") <= 128  # so that 16 warps fit a multiprocessor,
    assert registers.pop("remove_blocking_mines") <= 128
    assert max(registers.values()) <= 80  # and 24 of the others
    assert {op for op in opcodes["blocks"] if op.startswith("ST")} == {"STG.E.128"}
    assert not [op for code in opcodes.values() for op in code if op.startswith(("LDL", "STL"))]
    assert not [op for op in opcodes["blocks"] if op.startswith(("CALL", "DMUL", "DFMA"))]

    counts = kernels.metered(lambda: Game(512, 512, "5%", seed=1, backend="cuda").reveal(256, 256))
    counts |= kernels.metered(lambda: time_blocks(open_backend("cuda"), 3500, 10**9))
    for name, way in [
        ("scatter", "written"),
        ("commit", "read"),
        ("commit", "written"),
        ("blocks", "written"),
    ]:
        assert counts[name][f"{way}_used"] > 0.85 * counts[name][way], name
    assert counts["flood"]["launches"] <= 30
    assert counts["flood"]["read"] + counts["flood"]["written"] < 16 * 512**2


def test_gpu_check_fits_in_8_minutes_and_its_sanitized_script_runs(tmp_path, unchecked):
    assert sum(step.seconds for step in gpu_check.steps(tmp_path, emulated=False)) <= 460
    exec(gpu_check._MOVES, names := {})
    assert names["game"].status == "won"


def test_frames_are_read_afresh_after_the_game_has_ended(canvas, monkeypatch):
    from gpucomb.bench.frames import time_frames

    game, reads, symbols = Game(1, 1, backend="cpu"), [], CpuBoard.symbols
    game.reveal(0, 0)
    monkeypatch.setattr(timing, "_ENOUGH_SECONDS", 0)
    monkeypatch.setattr(CpuBoard, "symbols", lambda *a: reads.append(None) or symbols(*a))
    monkeypatch.setattr("gpucomb.bench.frames.SIZE", (160, 90))
    kernels, _ = time_frames(canvas, game)
    assert len(reads) > len(kernels.seconds)


def test_gpu_check_carries_on_past_a_failure_and_a_hang(tmp_path):
    python = [sys.executable, "-c"]
    steps = [
        gpu_check.Step("fails", 3, [*python, "raise SystemExit('why')"]),
        gpu_check.Step("hangs", 1, [*python, "import time; time.sleep(600)"]),
        gpu_check.Step("lacks", 0, [], ("no_such_module",)),
        gpu_check.Step("works", 60, [*python, "pass"]),
    ]
    assert not gpu_check.check(tmp_path, steps, emulated=False)
    summary = (tmp_path / "summary.md").read_text()
    for line in (
        "fails | FAILED",
        "hangs | FAILED: out",
        "needs no_such_module",
        "works | passed",
        "why",
    ):
        assert line in summary


def test_gpu_check_rehearses_on_the_stand_in_and_says_so(tmp_path):
    done = run(
        "make", "gpu-check", "ARGS=--rehearse", f"REPORT={tmp_path}", f"PYTHON={sys.executable}"
    )
    summary = (tmp_path / "summary.md").read_text()
    assert done.returncode == 0, summary
    assert ("EMULATED" in summary.splitlines()[0], summary.count("| passed")) == (True, 9)
    assert sorted(file.name for file in tmp_path.iterdir()) == sorted(gpu_check._FILES)
    for name in ("bench.json", "fill.json", "peers.json"):
        assert "emulated" in (tmp_path / name).read_text()
