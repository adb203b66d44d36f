"""Compiling with NVRTC, NVIDIA's own compiler, which needs no card.

Run as a script, with NVRTC's options as arguments, it only checks the source on standard input.
"""

import sys

from cuda.bindings import nvrtc


class CompileException(Exception):
    """A source did not compile. The message is the compiler's log."""


def compile_cubin(source, architecture, options=()):
    """Compile with the options that CuPy would use. Return the cubin, and the log of ptxas."""
    # NVRTC's cache lives in the driver: the stand-in has none, and a hit would have no log.
    flags = [f"-arch={architecture}", "-ftz=true", "--no-cache", "--ptxas-options=-v", *options]
    _, program = nvrtc.nvrtcCreateProgram(source.encode(), b"module.cu", 0, [], [])
    try:
        (status,) = nvrtc.nvrtcCompileProgram(program, len(flags), [f.encode() for f in flags])
        log = _fetch(nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, program)
        text = log.rstrip(b"\0").decode()
        if status != nvrtc.nvrtcResult.NVRTC_SUCCESS:
            raise CompileException(text)
        return _fetch(nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN, program), text
    finally:
        nvrtc.nvrtcDestroyProgram(program)


def _fetch(get_size, get, program):
    buffer = bytearray(get_size(program)[1])
    get(program, buffer)
    return bytes(buffer)


if __name__ == "__main__":
    # Optimising would take most of the time. This option stays in force for all that a process
    # compiles afterwards, which is why the check has a process of its own.
    _, major_version, _ = nvrtc.nvrtcVersion()
    unoptimised = ["--Ofast-compile=max"] if major_version >= 13 else []
    try:
        compile_cubin(sys.stdin.read(), "compute_90", [*sys.argv[1:], *unoptimised])
    except CompileException as error:
        sys.exit(str(error))
