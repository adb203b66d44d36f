"""Prints the extra that suits this machine's NVIDIA driver: cuda13, cuda12, or nothing.

It runs before anything is installed, so it uses only the standard library.
"""

import ctypes
import sys

# From CUdevice_attribute in cuda.h.
_CAPABILITY_MAJOR = 75
_CAPABILITY_MINOR = 76


def choose(driver: int, capabilities: list[tuple[int, int]]) -> str:
    """Name the extra for a driver's CUDA version and its cards, or return "" if none suits."""
    # CUDA 13 dropped the cards before Turing, which a new driver still serves through 12.
    if driver >= 13000 and all(capability >= (7, 5) for capability in capabilities):
        return "cuda13"
    return "cuda12" if driver >= 12000 else ""


def ask_driver() -> tuple[int, list[tuple[int, int]]]:
    """Return the CUDA version that the driver serves, or 0, and each card's compute capability."""
    try:
        cuda = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return 0, []

    def ask(function: str, *arguments: int) -> int:
        answer = ctypes.c_int(0)
        getattr(cuda, function)(ctypes.byref(answer), *arguments)
        return answer.value

    cards = ask("cuDeviceGetCount") if cuda.cuInit(0) == 0 else 0
    capabilities = []
    for card in range(cards):
        major = ask("cuDeviceGetAttribute", _CAPABILITY_MAJOR, card)
        minor = ask("cuDeviceGetAttribute", _CAPABILITY_MINOR, card)
        capabilities.append((major, minor))
    return ask("cuDriverGetVersion"), capabilities


if __name__ == "__main__":
    print(choose(*ask_driver()))
