"""Opening a backend by its name, and naming its device."""

import platform
import re
import warnings
from contextlib import suppress
from pathlib import Path

from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.compute.cuda.discovery import card_present, current_card, describe_cards, open_card
from gpucomb.compute.protocols import Backend
from gpucomb.errors import BackendError

# The cards that "auto" has warned are unusable, or None if CUDA itself did not start. It does not
# try them again, since each try may import CuPy or compile the kernels.
_warned: set[int | None] = set()


def check_backend_name(name: object) -> str:
    """Return the name if it is well formed, and otherwise raise TypeError or ValueError."""
    accepted = 'backend must be "auto", "cpu", "cuda" or "cuda:N"'
    if not isinstance(name, str):
        raise TypeError(f"{accepted}, not {name!r}")
    if not re.fullmatch(r"auto|cpu|cuda(:[0-9]{1,9})?", name):
        raise ValueError(f"{accepted}, not {name!r}")
    return name


def open_backend(
    name: str, preferred_card: int | None = None, make_current: bool = False
) -> Backend:
    """Return the backend of this name. "auto" takes a card if one works, and otherwise the CPU.

    A name with no card's number means `preferred_card` or, if that is None, CuPy's current card.
    `make_current` is for the command line: see `open_card`.
    """
    kind, _, number = check_backend_name(name).partition(":")
    if kind == "cuda":
        backend = open_card(int(number) if number else preferred_card, make_current)
        _warned.difference_update({None, backend.device})  # it works now, so "auto" may take it
        return backend
    if kind == "auto" and card_present() and None not in _warned:
        card = preferred_card
        try:
            if card is None:
                card = current_card()
            if card not in _warned:
                return open_card(card, make_current)
        except BackendError as error:
            _warned.add(card)
            message = f"running on the CPU, although an NVIDIA card is present: {error}"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
    return CpuBackend()


def device_name(backend: Backend) -> str:
    """Return the model of a backend's card or processor."""
    if backend.is_cuda:
        return describe_cards()[backend.device or 0]
    with suppress(OSError):
        named = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
        if named:
            return named[1]
    return platform.processor() or platform.machine()
