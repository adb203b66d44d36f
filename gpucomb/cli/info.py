"""`gpucomb info`: what this machine has, and what gpucomb will use of it."""

import platform
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gpucomb import __version__
from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.compute.cuda import discovery
from gpucomb.compute.protocols import Backend
from gpucomb.errors import BackendError, GraphicsError
from gpucomb.gui.display import card_behind_opengl, hidden_canvas, offscreen_canvas
from gpucomb.memory import format_bytes
from gpucomb.render.quality import quality_for

if TYPE_CHECKING:
    from gpucomb.render.gl.canvas import Canvas

_PACKAGES = "numpy vispy PyOpenGL PySide6-Essentials cupy-cuda12x cupy-cuda13x cupy cuda-bindings"


def run_info() -> None:
    """Print each finding as it is made, since the next one might hang in a broken driver."""
    for topic, finding in _findings():
        print(f"{topic:<14}{finding}", flush=True)


def versions() -> dict[str, str]:
    """The versions of gpucomb, Python, and those of the packages that matter and are installed."""
    found = {"gpucomb": __version__, "Python": platform.python_version()}
    for package in _PACKAGES.split():
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def device_name(backend: Backend) -> str:
    """The model of a backend's card or processor."""
    if backend.is_cuda:
        return discovery.describe_cards()[backend.device or 0]
    with suppress(OSError):
        named = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
        if named:
            return named[1]
    return platform.processor() or platform.machine()


def _findings() -> Iterator[tuple[str, str]]:
    yield "Versions", ", ".join(f"{name} {version}" for name, version in versions().items())
    yield "System", platform.platform()
    major, minor = divmod(discovery.driver_version() // 10, 100)
    yield "NVIDIA driver", f"for CUDA {major}.{minor}" if major else "none"
    with suppress(BackendError):  # the backend's line gives the reason
        for number, card in enumerate(discovery.describe_cards()):
            yield f"Card {number}", card

    backend, why_not = _auto_backend(None)
    try:
        with hidden_canvas() as canvas:
            backend, why_not = _auto_backend(card_behind_opengl())
            quality = quality_for(canvas.renderer).name
            yield "Window", f"{_describe_opengl(canvas)}, at {quality} quality"
            yield "  interop", _describe_interop(backend)
    except GraphicsError as error:
        yield "Window", f"none, because {error}; games are played in the terminal"
    try:
        with offscreen_canvas(backend.device) as canvas:
            yield "Pictures", _describe_opengl(canvas)
            yield "  interop", _describe_interop(backend)
    except GraphicsError as error:
        yield "Pictures", f"none, because {error}"

    yield "Backend", backend.full_name + why_not
    yield "Memory", f"{format_bytes(backend.free_bytes())} free there; a board takes 4 bits a cell"


def _auto_backend(card: int | None) -> tuple[Backend, str]:
    """The backend that "auto" would choose and, if that is not CUDA, words that say why."""
    try:
        return discovery.open_card(card), ""
    except BackendError as error:
        return CpuBackend(), f" (NumPy), because {error}"


def _describe_opengl(canvas: "Canvas") -> str:
    return f"OpenGL {canvas.version} on {canvas.renderer}"


def _describe_interop(backend: Backend) -> str:
    from gpucomb.interop import SharedBuffer

    if not backend.is_cuda:
        return "not used: NumPy's results are uploaded"
    with warnings.catch_warnings(record=True) as caught, backend.device_context():
        warnings.simplefilter("always")
        with SharedBuffer(1, np.float32) as buffer:
            if buffer.zero_copy:
                return "zero-copy: kernels write the vertex buffer"
    return str(caught[-1].message) if caught else "copying through the host, for the same reason"
