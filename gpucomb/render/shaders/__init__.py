"""The GLSL files, and the programs made of them. They keep to GLSL 120, which macOS needs."""

from importlib import resources
from typing import Any

from vispy import gloo

from gpucomb.render.quality import Quality


def program(vertex: str, fragment: str, quality: Quality, **macros: object) -> Any:
    """The program of VERTEX.vert.glsl and FRAGMENT.frag.glsl. The latter may use film.glsl."""
    macros["EIGHT_BIT_FILM"] = int(quality.samples == 0)
    head = "#version 120\n" + "".join(f"#define {name} {value}\n" for name, value in macros.items())
    return gloo.Program(
        head + _read(f"{vertex}.vert"), head + _read("film") + _read(f"{fragment}.frag")
    )


def _read(name: str) -> str:
    return (resources.files(__name__) / f"{name}.glsl").read_text(encoding="utf-8")
