"""A stand-in for an NVIDIA card, its driver and CuPy, that runs unchanged kernels on the CPU.

docs/testing.md says what it checks and what it cannot.
"""

import sys

from tests.simt.machine import Fault, machine

__all__ = ["Fault", "install", "machine"]


def install():
    """Become this process's `cupy` and `libcuda`. Call it before either is loaded."""
    from tests.simt import cupy_api, driver

    if not machine.installed:
        if "cupy" in sys.modules:
            raise RuntimeError("the real CuPy is already imported")
        driver.load()
        sys.modules.update(cupy_api.modules())
        machine.installed = True
