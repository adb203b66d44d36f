"""A stand-in for NVML, under the real pynvml, with readings for the stand-in's two cards.

    nvml.install(monkeypatch, tmp_path, {1: {"temperature_c": 91, "uncorrected": [0, 2]}})

Cards go by CUDA's numbers, and readings by the names in DEFAULTS. A value of None is a reading that
the card lacks, and a list gives its values in turn, and then the last for ever.
"""

import ctypes
import os
from pathlib import Path

import pynvml

from tests.simt import build
from tests.simt.cupy_api import CARD_PCI_BUSES, CARD_UUIDS

LOST = f"!{pynvml.NVML_ERROR_GPU_IS_LOST}"  # as a value: the card has fallen off the bus
DEFAULTS = {
    "temperature_c": 61,
    "power_w": 250.5,
    "power_limit_w": 300,
    "sm_clock_mhz": 1755,
    "memory_clock_mhz": 2619,
    "utilisation_percent": 98,
    "throttle_bits": 0,
    "corrected": 0,
    "uncorrected": 0,
    "memory_temperature_c": 59,
    "remap_pending": 0,
    "remap_failed": 0,
    "pages_pending": None,
    "replays": 1,
    "link_width": 16,
    "max_link_width": 16,
    "xid": 0,  # for no event
}

_SOURCE = Path(__file__).with_suffix(".cpp")


class Nvml:
    """The state of an installed stand-in."""

    def __init__(self, folder, library):
        self._folder = folder
        self._library = library

    def set(self, card, **readings):
        """Change some readings of a card."""
        for name, values in readings.items():
            assert name in DEFAULTS, f"NVML has no reading {name}"
            listed = values if isinstance(values, list) else [values]
            words = [_word(name, value) for value in listed]
            (self._folder / str(card) / name).write_text(" ".join(words))

    def refuse_to_start(self, status):
        (self._folder / "start").write_text(f"!{status}")

    @property
    def starts(self):
        """How many times this process has started NVML and not shut it down."""
        return self._library.simt_starts()


def install(monkeypatch, tmp_path, readings=None, old_driver=False):
    """Become the NVML of this test, and of the processes that it starts. Return an `Nvml`."""
    path = _library(old_driver)
    folder = tmp_path / "nvml"
    folder.mkdir()
    (folder / "start").write_text("0")
    (folder / "libnvidia-ml.so.1").symlink_to(path)
    monkeypatch.setenv("SIMT_NVML_STATE", str(folder))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(folder), prepend=os.pathsep)
    # This process read LD_LIBRARY_PATH when it started, so its pynvml is handed the library.
    library = ctypes.CDLL(str(path))
    monkeypatch.setattr(pynvml, "nvmlLib", library)
    monkeypatch.setattr(pynvml, "_nvmlGetFunctionPointer_cache", {})

    state = Nvml(folder, library)
    for card, (uuid, bus) in enumerate(zip(CARD_UUIDS, CARD_PCI_BUSES, strict=True)):
        (folder / str(card)).mkdir()
        (folder / str(card) / "uuid").write_text(uuid)
        (folder / str(card) / "pci_address").write_text(f"0000:{bus:02X}:00.0")
        state.set(card, **DEFAULTS | (readings or {}).get(card, {}))
    return state


def _word(name, value):
    """Spell a value as nvml.cpp reads it."""
    if value is None:
        return f"!{pynvml.NVML_ERROR_NOT_SUPPORTED}"
    if value == LOST:
        return value
    return str(round(1000 * value) if name.endswith("_w") else value)


def _library(old_driver):
    command = ["g++", "-std=c++17", "-fPIC", "-shared", *(["-DOLD_DRIVER"] if old_driver else [])]
    inputs = _SOURCE.read_text(), command
    return build._cached("nvml", inputs, lambda out: build.run(*command, _SOURCE, "-o", out))
