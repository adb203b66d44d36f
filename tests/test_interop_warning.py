"""What a SharedBuffer that copies through the host tells its user."""

import platform

import pytest
from vispy import gloo

from gpucomb.interop import warning


@pytest.mark.parametrize(
    ("system", "release", "renderer", "advice"),
    [
        ("Linux", "6.8.0-generic", "Mesa Intel(R) UHD", {"__NV_PRIME"}),
        ("Linux", "6.8.0-generic", "NVIDIA RTX A2000", set()),
        ("Linux", "5.15.0-microsoft-standard-WSL2", "D3D12 (Intel(R) UHD)", {"WSL2"}),
        ("Windows", "11", "Intel(R) UHD", {"High performance"}),
        ("Windows", "11", "NVIDIA RTX A2000", set()),
        ("Darwin", "24.0.0", "Apple M2", set()),
    ],
)
def test_the_advice_fits_the_system(monkeypatch, system, release, renderer, advice):
    monkeypatch.setattr(warning, "_warned_causes", set())
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "release", lambda: release)
    monkeypatch.setattr(gloo.gl, "glGetParameter", lambda _: renderer)
    with pytest.warns(RuntimeWarning) as warned:
        warning.warn_of_copying("of a test")
    message = str(warned[0].message)
    assert {key for key in ("__NV_PRIME", "WSL2", "High performance") if key in message} == advice
