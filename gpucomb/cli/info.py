"""What this machine has, and what gpucomb will use of it."""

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


def versions() -> dict[str, str]:
    found = {"gpucomb": __version__, "Python": platform.python_version()}
    for package in _PACKAGES.split():
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def device_name(backend: Backend) -> str:
    if backend.device is not None:
        return discovery.describe_cards()[backend.device]
    with suppress(OSError):
        if named := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return named[1]
    return platform.processor() or platform.machine()


def findings() -> Iterator[tuple[str, str]]:
    yield "Versions", ", ".join(f"{name} {version}" for name, version in versions().items())
    yield "System", platform.platform()
    major, minor = divmod(discovery.driver_version() // 10, 100)
    yield "NVIDIA driver", f"for CUDA {major}.{minor}" if major else "none"
    with suppress(BackendError):  # the backend's line gives the reason
        for number, card in enumerate(discovery.describe_cards()):
            yield f"Card {number}", card

    backend, why_not = _backend(None)
    try:
        with hidden_canvas() as canvas:
            backend, why_not = _backend(card_behind_opengl())
            quality = quality_for(canvas.renderer).name
            yield "Window", f"{_opengl(canvas)}, at {quality} quality"
            yield "  interop", _interop(backend)
    except GraphicsError as error:
        yield "Window", f"none, because {error}; games are played in the terminal"
    try:
        with offscreen_canvas(backend.device) as canvas:
            yield "Pictures", _opengl(canvas)
            yield "  interop", _interop(backend)
    except GraphicsError as error:
        yield "Pictures", f"none, because {error}"

    yield "Backend", backend.full_name + why_not
    yield "Memory", f"{format_bytes(backend.free_bytes())} free there; a board takes 4 bits a cell"


def _backend(card: int | None) -> tuple[Backend, str]:
    """As "auto" chooses, and why that is not CUDA."""
    try:
        return discovery.open_card(card), ""
    except BackendError as error:
        return CpuBackend(), f" (NumPy), because {error}"


def _opengl(canvas: "Canvas") -> str:
    return f"OpenGL {canvas.version} on {canvas.renderer}"


def _interop(backend: Backend) -> str:
    from gpucomb.interop import SharedBuffer

    if not backend.is_cuda:
        return "not used: NumPy's results are uploaded"
    with warnings.catch_warnings(record=True) as said, backend.device_context():
        warnings.simplefilter("always")
        with SharedBuffer(1, np.float32) as buffer:
            if buffer.zero_copy:
                return "zero-copy: kernels write the vertex buffer"
    return str(said[-1].message) if said else "copying through the host, for the same reason"
