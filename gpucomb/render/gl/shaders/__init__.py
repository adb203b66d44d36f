"""The GLSL files, and the programs made of them. They keep to GLSL 120, which macOS needs."""

import re
from importlib import resources
from typing import Any

from vispy import gloo

from gpucomb.render.quality import Quality

_INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)


def program(vertex: str, fragment: str, quality: Quality, **macros: object) -> Any:
    """Create the program of `vertex`.vert.glsl and `fragment`.frag.glsl, with these #defines."""
    macros["EIGHT_BIT_TARGET"] = int(quality.is_eight_bit)
    defines = "".join(f"#define {name} {value}\n" for name, value in macros.items())
    header = "#version 120\n" + defines
    vertex_source = header + _read(f"{vertex}.vert.glsl")
    fragment_source = header + _read(f"{fragment}.frag.glsl")
    return gloo.Program(vertex_source, fragment_source)


def _read(name: str) -> str:
    """A file's source with its #include lines expanded, which GLSL cannot do itself."""
    text = (resources.files(__name__) / name).read_text(encoding="utf-8")
    return _INCLUDE.sub(lambda include: _read(include[1]), text)
