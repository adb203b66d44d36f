"""Installing the package, and the scripts that set a machine up for it."""

import shutil
import sys

import pytest

from scripts.cuda_extra import choose
from tests.hardware import ROOT, run

pytestmark = pytest.mark.needs_network


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, as a new repository."""
    copy = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-co", "--exclude-standard").stdout.splitlines():
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for words in (["init"], ["add", "."], [*identity, "commit", "-m", "test"]):
        assert run("git", *words, cwd=copy).returncode == 0
    return copy


def test_installed_from_git_it_plays_renders_and_finds_its_kernels(repository, tmp_path):
    # pip builds a wheel from the URL and installs that, so this tries both.
    site = tmp_path / "site"
    pip = sys.executable, "-m", "pip", "install", "--no-deps", "--target", site
    done = run(*pip, f"git+{repository.as_uri()}")
    assert done.returncode == 0, done.stderr

    def run_installed(*words, typed=""):
        done = run(*words, typed=typed, cwd=tmp_path, PYTHONPATH=str(site))
        assert done.returncode == 0, done.stderr
        return done.stdout

    program = site / "bin" / "gpucomb"
    assert run_installed(program, "--text", "--mines", "0", typed="r 0 0").endswith("SUCCESS\n")
    run_installed(program, "render", "board.png", "--size", "64x48")
    assert (tmp_path / "board.png").read_bytes().startswith(b"\x89PNG")
    code = "from gpucomb.compute.cuda.source import *; print(kernel_folder(), kernel_source())"
    found = run_installed(sys.executable, "-c", code)
    assert found.startswith(str(site))
    assert "__global__ void flood" in found


def test_set_up_names_the_one_command_that_it_could_not_run(repository, tmp_path):
    # A machine that lacks every library, and on which nothing may be installed.
    fake_programs = {"apt-get": "exit 1", "ldconfig": "true", "sudo": "exit 1"}
    for name, body in fake_programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    done = run("sh", "scripts/setup.sh", "test", cwd=repository, PATH=f"{tmp_path}:/usr/bin:/bin")
    assert done.returncode == 1
    assert "sudo apt-get install" in done.stderr.splitlines()[-1]
    assert "libxcb-cursor0" in done.stderr


@pytest.mark.parametrize(
    ("driver", "cards", "extra"),
    [
        (0, [], ""),
        (11080, [(8, 6)], ""),
        (12040, [(9, 0)], "cuda12"),
        (13000, [(9, 0), (6, 1)], "cuda12"),
        (13010, [(7, 5)], "cuda13"),
    ],
)
def test_the_extra_suits_the_driver_and_the_cards(driver, cards, extra):
    assert choose(driver, cards) == extra
