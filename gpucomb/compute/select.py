"""Opening a backend by its name."""

import re
import warnings

from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.compute.cuda.discovery import card_present, open_card
from gpucomb.compute.protocols import Backend
from gpucomb.errors import BackendError

# The reasons that "auto" has given for falling back to the CPU. Each is given only once.
_warned: set[str] = set()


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
    """Open the backend of this name. "auto" takes a card if one works, and otherwise the CPU.

    If the name has no card's number, it means `preferred_card`, or else CuPy's current card.
    `make_current` is for the command line: see `open_card`.
    """
    kind, _, number = check_backend_name(name).partition(":")
    if kind == "cuda":
        return open_card(int(number) if number else preferred_card, make_current)
    if kind == "auto" and card_present():
        try:
            return open_card(preferred_card, make_current)
        except BackendError as error:
            if str(error) not in _warned:
                _warned.add(str(error))
                message = f"running on the CPU, although an NVIDIA card is present: {error}"
                warnings.warn(message, RuntimeWarning, stacklevel=3)
    return CpuBackend()
