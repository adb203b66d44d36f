"""Refusing what cannot fit, before any of it is allocated."""

from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

# Asking costs more than a small move does, and a small allocation that fails raises anyway.
_LEAST_BYTES_CHECKED = 1 << 24

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def require(size: int, purpose: str, free_bytes: Callable[[], int], place: str) -> None:
    """Raise MemoryError, naming the purpose and the place, unless this many bytes are free."""
    if size < _LEAST_BYTES_CHECKED:
        return
    free = free_bytes()
    if size > free:
        raise MemoryError(
            f"{purpose} needs {format_bytes(size)}, but only {format_bytes(free)} is free {place}"
        )


def require_on_host(size: int, purpose: str) -> None:
    """Raise MemoryError unless this many bytes are free on the host."""
    require(size, purpose, free_on_host, "on the host")


def free_on_host() -> int:
    """The bytes that this process can still take without swapping or being killed."""
    return max(0, min([psutil.virtual_memory().available, *_container_room(), *_address_room()]))


def format_bytes(size: int) -> str:
    """A size in words, such as "1.25 GB"."""
    for power, unit in enumerate(("bytes", "kB", "MB", "GB", "TB", "PB", "EB")):
        if size < 999.5 * 1000**power:
            return f"{size / 1000**power:.3g} {unit}"
    return "over 1000 EB"


def _address_room() -> Iterator[int]:
    """What `ulimit -v` leaves."""
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        limit = process.rlimit(psutil.RLIMIT_AS)[0]
        if limit != psutil.RLIM_INFINITY:
            yield limit - process.memory_info().vms


def _container_room() -> Iterator[int]:
    """What each Linux control group above this process leaves, in either version of them."""
    try:
        memberships = [line.split(":", 2) for line in _MEMBERSHIP.read_text().splitlines()]
    except OSError:
        return
    for _, controllers, group in memberships:
        if not controllers:
            root, names = _CGROUPS, ("memory.max", "memory.current", "inactive_file")
        elif "memory" in controllers.split(","):
            root = _CGROUPS / "memory"
            names = ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file")
        else:
            continue
        inner = Path(group.lstrip("/"))
        for folder in (inner, *inner.parents):
            yield from _group_room(root / folder, *names)


def _group_room(folder: Path, limit: str, usage: str, reclaimable: str) -> Iterator[int]:
    """What one control group leaves, if it has a limit. Cached files can be evicted, so count."""
    try:
        room = int((folder / limit).read_text()) - int((folder / usage).read_text())
        statistics = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
    except (OSError, ValueError):  # no such group in this container, or its limit is "max"
        return
    yield room + int(statistics.get(reclaimable, 0))
