"""The README's commands and snippet work as they are written, and every link leads somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from gpucomb.cli.parser import parse
from gpucomb.compute.cuda.signatures import Signatures
from gpucomb.compute.cuda.source import kernel_source

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_readme_s_snippet_plays_games():
    (snippet,) = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    names = {}
    exec(snippet, names)
    assert names["symbols"].shape == (4096, 9, 9)
    assert (names["rewards"] > 0).any()


def test_the_readme_s_commands_are_accepted():
    commands = re.findall(r"^gpucomb (--.*|bench .*)$", README, re.MULTILINE)
    assert len(commands) == 2
    for command in commands:
        assert callable(parse(shlex.split(command)).run)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_has_its_target(page):
    for link in re.findall(r"\]\((?!http)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


def test_a_kernel_has_a_twin_of_its_name_or_the_architecture_says_why_not():
    twins = "".join(path.read_text() for path in (ROOT / "gpucomb/compute/cpu").rglob("*.py"))
    kernels = Signatures(kernel_source()).kernels
    table = (ROOT / "docs/architecture.md").read_text().partition("| Kernels | Their twin |")[2]
    excused = re.findall(r"`(\w+)`", "".join(re.findall(r"^\| `.*? \|", table, re.MULTILINE)))
    assert {name for name in kernels if f"def {name}(" not in twins} == set(excused) & set(kernels)
