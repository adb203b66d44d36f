"""Naming a card, and reading its sensors through the real pynvml and a stand-in library."""

import ctypes
import re
import sys

import cupy
import pynvml
import pytest

from gpucomb.bench.sensors import Sensors, describe
from gpucomb.compute.cuda import discovery
from gpucomb.compute.cuda.discovery import card_identity
from tests.hardware import run, stand_in_only
from tests.simt import build, machine, nvml
from tests.simt.cupy_api import CARD_UUIDS

FIRST = {"uuid": CARD_UUIDS[0], "pci_address": "0000:af:00.0"}
SECOND = {"uuid": CARD_UUIDS[1], "pci_address": "0000:3b:00.0"}
HEALTHY = {
    "temperature_c": 61,
    "memory_temperature_c": 59,
    "power_w": 250.5,
    "power_limit_w": 300,
    "sm_clock_mhz": 1755,
    "memory_clock_mhz": 2619,
    "utilisation_percent": 98,
    "throttle_reasons": [],
}
NO_READINGS = dict.fromkeys(HEALTHY)
NO_COUNTS = {"corrected": None, "uncorrected": None}


@pytest.fixture
def library(monkeypatch, tmp_path):
    return nvml.install(monkeypatch, tmp_path, {1: {"temperature_c": 88}})


def ecc_of(sensors):
    counters = sensors.counters()
    return {kind: counters[kind] for kind in NO_COUNTS}


def why_there_are_no_readings(identity):
    with Sensors(identity) as sensors:
        assert sensors.read() == NO_READINGS
        assert ecc_of(sensors) == NO_COUNTS
        return sensors.why_missing


@stand_in_only
def test_each_card_has_its_identity_and_no_context_is_opened(monkeypatch):
    monkeypatch.setattr(machine.thread, "has_context", set())
    assert [card_identity(0), card_identity(1)] == [FIRST, SECOND]
    assert card_identity(2) == {"uuid": None, "pci_address": None}
    assert not machine.thread.has_context


def give_uuid(monkeypatch, raw):
    card = {"uuid": raw, "pciDomainID": 0x10, "pciBusID": 0xC, "pciDeviceID": 1}
    monkeypatch.setattr(cupy.cuda.runtime, "getDeviceProperties", lambda number: card)


def test_a_uuid_that_runs_on_is_cut_to_size(monkeypatch):
    give_uuid(monkeypatch, bytes(range(1, 20)))
    assert card_identity(0) == {
        "uuid": "GPU-01020304-0506-0708-090a-0b0c0d0e0f10",
        "pci_address": "0010:0c:01.0",
    }


def test_a_uuid_that_holds_a_zero_byte_comes_from_the_driver(monkeypatch, tmp_path):
    source = """
        int cuDeviceGet(int* device, int number) { *device = 0x70 + number; return number > 1; }
        int cuDeviceGetUuid_v2(char* uuid, int device) {
          for (int i = 0; i < 16; i++) uuid[i] = i == 2 ? 0 : device;
          return 0;
        }"""
    build.run("g++", "-xc", "-shared", "-fPIC", "-", "-o", tmp_path / "cuda.so", text=source)
    monkeypatch.setattr(discovery, "_driver", lambda: ctypes.CDLL(str(tmp_path / "cuda.so")))
    give_uuid(monkeypatch, b"\x71\x71")
    assert card_identity(1)["uuid"] == "GPU-71710071-7171-7171-7171-717171717171"
    assert card_identity(2)["uuid"] is None


@pytest.mark.parametrize("old_driver", [False, True])
def test_old_and_new_drivers_give_every_reading(monkeypatch, tmp_path, old_driver):
    changes = {"throttle_bits": 0x4 | 0x20 | 0x40, "corrected": [3, 2**33], "uncorrected": [0, 1]}
    library = nvml.install(monkeypatch, tmp_path, {0: changes}, old_driver)
    with Sensors(FIRST) as sensors:
        assert sensors.why_missing is None
        assert sensors.read() == HEALTHY | {"throttle_reasons": ["power cap", "thermal"]}
        assert ecc_of(sensors) == {"corrected": 3, "uncorrected": 0}
        assert ecc_of(sensors) == {"corrected": 2**33, "uncorrected": 1}
        assert library.starts == 1
    assert library.starts == 0
    assert sensors.read() == NO_READINGS


