"""CUDA tests run on the machine's card if it has one, and otherwise on the stand-in."""

import gc
import os
import signal
import subprocess
import sys

import pytest

from tests import simt
from tests.hardware import EMULATED

if EMULATED:
    simt.install()


def pytest_addoption(parser):
    why = "CuPy's pool pads and reuses allocations, which hides mistakes from compute-sanitizer"
    parser.addoption("--no-memory-pool", action="store_true", help=why)
    why = "racecheck then passes the races that the kernels declare, and still reports any other"
    parser.addoption("--volatile-as-atomic", action="store_true", help=why)


def pytest_configure(config):
    if config.getoption("--no-memory-pool") and not EMULATED:  # the stand-in is exact anyway
        import cupy

        cupy.cuda.set_allocator(None)
    if config.getoption("--volatile-as-atomic"):
        from gpucomb.compute.cuda import backend
        from tests.compute.probe import with_atomics_for_volatiles

        source = with_atomics_for_volatiles(backend.kernel_source())
        backend.kernel_source = lambda: source


def pytest_collection_finish():
    gc.freeze()  # or each full collection would go through all the imported modules again


def pytest_report_header():
    return f"CUDA runs on {'the CPU stand-in (emulated)' if EMULATED else 'a real card'}"


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    return request.param


@pytest.fixture(params=["hex", "square"])
def grid(request):
    return request.param


@pytest.fixture(autouse=True)
def no_driver_misuse():
    yield
    violations, simt.machine.violations = simt.machine.violations, []
    assert not violations


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test may touch the player's own settings and games."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder))
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))
    return folder / "gpucomb"


@pytest.fixture(autouse=True)
def ctrl_c_enabled():
    """A job that a shell starts in the background ignores SIGINT, and so would its children."""
    outer = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, outer)


@pytest.fixture
def unchecked(monkeypatch):
    """Lets the stand-in skip its overrun and race checks, which a large board cannot afford."""
    monkeypatch.setattr(simt.machine, "checked", False)


@pytest.fixture
def canvas():
    from gpucomb.render.gl.headless import headless_canvas

    with headless_canvas(card=0) as canvas:
        yield canvas


@pytest.fixture(scope="session")
def display():
    """The name of an X display of our own."""
    reader, writer = os.pipe()
    command = ["Xvfb", "-displayfd", str(writer), "-screen", "0", "2600x1900x24", "-noreset"]
    with subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL) as server:
        os.close(writer)
        with os.fdopen(reader) as announcement:
            number = announcement.readline().strip()
        assert number, "Xvfb did not start"
        yield f":{number}"
        server.terminate()


@pytest.fixture(autouse=True)
def no_scene_is_kept():
    """A picture keeps its scene for the next. Other tests count the buffers that CUDA holds."""
    yield
    if drawing := sys.modules.get("gpucomb.pictures.drawing"):
        for context in drawing._contexts.values():
            if getattr(context, "_idle", None):
                with drawing.set_aside():
                    context._close_idle()
                    context.canvas.release()
