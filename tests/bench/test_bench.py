"""`gpucomb bench`, from its options to its report."""

import json
import sys

import pytest

from gpucomb import Game
from gpucomb.bench import timing
from gpucomb.cli import main
from gpucomb.compute.cpu.backend import CpuBackend, CpuBoard, CpuDrawKernels
from gpucomb.compute.tiling import board_bytes
from gpucomb.errors import GraphicsError
from gpucomb.grid import Shape

SMALL = "--rows 130 --columns 130"


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """A function that runs a brief `gpucomb bench`, and returns its status and its JSON report."""
    monkeypatch.setattr(timing, "_ENOUGH_SECONDS", 0)
    monkeypatch.setattr("gpucomb.bench.frames.SIZE", (320, 180))

    def bench(options, *, draws=False):
        def no_opengl(_):
            raise GraphicsError("there is no OpenGL")

        if not draws:
            monkeypatch.setattr("gpucomb.cli.bench.offscreen_canvas", no_opengl)
        status = main(["bench", "--json", str(tmp_path / "out.json"), *options.split()])
        return status, json.loads((tmp_path / "out.json").read_text())

    return bench


def test_both_backends_report_the_same_checksums(bench, unchecked):
    _, cuda = bench(f"{SMALL} --backend cuda", draws=True)
    status, cpu = bench(f"{SMALL} --backend cpu")
    assert status == 0
    assert cpu["schema"] == 1
    assert cpu["passed"] is True
    assert cuda["passed"] is True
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
    assert status == 1
    assert report["passed"] is False
    assert cause in capsys.readouterr().err
    assert not [result for result in report["results"] if name in result["work"].lower()]


def test_a_burn_in_shows_throughput_over_time(bench):
    status, report = bench(f"{SMALL} --backend cpu --duration 0.3s")
    assert status == 0
    assert report["burn_in"][-1]["seconds"] >= 0.3


def test_a_burn_in_fails_on_one_moved_bit(bench, monkeypatch):
    release = CpuBoard.release
    releases = 0

    def faulty(board):
        nonlocal releases
        release(board)
        releases += 1
        if releases == 8:
            word = board.mine.nonzero()[0][0]
            board.mine[word] = board.mine[word].byteswap()  # as many mines, elsewhere

    monkeypatch.setattr(CpuBoard, "release", faulty)
    status, report = bench(f"{SMALL} --backend cpu --duration 1h")
    assert status == 1
    assert "the layout had checksum" in report["mismatch"]


def test_fill_sizes_the_board_to_the_free_memory(bench, monkeypatch):
    monkeypatch.setattr(CpuBackend, "free_bytes", lambda _: 300 << 20)
    monkeypatch.setattr("gpucomb.compute.cpu.backend.WORKING_BYTES", 1 << 20)
    _, report = bench("--backend cpu --fill 1% --duration 0.01s")
    board = report["board"]
    assert 0.9 < board_bytes(Shape("hex", board["rows"], board["columns"])) / (2 << 20) <= 1


@pytest.mark.parametrize(
    "options", ["--fill 90% --rows 5", "--fill 101%", "--fill 0.9", "--duration 10", "--json no/x"]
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
