"""Finding a card and checking that it works, or else saying why not and what would help."""

import ctypes
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from uuid import UUID

from gpucomb.compute.protocols import Backend
from gpucomb.compute.types import Ending
from gpucomb.errors import BackendError
from gpucomb.grid import Shape

_PCI_DEVICES = Path("/sys/bus/pci/devices")
_NVIDIA = "0x10de"  # its PCI vendor ID
_DISPLAY_CLASS = "0x03"  # the PCI class of display controllers

_UUID_BYTES = 16

# CUDA's error codes.
_INSUFFICIENT_DRIVER = 35
_NO_DEVICE = 100


@cache
def _driver() -> ctypes.CDLL | None:
    """Load NVIDIA's driver library, if there is one. This is much quicker than importing CuPy."""
    try:
        return ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return None


def driver_version() -> int:
    """Return the driver's CUDA version, as 1000 * major + 10 * minor, or 0 with no driver."""
    version = ctypes.c_int(0)
    driver = _driver()
    if driver is not None:
        driver.cuDriverGetVersion(ctypes.byref(version))
    return version.value


def card_present() -> bool:
    """Tell whether there seems to be an NVIDIA card. The search is cached, and imports nothing."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):  # hidden on purpose
        return False
    return _look_for_card()


@cache
def _look_for_card() -> bool:
    driver = _driver()
    if driver is not None and driver.cuInit(0) != _NO_DEVICE:
        return True
    # A card with no working driver still counts, so that its owner is told what is wrong.
    with suppress(OSError):
        return any(
            (slot / "vendor").read_text().startswith(_NVIDIA)
            and (slot / "class").read_text().startswith(_DISPLAY_CLASS)
            for slot in _PCI_DEVICES.iterdir()
        )
    return False


def current_card() -> int:
    """Return the number of CuPy's current card. Raise BackendError if CUDA does not start."""
    try:
        return int(_import_cupy().cuda.runtime.getDevice())
    except RuntimeError:
        count_cards()  # this meets the same error, and explains it
        raise


def open_card(number: int | None, make_current: bool = False) -> Backend:
    """Return the backend for a card, or for CuPy's current card if `number` is None.

    Raises BackendError if the card cannot run the kernels.

    Each call to a backend goes back to the caller's card, which opens a context on that card. A
    program that uses no other card avoids this with `make_current`.
    """
    count = count_cards()
    if number is None:
        number = current_card()
    if number >= count:
        raise BackendError(f"there is no card {number}; choose from cuda:0 to cuda:{count - 1}")
    if make_current:
        with suppress(RuntimeError):  # the next line meets the same error, and explains it
            _import_cupy().cuda.runtime.setDevice(number)
    return _working_backend(number)


def describe_cards() -> list[str]:
    """List each card's name, architecture and memory, in CUDA's order."""
    count = count_cards()
    cards = map(_import_cupy().cuda.runtime.getDeviceProperties, range(count))
    return [
        f"{card['name'].decode()}, sm_{card['major']}{card['minor']}, "
        f"{card['totalGlobalMem'] / 1e9:.1f} GB"
        for card in cards
    ]


def card_identity(number: int) -> dict[str, str | None]:
    """Return a card's "uuid" and "pci_address", each None if unknown. This opens no context.

    Unlike a card's number, both are the same in every process, and in nvidia-smi.
    """
    try:
        card = _import_cupy().cuda.runtime.getDeviceProperties(number)
    except RuntimeError:  # no CuPy, no driver, or no such card
        return {"uuid": None, "pci_address": None}

    # CuPy reads the UUID as a C string. So it stops at a zero byte, which one UUID in 17 holds,
    # and otherwise may run on into the next field.
    raw_uuid = card["uuid"][:_UUID_BYTES]
    if len(raw_uuid) < _UUID_BYTES:
        raw_uuid = _uuid_from_driver(number)
    domain, bus, device = card["pciDomainID"], card["pciBusID"], card["pciDeviceID"]
    return {
        "uuid": f"GPU-{UUID(bytes=raw_uuid)}" if any(raw_uuid) else None,
        "pci_address": f"{domain:04x}:{bus:02x}:{device:02x}.0"
        if domain or bus or device
        else None,
    }


def _uuid_from_driver(number: int) -> bytes:
    """Return the whole of a card's UUID, or no bytes if the driver does not give it."""
    driver = _driver()
    if driver is None or not hasattr(driver, "cuDeviceGetUuid_v2"):
        return b""
    device = ctypes.c_int()
    raw_uuid = ctypes.create_string_buffer(_UUID_BYTES)
    failed = driver.cuDeviceGet(ctypes.byref(device), number)
    return b"" if failed or driver.cuDeviceGetUuid_v2(raw_uuid, device) else raw_uuid.raw


def count_cards() -> int:
    """Count the cards, or raise a BackendError that says how to get CUDA started."""
    if driver_version() == 0:
        raise BackendError(
            "no NVIDIA driver was found; install one (525 or newer), or use the cpu backend"
        )
    runtime = _import_cupy().cuda.runtime
    try:
        return int(runtime.getDeviceCount())
    except runtime.CUDARuntimeError as error:
        remedy = {
            _INSUFFICIENT_DRIVER: "update the driver (580 for the cuda13 extra, 525 for cuda12)",
            _NO_DEVICE: "check nvidia-smi and CUDA_VISIBLE_DEVICES",
        }.get(error.status, "check nvidia-smi, and reboot if the driver was just updated")
        raise BackendError(f"CUDA did not start ({error}); {remedy}") from error


def _import_cupy() -> Any:
    try:
        import cupy
    except ImportError as error:
        missing = isinstance(error, ModuleNotFoundError) and error.name == "cupy"
        cause = "is not installed" if missing else f"does not load ({_error_summary(error)})"
        raise BackendError(f"CuPy {cause}; {_install_advice()}") from error
    return cupy


@cache
def _working_backend(number: int) -> Backend:
    """Create a card's backend, once, and run a kernel to see that it works."""
    from gpucomb.compute.cuda.backend import CudaBackend

    try:
        backend = CudaBackend(number)
        board = backend.new_board(Shape("hex", 1, 1))
        backend.to_host(board.symbols(range(1), range(1), Ending.UNDECIDED))
    except Exception as error:  # a missing NVRTC, an old card and a busy one all differ in type
        raise BackendError(
            f"card {number} cannot run the kernels ({_error_summary(error)}); "
            f"see that it is free, and {_install_advice()} (cards older than Turing need cuda12)"
        ) from error
    return backend


def _install_advice() -> str:
    extra = "cuda13" if driver_version() >= 13_000 else "cuda12"
    return f'install the {extra} extra: `make setup`, or `pip install ".[{extra}]"` in the checkout'


def _error_summary(error: BaseException) -> str:
    """Pick the most telling line of a message that may run to pages."""
    lines = [line.strip() for line in str(error).splitlines() if any(map(str.isalpha, line))]
    for line in lines:
        if "error" in line.lower():
            return line
    return lines[0] if lines else repr(error)
