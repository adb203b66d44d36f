"""Running `gpucomb bench` briefly."""

import json

import pytest

from gpucomb.bench import timing
from gpucomb.cli import main
from gpucomb.errors import GraphicsError


@pytest.fixture
def bench(tmp_path, monkeypatch, unchecked):
    """A function that runs a brief `gpucomb bench`, and returns its status and its JSON report."""
    monkeypatch.setattr(timing, "_ENOUGH_SECONDS", 0)
    monkeypatch.setattr(timing, "_MIN_RUNS", 1)
    monkeypatch.setattr("gpucomb.bench.frames.SIZE", (320, 180))

    def bench(options, *, draws=False):
        def no_opengl(_):
            raise GraphicsError("there is no OpenGL")

        if not draws:
            monkeypatch.setattr("gpucomb.bench.one_device.offscreen_canvas", no_opengl)
        status = main(["bench", "--json", str(tmp_path / "out.json"), *options.split()])
        return status, json.loads((tmp_path / "out.json").read_text())

    return bench
