"""Compiling with NVRTC, NVIDIA's own compiler, which needs no card."""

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


def check_source(source, options=()):
    """Raise CompileException unless NVRTC accepts a source. It makes no code for a card."""
    _, major_version, _ = nvrtc.nvrtcVersion()
    # Optimising would take most of the time, and the result is not used.
    unoptimised = ["--Ofast-compile=max"] if major_version >= 13 else []
    compile_cubin(source, "compute_90", (*options, *unoptimised))


def _fetch(get_size, get, program):
    buffer = bytearray(get_size(program)[1])
    get(program, buffer)
    return bytes(buffer)
