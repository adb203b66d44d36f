"""Compiling the stand-in and the kernels with g++. Results are cached by their inputs."""

import fcntl
import hashlib
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

from tests.simt.nvrtc import CompileException

NATIVE = Path(__file__).parent / "native"
CACHE = Path(__file__).parents[2] / "build" / "simt"

_DEBUG = ["-gdwarf-4", "-g1"]  # source lines for reports, and nothing of variables
_COMMON = ["g++", "-std=c++17", *_DEBUG, "-fPIC", "-fno-exceptions", "-fno-gnu-unique"]
_KERNEL = ["-fno-strict-aliasing", "-fno-semantic-interposition", "-include", NATIVE / "device.h"]
# The sanitizers' hooks report every memory access to native/checker.cpp.
_CHECKED = [
    "-O1",
    "-fsanitize=thread,alignment,bounds-strict,signed-integer-overflow,shift-exponent",
    "-fsanitize=integer-divide-by-zero,float-cast-overflow",
    "--param=tsan-distinguish-volatile=1",
    "--param=tsan-instrument-func-entry-exit=0",
    "-fno-tree-loop-distribute-patterns",  # a loop turned into memset would go unseen
]


def runtime_library():
    """Build the scheduler, the checker and the meter, and return the library's path."""
    sources = NATIVE / "scheduler.cpp", NATIVE / "checker.cpp", NATIVE / "meter.cpp"
    flags = ["-O2", "-shared", "-Wl,-Bsymbolic-functions"]
    return _cached("runtime", (), lambda out: run(*_COMMON, *flags, *sources, "-ldl", "-o", out))


def driver_library():
    """Build the libcuda that forwards to driver.py, and return its path."""
    flags = "-shared", "-Wl,-soname,libcuda.so.1", NATIVE / "libcuda.cpp"
    return _cached("libcuda", (), lambda out: run(*_COMMON, *flags, "-o", out))


def kernel_library(source, options, checked):
    """Build CUDA source for the CPU, and return the library's path."""
    runtime = runtime_library()

    def build(out):
        # g++ takes much that NVRTC refuses. -P keeps our array.py from hiding Python's.
        run(sys.executable, "-P", Path(__file__).with_name("nvrtc.py"), *options, text=source)
        defines = [option for option in options if option.startswith(("-D", "-I"))]
        expanded = run("g++", "-E", "-P", "-xc++", *defines, "-", text=source)
        names = re.findall(r"__global__\s+void\s+(?:__launch_bounds__\(.*?\)\s*)?(\w+)", expanded)
        exports = [f"SIMT_EXPORT({name})" for name in names]
        unit = "\n".join(['#line 1 "module.cu"', source, *exports])
        flags = [*_KERNEL, *(_CHECKED if checked else ["-O2"]), *defines]
        # Linked apart, so that g++ does not add the real sanitizers' libraries.
        run(*_COMMON, *flags, "-xc++", "-c", "-", "-o", f"{out}.o", text=unit)
        run("g++", "-shared", "-Wl,-Bsymbolic,-z,defs", f"{out}.o", runtime, "-o", out)
        Path(f"{out}.o").unlink()

    return _cached("kernels", (source, options, checked, runtime), build)


def run(*command, text=None):
    """Run a tool and return its output. If it fails, raise CompileException."""
    done = subprocess.run(command, input=text, text=True, capture_output=True, check=False)
    if done.returncode:
        raise CompileException(done.stderr)
    return done.stdout


@cache
def _own_sources():
    return [path.read_text() for path in (Path(__file__), *sorted(NATIVE.iterdir()))]


def _cached(name, inputs, build):
    """Return the path of a library, calling `build(path)` unless one was built from `inputs`."""
    digest = hashlib.sha256(repr((inputs, _own_sources())).encode()).hexdigest()[:20]
    path = CACHE / f"{name}-{digest}.so"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".lock").open("w") as lock:  # test processes share the cache
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                build(path.with_suffix(".part"))
                path.with_suffix(".part").rename(path)
    return path
