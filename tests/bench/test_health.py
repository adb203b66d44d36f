"""A burn-in's products and copies, and the verdict on a card's health. Each fault is planted."""

import json
import sys
from itertools import count

import cupy
import numpy as np
import pytest

from gpucomb.bench import health, sensors
from gpucomb.bench.comparison import comparison_lines
from gpucomb.bench.products import LOADS, Products
from gpucomb.compute.cuda.backend import CudaBackend
from gpucomb.compute.cuda.discovery import card_identity
from gpucomb.compute.select import open_backend
from gpucomb.errors import Mismatch
from tests.hardware import run, stand_in_only
from tests.simt import nvml
from tests.simt.machine import CUDARuntimeError

pytestmark = stand_in_only
BRIEF = "--rows 70 --columns 70 --duration 0.05s --backend cuda:0"


def spoil_products(monkeypatch, backend, spoil):
    matmul = type(backend).matmul

    def spoilt(self, left, right, out):
        matmul(self, left, right, out)
        product = backend.to_host(out).copy()
        spoil(product)
        backend.copyto(out, product)

    monkeypatch.setattr(type(backend), "matmul", spoilt)


@pytest.mark.parametrize("load", LOADS, ids=lambda load: load.name)
def test_any_one_flipped_bit_of_a_product_is_caught(backend, load, monkeypatch, unchecked):
    backend = open_backend(backend)
    products = Products(backend, 10**6, 32)
    products.begin(load, key=1)
    products.multiply()
    bits = count()

    def flip(product):
        words = product.view(f"u{product.itemsize}")
        words[np.unravel_index(abs(product).argmax(), product.shape)] ^= 1 << next(bits)

    spoil_products(monkeypatch, backend, flip)
    for _ in range(8 * np.dtype(load.dtype).itemsize):
        with pytest.raises(Mismatch, match=load.name):
            products.multiply()


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_the_same_wrong_product_every_time_is_caught(bench, monkeypatch, dtype):
    def add_one(product):
        product[3, 5] += product.dtype == dtype

    spoil_products(monkeypatch, open_backend("cuda:0"), add_one)
    status, report = bench(BRIEF)
    assert status == 3
    assert f"a product of {dtype.__name__} whole is wrong" in report["mismatch"]


@pytest.mark.parametrize("way", ["host", "card"])
def test_a_corrupt_copy_is_caught(bench, monkeypatch, way):
    get, copyto = cupy.ndarray.get, CudaBackend.copyto

    def bad_get(array, out=None):
        values = get(array, out)
        if out is not None and way == "host":
            out[7] ^= 4
        return values

    monkeypatch.setattr(cupy.ndarray, "get", bad_get)
    monkeypatch.setattr(
        CudaBackend, "copyto", lambda self, to, words: copyto(self, to, words ^ (way == "card"))
    )
    status, report = bench(BRIEF)
    assert status == 3
    assert f"a copy to the {way} is corrupt" in report["mismatch"]


