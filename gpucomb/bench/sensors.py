"""A card's temperature, power, clocks and errors, from NVIDIA's management library, NVML."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

# The bits of NVML's "clocks event reasons". Software and hardware each have one for heat.
_THROTTLE_REASONS = {
    "idle": 0x1,
    "clock setting": 0x2,
    "power cap": 0x4,
    "hardware slowdown": 0x8,
    "sync boost": 0x10,
    "thermal": 0x20 | 0x40,
    "power brake": 0x80,
    "display clock": 0x100,
    "board limit": 0x200,
    "reliability": 0x400,
}

# The values of NVML's enumerations. They are here so that a call needs no package to be spelled.
_GPU_DIE = 0
_SM_CLOCK = 1
_MEMORY_CLOCK = 2
_CORRECTED = 0
_UNCORRECTED = 1
_SINCE_DRIVER_LOADED = 0
_MEMORY_TEMPERATURE_FIELD = 82
_XID_EVENTS = 0x8
_GPU_IS_LOST = 15
_MOST_EVENTS_A_READING = 100

PCI_DEVICES = Path("/sys/bus/pci/devices")

_MISSING = "-"


class Sensors:
    """The sensors of one card, which can be read inside a `with` block.

    A reading that the card, the driver or the installation lacks is None, and never an error.

    Args:
        identity: The card's "uuid" and "pci_address", from `card_identity`. None for the CPU.

    Attributes:
        why_missing: Once the block is entered, why the card has no readings at all. None if it
            was found, and for the CPU.
        is_lost: Whether NVML has said that the card has fallen off the bus.
    """

    def __init__(self, identity: Mapping[str, Any] | None) -> None:
        self.why_missing: str | None = None
        self.is_lost = False
        self._identity = identity
        self._nvml: Any = None  # the module, for as long as NVML is started
        self._card: Any = None
        self._events: Any = None

    def __enter__(self) -> Self:
        if self._identity is not None:
            self.why_missing = self._start() or self._find_card(self._identity)
        if self._card is not None:
            with suppress(self._nvml.NVMLError):
                self._events = self._nvml.nvmlEventSetCreate()
                self._nvml.nvmlDeviceRegisterEvents(self._card, _XID_EVENTS, self._events)
        return self

    def __exit__(self, *exception: object) -> None:
        if self._nvml is not None:
            with suppress(self._nvml.NVMLError):
                if self._events is not None:
                    self._nvml.nvmlEventSetFree(self._events)
                self._nvml.nvmlShutdown()
        self._nvml = self._card = self._events = None

    def read(self) -> dict[str, Any]:
        """Return the present readings. `throttle_reasons` is empty if nothing holds the clocks."""
        # Drivers replaced these two functions. An old one has only the second of each pair.
        temperature = self._ask("nvmlDeviceGetTemperatureV", _GPU_DIE)
        if temperature is None:
            temperature = self._ask("nvmlDeviceGetTemperature", _GPU_DIE)
        reasons = self._ask("nvmlDeviceGetCurrentClocksEventReasons")
        if reasons is None:
            reasons = self._ask("nvmlDeviceGetCurrentClocksThrottleReasons")
        utilisation = self._ask("nvmlDeviceGetUtilizationRates")
        (memory,) = self._ask("nvmlDeviceGetFieldValues", [_MEMORY_TEMPERATURE_FIELD]) or [None]
        has_memory = memory is not None and memory.nvmlReturn == 0
        return {
            "temperature_c": temperature,
            # A card with no such sensor may answer 0.
            "memory_temperature_c": (memory.value.uiVal or None) if has_memory else None,
            "power_w": _watts(self._ask("nvmlDeviceGetPowerUsage")),
            "power_limit_w": _watts(self._ask("nvmlDeviceGetEnforcedPowerLimit")),
            "sm_clock_mhz": self._ask("nvmlDeviceGetClockInfo", _SM_CLOCK),
            "memory_clock_mhz": self._ask("nvmlDeviceGetClockInfo", _MEMORY_CLOCK),
            "utilisation_percent": None if utilisation is None else utilisation.gpu,
            "throttle_reasons": None if reasons is None else _reason_words(reasons),
        }

    def counters(self) -> dict[str, int | None]:
        """Return the errors since the driver was loaded, and the repairs that are outstanding."""
        ecc = "nvmlDeviceGetTotalEccErrors"
        *_, remap_pending, remap_failed = self._ask("nvmlDeviceGetRemappedRows") or (None, None)
        return {
            "corrected": self._ask(ecc, _CORRECTED, _SINCE_DRIVER_LOADED),
            "uncorrected": self._ask(ecc, _UNCORRECTED, _SINCE_DRIVER_LOADED),
            "replays": self._ask("nvmlDeviceGetPcieReplayCounter"),
            "remap_pending": remap_pending,
            "remap_failed": remap_failed,
            "pages_pending": self._ask("nvmlDeviceGetRetiredPagesPendingStatus"),
        }

    def link_widths(self) -> tuple[int, int] | None:
        """Return the PCIe link's lanes now, and the most that both the card and its slot allow."""
        lanes = self._ask("nvmlDeviceGetCurrPcieLinkWidth")
        of_card = self._ask("nvmlDeviceGetMaxPcieLinkWidth")
        if not (lanes and of_card and self._identity):
            return None
        # NVML's maximum may be the card's alone. The slot is the port above it in Linux's tree.
        card = PCI_DEVICES / str(self._identity["pci_address"]).lower()[-12:]
        try:
            return lanes, min(of_card, int((card / "../max_link_width").read_text()))
        except (OSError, ValueError):
            return None

    def new_xids(self) -> set[int]:
        """Return the Xid errors that the driver has reported since the last call."""
        xids = set()
        if self._events is not None:
            with suppress(self._nvml.NVMLError):  # a timeout means that there are no more
                for _ in range(_MOST_EVENTS_A_READING):
                    xids.add(self._nvml.nvmlEventSetWait_v2(self._events, 0).eventData)
        return xids

    def _start(self) -> str | None:
        """Start NVML, or return why it cannot be."""
        try:
            import pynvml
        except ImportError:
            return "nvidia-ml-py is not installed; run `pip install nvidia-ml-py`"
        try:
            pynvml.nvmlInit()
        except pynvml.NVMLError_LibraryNotFound:
            return "the NVML library, which comes with NVIDIA's driver, was not found"
        except pynvml.NVMLError as error:
            return f"NVML did not start ({error}); check nvidia-smi"
        self._nvml = pynvml
        return None

    def _find_card(self, identity: Mapping[str, Any]) -> str | None:
        """Find the card, or return why not. Its number is no guide: NVML has its own order."""
        # A MIG instance has a UUID of its own, so it is the address that finds the whole card.
        searches = (
            (identity.get("uuid"), self._nvml.nvmlDeviceGetHandleByUUID),
            (identity.get("pci_address"), self._nvml.nvmlDeviceGetHandleByPciBusId),
        )
        why_not = "CUDA gave neither its UUID nor its PCI address"
        for name, search in searches:
            if name:
                try:
                    self._card = search(name)
                except self._nvml.NVMLError as error:
                    why_not = f"{name}: {error}"
                else:
                    return None
        return f"the card was not found in NVML ({why_not})"

    def _ask(self, function_name: str, *arguments: object) -> Any:
        """Call one of NVML's functions on the card. Return None if it is lacking, or fails."""
        function = getattr(self._nvml, function_name, None)  # an old package lacks the newest
        if function is None or self._card is None:
            return None
        try:
            return function(self._card, *arguments)
        except self._nvml.NVMLError as error:
            self.is_lost |= error.value == _GPU_IS_LOST
            return None


def describe(reading: Mapping[str, Any]) -> dict[str, str]:
    """Put a reading in short table cells: "temperature", "power", "clocks" and "throttle"."""
    reasons = reading.get("throttle_reasons")
    return {
        "temperature": _cell(
            "C", reading.get("temperature_c"), *filter(None, [reading.get("memory_temperature_c")])
        ),
        "power": _cell("W", reading.get("power_w"), reading.get("power_limit_w")),
        "clocks": _cell("MHz", reading.get("sm_clock_mhz"), reading.get("memory_clock_mhz")),
        "throttle": _MISSING if reasons is None else ", ".join(reasons) or "none",
    }


def _cell(unit: str, *values: float | None) -> str:
    if all(value is None for value in values):
        return _MISSING
    numbers = [_MISSING if value is None else f"{value:.0f}" for value in values]
    return f"{'/'.join(numbers)} {unit}"


def _watts(milliwatts: int | None) -> float | None:
    return None if milliwatts is None else milliwatts / 1000


def _reason_words(bits: int) -> list[str]:
    words = [word for word, mask in _THROTTLE_REASONS.items() if bits & mask]
    if bits & ~sum(_THROTTLE_REASONS.values()):  # from a driver that is newer than this table
        words.append("other")
    return words
