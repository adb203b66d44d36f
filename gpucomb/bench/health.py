"""Watching a card's sensors through a run, and judging from them whether it is fit for service."""

import statistics
import time
from collections import defaultdict
from collections.abc import Iterator

from gpucomb.bench.report import DEGRADED, FAULTY, Document
from gpucomb.bench.sensors import Sensors

_SECONDS_BETWEEN_SAMPLES = 0.5
_SECONDS_FOR_POWER_TO_SETTLE = 1  # the driver gives the mean of the last second
_MAX_SHARE_SLOWED = 0.1
_REMEDY_FOR_SLOWDOWN = {
    "thermal": "Check its fans, its heat sink and the air that reaches it.",
    "hardware slowdown": "Check its cooling and its power cables.",
    "power brake": "Check the machine's power supplies.",
}
# The most in a minute (see docs/burn-in.md), and what to do about more.
_STORMS = {
    "corrected": (10, "corrected ECC errors", "If that recurs, have its memory checked."),
    "replays": (8, "PCIe replays", "Reseat the card, and check its riser or cable."),
}
_PENDING_REPAIRS = {
    "remap_pending": "A row of its memory waits to be remapped. Reset the card, and test it again.",
    "remap_failed": "A row of its memory could not be remapped. Have the card replaced.",
    "pages_pending": "Pages of its memory wait to be retired. Reboot, and test it again.",
}
# From NVIDIA's catalogue. The other Xids may be a program's fault, or are told by the counts above.
_HARDWARE_XIDS = {
    48: "a double-bit ECC error",
    62: "a halt of its micro-controller",
    64: "a failure to retire memory",
    74: "an NVLink error",
    79: "falling off the bus",
    94: "a contained memory error",
    95: "an uncontained memory error",
    119: "a timeout of its system processor",
    120: "an error of its system processor",
    140: "an unrecovered ECC error",
}
_HARDWARE_CUDA_ERRORS = {214: "an ECC error", 220: "an NVLink error", 226: "a contained error"}
_REMEDY_FOR_FAULT = "Take it out of service, and have it replaced if that recurs after a reset."


class Monitor:
    """Samples a card's sensors, and keeps all that its health is judged by."""

    def __init__(self, sensors: Sensors) -> None:
        self.before = self.latest = sensors.counters()
        self._sensors = sensors
        self._samples: dict[str, list[Document]] = defaultdict(list)  # by load
        self._counts = [(time.monotonic(), self.before)]  # of the last minute
        self._most_in_a_minute = dict.fromkeys(_STORMS, 0)
        self._link = 0, 0  # the most lanes seen during a copy, and the most that there could be
        self._faults: list[str] = []
        self._load = ""
        self._due = self._settled_at = 0.0

    def begin_load(self, name: str) -> None:
        """Count the samples from now on as those of this load, once its power has settled."""
        self._load = name
        self._settled_at = time.monotonic() + _SECONDS_FOR_POWER_TO_SETTLE

    def sample_if_due(self, *_: object) -> None:
        """Take a sample now and then. This serves as a watcher of progress."""
        if time.monotonic() >= self._due:
            self.sample()

    def sample(self) -> Document:
        """Read every sensor, and return the reading."""
        now = time.monotonic()
        self._due = now + _SECONDS_BETWEEN_SAMPLES
        reading = self._sensors.read()
        self._samples[self._load if now >= self._settled_at else ""].append(reading)
        # A count that can no longer be read keeps its last value, so that no finding is withdrawn.
        counters = self._sensors.counters()
        self.latest = self.latest | {
            name: count for name, count in counters.items() if count is not None
        }
        earlier = [entry for entry in self._counts if entry[0] > now - 60]
        self._counts = [*earlier, (now, self.latest)]
        for name, most in self._most_in_a_minute.items():
            self._most_in_a_minute[name] = max(
                most, growth(self._counts[0][1], self.latest, name) or 0
            )
        for xid in sorted(self._sensors.new_xids() & _HARDWARE_XIDS.keys()):
            self._faults.append(f"The driver reported Xid {xid}, which is {_HARDWARE_XIDS[xid]}.")
        return reading

    def sample_link(self) -> None:
        """Read the PCIe link's width. Call it between two copies, since an idle link may narrow."""
        self._link = max(self._link, self._sensors.link_widths() or (0, 0))

    def mean(self, key: str, load: str | None = None) -> float | None:
        """Return the mean of a reading, under one load or under all. None if the card lacks it."""
        loads = self._samples.values() if load is None else [self._samples[load]]
        values = [each[key] for samples in loads for each in samples if each[key] is not None]
        return statistics.fmean(values) if values else None

    def findings(self) -> list[Document]:
        """List all that is wrong with the card so far, as the report's `health` holds it."""
        faults = list(dict.fromkeys(self._faults))
        if count := growth(self.before, self.latest, "uncorrected"):
            faults.append(f"The card counted {count} uncorrected ECC errors.")
        if self._sensors.is_lost:
            faults.append("The driver has lost the card, which has fallen off the bus.")
        degradations = [{"verdict": DEGRADED, "cause": cause} for cause in self._degradations()]
        return [*map(_fault, faults), *degradations]

    def _degradations(self) -> Iterator[str]:
        samples = (each["throttle_reasons"] for load in self._samples.values() for each in load)
        slowdowns = [_REMEDY_FOR_SLOWDOWN.keys() & each for each in samples if each is not None]
        share = sum(map(bool, slowdowns)) / max(1, len(slowdowns))
        if share > _MAX_SHARE_SLOWED:
            seen = [
                name for name in _REMEDY_FOR_SLOWDOWN if any(name in each for each in slowdowns)
            ]
            remedies = " ".join(_REMEDY_FOR_SLOWDOWN[name] for name in seen)
            how = f"({', '.join(seen)}) in {share:.0%} of the samples"
            yield f"The card was slowed down {how}. {remedies}"
        if count := self.before["uncorrected"]:
            yield f"The card had {count} uncorrected ECC errors before the run. Reset it."
        yield from (
            cause
            for name, cause in _PENDING_REPAIRS.items()
            if self.before[name] or self.latest[name]
        )
        for name, (limit, what, remedy) in _STORMS.items():
            if (count := self._most_in_a_minute[name]) > limit:
                yield f"The card had {count:,} {what} in a minute; the limit is {limit}. {remedy}"
        lanes, most_lanes = self._link
        if lanes < most_lanes:
            yield f"The PCIe link ran at x{lanes}, and could run at x{most_lanes}. Reseat the card."


def faults_in(error: BaseException | None) -> list[Document]:
    """Return a finding if the hardware caused this error from CUDA, and otherwise none."""
    while error is not None:
        if (status := getattr(error, "status", None)) in _HARDWARE_CUDA_ERRORS:
            return [_fault(f"CUDA reported error {status}, {_HARDWARE_CUDA_ERRORS[status]}.")]
        error = error.__cause__ or error.__context__
    return []


def _fault(cause: str) -> Document:
    return {"verdict": FAULTY, "cause": f"{cause} {_REMEDY_FOR_FAULT}"}


def growth(before: Document, after: Document, name: str) -> int | None:
    """Return how much a count has grown, or None if the card lacks it."""
    return (
        None if None in (before.get(name), after.get(name)) else max(0, after[name] - before[name])
    )
