"""Telling the user that buffers are copied through the host: why, and what may mend it."""

import platform
import warnings

from vispy import gloo

# By platform.system(): how to have OpenGL draw on the NVIDIA card of a machine with two kinds.
_ADVICE = {
    "Linux": (
        "On a laptop, __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia"
        " usually moves OpenGL to the NVIDIA card."
    ),
    "Windows": (
        'On a laptop, choosing "High performance" for python.exe in Settings > System > Display >'
        " Graphics usually moves OpenGL to the NVIDIA card."
    ),
}
_WSL_ADVICE = "WSL2 cannot share buffers, so run Python on Windows itself to avoid the copy."

_warned_causes: set[str] = set()


def warn_of_copying(cause: str) -> None:
    """Warn, once for each cause. The OpenGL context must be current."""
    if cause in _warned_causes:
        return
    _warned_causes.add(cause)
    renderer = gloo.gl.glGetParameter(gloo.gl.GL_RENDERER)
    message = (
        f"CUDA cannot write to OpenGL ({renderer}) directly, because {cause}; "
        f"copying through the host instead. {_advice(renderer)}"
    )
    warnings.warn(message.rstrip(), RuntimeWarning, stacklevel=2)


def _advice(renderer: str) -> str:
    """What may help on this system with this OpenGL renderer, or "" if nothing is known to."""
    system = platform.system()
    if system == "Linux" and "microsoft" in platform.release().lower():
        return _WSL_ADVICE
    if "NVIDIA" in renderer:
        return ""
    return _ADVICE.get(system, "")
