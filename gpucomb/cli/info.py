"""`gpucomb info`: what this machine has, and what gpucomb will use of it."""

import platform
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from gpucomb.cli.json_output import json_output
from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.compute.cuda import discovery
from gpucomb.compute.protocols import Backend
from gpucomb.errors import BackendError, GraphicsError
from gpucomb.gui.display import card_behind_opengl
from gpucomb.render.gl.offscreen import offscreen_canvas
from gpucomb.render.gl.qt import hidden_canvas
from gpucomb.render.quality import quality_for
from gpucomb.system.memory import format_bytes
from gpucomb.system.versions import versions

if TYPE_CHECKING:
    from gpucomb.render.gl.canvas import Canvas

SCHEMA = 1


def run_info(json_target: str | None) -> None:
    """Print each finding as it is made, since the next one might hang in a broken driver.

    Given a target, write them all as JSON at the end.
    """
    with json_output(json_target) as publish_json:
        report = {"schema": SCHEMA, **_report_software(), "cards": _report_cards()}
        report["window"], window_card = _report_window()
        backend, why_not_cuda = _auto_backend(window_card)
        report["pictures"] = _report_pictures(backend)
        report["backend"] = _report_backend(backend, why_not_cuda)
        publish_json(report)


def _print(topic: str, finding: str) -> None:
    print(f"{topic:<14}{finding}", flush=True)


# Each _report function prints its findings, and returns them as a part of the JSON.


def _report_software() -> dict[str, Any]:
    found = versions()
    _print("Versions", ", ".join(f"{name} {version}" for name, version in found.items()))
    system = platform.platform()
    _print("System", system)
    major, minor = divmod(discovery.driver_version() // 10, 100)
    cuda = f"{major}.{minor}" if major else None
    _print("NVIDIA driver", f"for CUDA {cuda}" if cuda else "none")
    return {"versions": found, "host": platform.node(), "system": system, "driver_cuda": cuda}


def _report_cards() -> list[dict[str, Any]]:
    try:
        descriptions = discovery.describe_cards()
    except BackendError:  # the backend's line gives the reason
        return []
    import cupy  # only now that it is known to load

    cards = []
    for number, description in enumerate(descriptions):
        _print(f"Card {number}", description)
        properties = cupy.cuda.runtime.getDeviceProperties(number)
        cards.append(
            {
                "number": number,
                **discovery.card_identity(number),
                "name": properties["name"].decode(),
                "compute_capability": [properties["major"], properties["minor"]],
                "total_bytes": properties["totalGlobalMem"],
            }
        )
    return cards


def _report_window() -> tuple[dict[str, Any], int | None]:
    """Also returns the card that draws a window, if that is known."""
    try:
        with hidden_canvas() as canvas:
            card = card_behind_opengl()
            backend, _ = _auto_backend(card)
            quality = quality_for(canvas.renderer).name
            _print("Window", f"{_describe_opengl(canvas)}, at {quality} quality")
            return _report_canvas(canvas, backend) | {"quality": quality}, card
    except GraphicsError as error:
        _print("Window", f"none, because {error}; games are played in the terminal")
        return _no_canvas(error) | {"quality": None}, None


def _report_pictures(backend: Backend) -> dict[str, Any]:
    try:
        with offscreen_canvas(backend.device) as canvas:
            _print("Pictures", _describe_opengl(canvas))
            return _report_canvas(canvas, backend)
    except GraphicsError as error:
        _print("Pictures", f"none, because {error}")
        return _no_canvas(error)


def _report_canvas(canvas: "Canvas", backend: Backend) -> dict[str, Any]:
    interop, sentence = _try_interop(backend)
    _print("  interop", sentence)
    return {
        "available": True,
        "why_not": None,
        "opengl": canvas.version,
        "renderer": canvas.renderer,
        "interop": interop,
    }


def _no_canvas(error: GraphicsError) -> dict[str, Any]:
    return {
        "available": False,
        "why_not": str(error),
        "opengl": None,
        "renderer": None,
        "interop": None,
    }


def _report_backend(backend: Backend, why_not_cuda: str | None) -> dict[str, Any]:
    explanation = f" (NumPy), because {why_not_cuda}" if why_not_cuda else ""
    _print("Backend", backend.full_name + explanation)
    free_bytes = backend.free_bytes()
    _print("Memory", f"{format_bytes(free_bytes)} free there; a board takes 4 bits a cell")
    return {
        "name": backend.name,
        "card": backend.device,
        "free_bytes": free_bytes,
        "why_not_cuda": why_not_cuda,
    }


def _auto_backend(card: int | None) -> tuple[Backend, str | None]:
    """The backend that "auto" would choose and, if that is not CUDA, the reason."""
    try:
        return discovery.open_card(card), None
    except BackendError as error:
        return CpuBackend(), str(error)


def _describe_opengl(canvas: "Canvas") -> str:
    return f"OpenGL {canvas.version} on {canvas.renderer}"


def _try_interop(backend: Backend) -> tuple[str, str]:
    """How results reach the current OpenGL context: as a word for the JSON, and as a sentence."""
    from gpucomb.interop import SharedBuffer

    if not backend.is_cuda:
        return "unused", "not used: NumPy's results are uploaded"
    with warnings.catch_warnings(record=True) as caught, backend.device_context():
        warnings.simplefilter("always")
        with SharedBuffer(1, np.float32) as buffer:
            if buffer.zero_copy:
                return "zero-copy", "zero-copy: kernels write the vertex buffer"
    if caught:
        return "copy", str(caught[-1].message)
    return "copy", "copying through the host, for the same reason"
