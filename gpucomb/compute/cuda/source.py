"""The files in kernels/, joined into one translation unit.

CuPy caches a module by its text and would miss an edited header, so includes are resolved here.
That also spares NVRTC a search path.
"""

import re
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

OPTIONS = "--std=c++17", "--device-int128"

_INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)


def kernel_folder() -> Traversable:
    """Find the folder of CUDA sources, whether the package is installed or not."""
    try:
        return resources.files("gpucomb.kernels")
    except ModuleNotFoundError:  # run from a checkout, where kernels/ lies beside the package
        return Path(__file__).parents[3] / "kernels"


@cache
def kernel_source() -> str:
    """Join the sources of all the kernels that serve a board of any size."""
    return joined(
        *sorted(file.name for file in kernel_folder().iterdir() if file.name.endswith(".cu"))
    )


def joined(*names: str) -> str:
    """Join some sources, each after its headers. `#line` keeps the file names in errors."""
    folder = kernel_folder()
    texts: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in texts:
            text = (folder / name).read_text(encoding="utf-8")
            for header in _INCLUDE.findall(text):
                add(header)
            texts[name] = _INCLUDE.sub("", text).replace("#pragma once", "")

    for name in names:
        add(name)
    return "".join(f'#line 1 "{name}"\n{text}' for name, text in texts.items())
