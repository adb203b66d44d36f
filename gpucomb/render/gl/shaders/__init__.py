"""The GLSL files, and the programs made of them. They keep to GLSL 120, which macOS needs."""

import re
from importlib import resources
from typing import Any

from vispy import gloo

from gpucomb.render.quality import Quality

_INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)


def program(vertex: str, fragment: str, quality: Quality, **macros: object) -> Any:
    """The program of VERTEX.vert.glsl and FRAGMENT.frag.glsl."""
    macros["EIGHT_BIT_TARGET"] = int(quality.samples == 0)
    head = "#version 120\n" + "".join(f"#define {name} {value}\n" for name, value in macros.items())
    return gloo.Program(head + _read(f"{vertex}.vert.glsl"), head + _read(f"{fragment}.frag.glsl"))


def _read(name: str) -> str:
    text = (resources.files(__name__) / name).read_text(encoding="utf-8")
    return _INCLUDE.sub(lambda include: _read(include[1]), text)
