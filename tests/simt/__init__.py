"""A stand-in for an NVIDIA card, its driver and CuPy, that runs unchanged kernels on the CPU.

docs/testing.md says what it checks and what it cannot.
"""

import sys
from multiprocessing import spawn
from pathlib import Path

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
        _install_in_spawned_processes()


def _install_in_spawned_processes():
    """A process that multiprocessing spawns has the same cards as its parent, as on a real host."""
    command_line = spawn.get_command_line

    def with_stand_in(**options):
        command = command_line(**options)
        program = command.index("-c") + 1
        command[program] = "\n".join(
            [
                f"import sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r})",
                f"from tests import simt; simt.install(); simt.machine.checked = {machine.checked}",
                machine.child_setup,
                command[program],
            ]
        )
        return command

    spawn.get_command_line = with_stand_in