def test_an_old_package_gives_every_reading(monkeypatch, tmp_path):
    nvml.install(monkeypatch, tmp_path, old_driver=True)
    monkeypatch.delattr(pynvml, "nvmlDeviceGetTemperatureV")
    with Sensors(FIRST) as sensors:
        assert sensors.read() == HEALTHY


@pytest.mark.parametrize(
    "changes", [{}, {"uuid": None}, {"pci_address": None}, {"uuid": "GPU-of-a-MIG-instance"}]
)
def test_a_card_is_found_by_either_name_though_nvml_has_another_order(library, changes):
    with Sensors(FIRST | changes) as first, Sensors(SECOND | changes) as second:
        assert (first.read()["temperature_c"], second.read()["temperature_c"]) == (61, 88)
        assert pynvml.nvmlDeviceGetTemperatureV(pynvml.nvmlDeviceGetHandleByIndex(0), 0) == 88


def test_a_reading_that_is_lacking_or_lost_leaves_the_others(library):
    library.set(0, power_w=None, throttle_bits=None, corrected=None, temperature_c=[0, nvml.LOST])
    lacking = HEALTHY | {"power_w": None, "throttle_reasons": None}
    with Sensors(FIRST) as sensors:
        assert sensors.read() == lacking | {"temperature_c": 0}
        assert sensors.read() == lacking | {"temperature_c": None}
        assert ecc_of(sensors) == {"corrected": None, "uncorrected": 0}
    library.set(0, **dict.fromkeys(nvml.DEFAULTS, nvml.LOST))
    assert why_there_are_no_readings(FIRST) is None


@pytest.mark.parametrize(
    ("bits", "word"),
    [
        (pynvml.nvmlClocksEventReasonGpuIdle, "idle"),
        (pynvml.nvmlClocksEventReasonHwSlowdown, "hardware slowdown"),
        (pynvml.nvmlClocksEventReasonHwThermalSlowdown, "thermal"),
        (pynvml.nvmlClocksEventReasonHwPowerBrakeSlowdown, "power brake"),
        (1 << 40, "other"),
    ],
)
def test_throttle_reasons_are_words(library, bits, word):
    library.set(0, throttle_bits=bits)
    with Sensors(FIRST) as sensors:
        assert sensors.read()["throttle_reasons"] == [word]


def test_it_says_why_there_are_no_readings(library, monkeypatch):
    def no_library(name):
        raise OSError(name)

    assert why_there_are_no_readings(None) is None
    stranger = {"uuid": "GPU-1", "pci_address": "0000:01:00.0"}
    assert re.search("not found.*0000:01:00.0", why_there_are_no_readings(stranger))
    assert "neither" in why_there_are_no_readings({"uuid": None, "pci_address": None})
    assert library.starts == 0
    library.refuse_to_start(pynvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH)
    assert "version mismatch" in why_there_are_no_readings(FIRST)
    monkeypatch.setattr(pynvml, "nvmlLib", None)
    monkeypatch.setattr(pynvml, "CDLL", no_library)
    assert "NVML library" in why_there_are_no_readings(FIRST)
    monkeypatch.setitem(sys.modules, "pynvml", None)
    assert "pip install nvidia-ml-py" in why_there_are_no_readings(FIRST)


def test_another_process_loads_the_library_by_its_name(library):
    code = "from gpucomb.bench.sensors import Sensors\n"
    code += f"with Sensors({SECOND}) as sensors: print(sensors.read()['temperature_c'])"
    assert run(sys.executable, "-c", code).stdout == "88\n"


def test_readings_become_short_cells():
    assert describe(HEALTHY) == {
        "temperature": "61/59 C",
        "power": "250/300 W",
        "clocks": "1755/2619 MHz",
        "throttle": "none",
    }
    partial = describe(HEALTHY | {"power_w": None, "throttle_reasons": ["power cap", "thermal"]})
    assert (partial["power"], partial["throttle"]) == ("-/300 W", "power cap, thermal")
    assert describe(NO_READINGS) == describe({}) == dict.fromkeys(describe(HEALTHY), "-")