@pytest.mark.parametrize(
    ("readings", "verdict", "words"),
    [
        ({}, "passed", ""),
        (dict.fromkeys(nvml.DEFAULTS), "passed", ""),
        ({"throttle_bits": 0x4}, "passed", ""),
        ({"throttle_bits": 0x20}, "degraded", "(thermal) in 100%"),
        ({"throttle_bits": 0x44}, "degraded", "heat sink"),
        ({"throttle_bits": 0x8}, "degraded", "hardware slowdown"),
        ({"throttle_bits": 0x80}, "degraded", "power supplies"),
        ({"uncorrected": 2}, "degraded", "2 uncorrected ECC errors before the run"),
        ({"remap_pending": 1}, "degraded", "waits to be remapped"),
        ({"remap_failed": [0, 1]}, "degraded", "could not be remapped"),
        ({"pages_pending": 1}, "degraded", "retired"),
        ({"corrected": [500, 510], "replays": [90, 98]}, "passed", ""),
        ({"corrected": [500, 511]}, "degraded", "11 corrected ECC errors in a minute"),
        ({"replays": [1, 10]}, "degraded", "9 PCIe replays"),
        ({"uncorrected": [0, 0, 2, 2, 2, None]}, "faulty", "2 uncorrected"),
        ({"pages_pending": [0, 0, 1, None]}, "degraded", "retired"),
        ({"uncorrected": [0, 0, nvml.LOST]}, "faulty", "lost the card"),
        ({"xid": [0, 13, 31, 0]}, "passed", ""),
        ({"xid": [0, 0, 79, 0], "throttle_bits": 0x20}, "faulty", "Xid 79"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_the_verdict_on_a_card_s_readings(
    bench, monkeypatch, tmp_path, capsys, readings, verdict, words
):
    nvml.install(monkeypatch, tmp_path, {0: readings})
    status, report = bench(BRIEF)
    assert (report["verdict"], report["passed"]) == (verdict, verdict == "passed")
    assert status == {"passed": 0, "faulty": 3, "degraded": 4}[verdict]
    assert bool(report["health"]) == bool(words)
    if words:
        assert words in report["health"][0]["cause"]
        assert words in capsys.readouterr().err


@pytest.mark.parametrize(("slowed", "findings"), [(2, 0), (3, 1)])
def test_a_slowdown_counts_in_over_a_tenth_of_the_samples(monkeypatch, tmp_path, slowed, findings):
    nvml.install(monkeypatch, tmp_path, {0: {"throttle_bits": [0x20] * slowed + [0]}})
    with health.Sensors({"uuid": nvml.CARD_UUIDS[0]}) as sensors:
        monitor = health.Monitor(sensors)
        for _ in range(20):
            monitor.sample()
    assert len(monitor.findings()) == findings


@pytest.mark.parametrize(
    ("error", "readings", "status", "words"),
    [
        (CUDARuntimeError(214), {}, 3, "error 214"),
        (CUDARuntimeError(700), {}, 1, "700"),
        (CUDARuntimeError(700), {"remap_failed": 1}, 4, "700"),
        (ImportError("libcublas.so.13"), {}, 1, "need cuBLAS (libcublas.so.13); install"),
    ],
)
def test_an_error_that_ends_the_run(bench, monkeypatch, tmp_path, error, readings, status, words):
    def fail(*_, **__):
        raise error

    nvml.install(monkeypatch, tmp_path, {0: readings})
    monkeypatch.setattr(cupy, "matmul", fail)
    found, report = bench(BRIEF)
    assert found == status
    assert words in (report["mismatch"] or report["problem"])


def test_the_hottest_product_is_favoured_and_products_get_half(bench, monkeypatch, tmp_path):
    library = nvml.install(monkeypatch, tmp_path)
    begin = Products.begin

    def begin_and_draw(products, load, key):
        library.set(0, power_w=297 if load.name == "float32 fractions" else 200)
        begin(products, load, key)

    monkeypatch.setattr(Products, "begin", begin_and_draw)
    monkeypatch.setattr(health, "_SECONDS_FOR_POWER_TO_SETTLE", 0)
    _, report = bench(BRIEF.replace("0.05s", "1s"))
    board, *products = report["loads"]
    longest = max(products, key=lambda load: load["seconds"])
    assert longest["name"] == "float32 fractions"
    assert longest["share_of_power_limit"] == pytest.approx(0.99)
    assert sum(load["seconds"] for load in products) > board["seconds"]
    assert min(report["copies"].values()) > 0
    text = "\n".join(comparison_lines(report, report))
    assert all(words in text for words in ("TFLOP/s", "99% of the limit", "59 C"))


HANGING = """
import sys, time
from gpucomb.bench import products, watchdog
from gpucomb.cli import main

def hang(_):
    watchdog.SECONDS_BEFORE_HUNG = 1
    time.sleep(999)

products.Products.multiply = hang
sys.exit(main(sys.argv[1:]))
"""


def test_one_card_that_hangs_gets_a_report(tmp_path):
    (tmp_path / "hang.py").write_text(HANGING)
    python = sys.executable, "-m", "tests.simt", "--unchecked", tmp_path / "hang.py"
    done = run(*python, "bench", *BRIEF.split(), "--json", "-")
    assert done.returncode == 1
    report = json.loads(done.stdout)
    assert (report["verdict"], report["problem"][:7]) == ("incomplete", "it hung")


@pytest.mark.parametrize(
    ("card", "slot", "status"), [(16, 16, 4), (16, 8, 0), (8, 16, 0), (16, None, 0)]
)
def test_eight_lanes_are_too_few_only_if_card_and_slot_allow_more(
    bench, monkeypatch, tmp_path, card, slot, status
):
    nvml.install(monkeypatch, tmp_path, {0: {"link_width": 8, "max_link_width": card}})
    (tmp_path / "port" / "card").mkdir(parents=True)
    (tmp_path / card_identity(0)["pci_address"].lower()[-12:]).symlink_to(
        tmp_path / "port" / "card"
    )
    if slot:
        (tmp_path / "port" / "max_link_width").write_text(f"{slot}\n")
    monkeypatch.setattr(sensors, "PCI_DEVICES", tmp_path)
    assert bench(BRIEF)[0] == status


def test_an_ecc_error_before_the_work_has_begun_is_a_fault(bench, monkeypatch):
    def fail(_):
        raise CUDARuntimeError(214)

    monkeypatch.setattr(CudaBackend, "free_bytes", fail)
    status, report = bench(BRIEF)
    assert (status, report["verdict"]) == (3, "faulty")


def test_an_xid_stops_a_run_that_is_to_stop_on_an_error(bench, monkeypatch, tmp_path, capsys):
    nvml.install(monkeypatch, tmp_path, {0: {"xid": [0, 0, 48, 0]}})
    status, report = bench(f"{BRIEF} --stop-on-error")
    assert status == 3
    assert len(report["burn_in"]) < len(LOADS)
    assert "FAULTY. No result was wrong" in capsys.readouterr().out


HANG_WITH_AN_XID = """
import os, pathlib, sys, time
from gpucomb.bench import products, watchdog
from gpucomb.cli import main

def hang(_):
    pathlib.Path(os.environ["SIMT_NVML_STATE"], "0", "xid").write_text("79 0")
    watchdog.SECONDS_BEFORE_HUNG = 6
    time.sleep(60)

products.Products.multiply = hang
sys.exit(main(sys.argv[1:]))
"""


def test_a_hang_with_an_xid_is_a_fault(monkeypatch, tmp_path):
    nvml.install(monkeypatch, tmp_path)
    (tmp_path / "hang.py").write_text(HANG_WITH_AN_XID)
    words = "bench", *BRIEF.split(), "--json", "-"
    done = run(sys.executable, "-m", "tests.simt", "--unchecked", tmp_path / "hang.py", *words)
    assert done.returncode == 3
    assert "Xid 79" in json.loads(done.stdout)["mismatch"]
