"""`make gpu-kit`, and how `make gpu-check` uses the kit. All its packages are made here."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from benchmarks import gpu_check
from benchmarks.step_runner import Step
from scripts import gpu_kit
from tests.hardware import run

THIS_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"

needs_dpkg = pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="builds Debian packages")

# It has nothing to update, and downloads by copying from the folder that it is in.
APT_GET = """#!/bin/sh
while [ $# -gt 0 ] && [ "$1" != download ]; do shift; done
for name; do
    [ "$name" = download ] || cp "$(dirname "$0")/$name.deb" . || exit 100
done
"""


def make_wheel(folder, name, version, code="", requires=(), tag="py3-none-any"):
    folder.mkdir(parents=True, exist_ok=True)
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    metadata += [f"Requires-Dist: {other}" for other in requires]
    with zipfile.ZipFile(folder / f"{name}-{version}-{tag}.whl", "w") as wheel:
        wheel.writestr(f"{name}/__init__.py", code)
        wheel.writestr(f"{name}-{version}.dist-info/METADATA", "\n".join(metadata))
        wheel.writestr(f"{name}-{version}.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}")


def make_debian_package(folder, name, library, depends):
    """As in Debian's own, the name that a library is loaded by is a link."""
    root = folder / name
    (root / "usr/lib").mkdir(parents=True)
    (root / f"usr/lib/{library}.2.3").write_text(name)
    (root / f"usr/lib/{library}").symlink_to(f"{library}.2.3")
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN").chmod(0o755)
    fields = f"Package: {name}\nVersion: 1\nArchitecture: amd64\nDepends: {depends}\n"
    (root / "DEBIAN/control").write_text(f"{fields}Maintainer: a test\nDescription: a test\n")
    subprocess.run(["dpkg-deb", "--build", root, f"{root}.deb"], check=True)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A folder that is all that pip and apt-get can reach."""
    folder = tmp_path / "mirror"
    for version, python in (("0.17.0", "cp311"), ("0.17.0", "cp312"), ("99.0", "cp312")):
        tag = f"{python}-{python}-manylinux2014_x86_64"
        make_wheel(folder, "vispy", version, requires=("hsluv", "numpy"), tag=tag)
    for name in (
        "pyopengl",
        "zstandard",
        "filelock",
        "platformdirs",
        "gymnasium",
        "hypothesis",
        "hsluv",
        "numpy",
    ):
        make_wheel(folder, name, "7.0")
    make_debian_package(folder, "libegl1", "libEGL.so.1", "libc6, libglvnd0 (= 1), libegl-mesa0")
    make_debian_package(folder, "libopengl0", "libOpenGL.so.0", "libglvnd0")
    make_debian_package(folder, "libgl1", "libGL.so.1", "libglvnd0")
    make_debian_package(folder, "libglvnd0", "libGLdispatch.so.0", "libc6 (>= 2.34)")
    make_debian_package(folder, "libfontconfig1", "libfontconfig.so.1", "zlib1g, fonts-config")
    make_debian_package(folder, "zlib1g", "libz.so.1", "libc6")
    (folder / "apt-get").write_text(APT_GET)
    (folder / "apt-get").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    return folder


def files_in(kit):
    return sorted(str(file.relative_to(kit)) for file in kit.rglob("*") if file.is_file())


@needs_dpkg
def test_a_kit_holds_what_its_packages_need_and_replaces_the_last_one(tmp_path, mirror):
    kit = tmp_path / "kit"
    make_wheel(kit / "python3.12", "vispy", "0.1")
    (kit / "notes.txt").write_text("not ours")
    done = run("make", "gpu-kit", "ARGS=", f"KIT={kit}", f"PYTHON={sys.executable}")
    assert done.returncode == 0, done.stderr
    assert files_in(kit) == [
        "libraries/libEGL.so.1",
        "libraries/libGL.so.1",
        "libraries/libGLdispatch.so.0",
        "libraries/libOpenGL.so.0",
        "libraries/libfontconfig.so.1",
        "libraries/libz.so.1",
        "notes.txt",
        "python3.12/filelock-7.0-py3-none-any.whl",
        "python3.12/gymnasium-7.0-py3-none-any.whl",
        "python3.12/hsluv-7.0-py3-none-any.whl",
        "python3.12/hypothesis-7.0-py3-none-any.whl",
        "python3.12/platformdirs-7.0-py3-none-any.whl",
        "python3.12/pyopengl-7.0-py3-none-any.whl",
        "python3.12/vispy-0.17.0-cp312-cp312-manylinux2014_x86_64.whl",
        "python3.12/zstandard-7.0-py3-none-any.whl",
    ]
    assert (kit / "libraries/libEGL.so.1").read_text() == "libegl1"


@needs_dpkg
def test_a_kit_of_30_mb_is_refused_and_the_last_one_stays(tmp_path, mirror):
    make_wheel(mirror, "hsluv", "8.0", code="#" * 30_000_000)
    make_wheel(tmp_path / "kit/python3.12", "vispy", "0.1")
    with pytest.raises(SystemExit, match=r"would take 30\.0 MB"):
        gpu_kit.pack(tmp_path / "kit", "3.12")
    assert files_in(tmp_path / "kit") == ["python3.12/vispy-0.1-py3-none-any.whl"]


def check_with(kit, step, monkeypatch):
    """Run one step of the check. Return the result and the summary."""
    monkeypatch.setattr(gpu_check, "steps", lambda *_: [step])
    out = kit.parent / "report"
    return gpu_check.check(out, kit, emulated=False), (out / "summary.md").read_text()


def test_the_check_takes_only_what_the_machine_lacks(tmp_path, monkeypatch):
    kit = tmp_path / "kit"
    make_wheel(kit / f"python{THIS_PYTHON}", "only_in_the_kit", "1.0")
    make_wheel(kit / f"python{THIS_PYTHON}", "psutil", "1.0", "raise SystemExit('shadowed')")
    (kit / "libraries").mkdir()
    (kit / "libraries/libm.so.6").write_text("Python could not start with this one")
    build = ["g++", "-shared", "-xc", "-", "-Wl,-soname,libonlykit.so.1"]
    build += ["-o", kit / "libraries/libonlykit.so.1"]
    assert run(*build, typed="int answer(void) { return 42; }").returncode == 0

    code = """
import ctypes.util, math, only_in_the_kit, psutil
print("it says", ctypes.CDLL(ctypes.util.find_library("onlykit")).answer())
"""
    step = Step("uses the kit", 60, [sys.executable, "-c", code], ("only_in_the_kit",))
    before = dict(os.environ)
    result, summary = check_with(kit, step, monkeypatch)
    assert result == "passed", summary
    assert "Taken from the kit: only_in_the_kit 1.0, libonlykit.so.1.\n" in summary
    assert "it says 42" in summary
    assert dict(os.environ) == before

    result, summary = check_with(tmp_path / "elsewhere", step, monkeypatch)
    assert result == "incomplete"
    assert "There is no kit" in summary


def test_wheels_for_another_python_are_left_alone(tmp_path, monkeypatch):
    make_wheel(tmp_path / "kit/python3.0", "only_in_the_kit", "1.0")
    step = Step("uses the kit", 60, ["true"], ("only_in_the_kit",))
    result, summary = check_with(tmp_path / "kit", step, monkeypatch)
    assert result == "incomplete"
    assert f"--python {THIS_PYTHON}" in summary


def test_nvidia_is_named_to_the_egl_loader_only_if_nothing_names_it(tmp_path, monkeypatch):
    variable = "__EGL_VENDOR_LIBRARY_DIRS"
    monkeypatch.delenv(variable, raising=False)
    monkeypatch.delenv("__EGL_VENDOR_LIBRARY_FILENAMES", raising=False)
    monkeypatch.setattr(gpu_kit, "_EGL_VENDOR_FOLDERS", (str(tmp_path),))
    with gpu_kit.unpacked(tmp_path):
        ours, usual = os.environ[variable].split(":")
        [vendor] = Path(ours).glob("*.json")
        assert json.loads(vendor.read_text())["ICD"]["library_path"] == "libEGL_nvidia.so.0"
        assert usual == str(tmp_path)

    with monkeypatch.context() as patch:
        patch.setenv(variable, "the user's choice")
        with gpu_kit.unpacked(tmp_path):
            assert os.environ[variable] == "the user's choice"

    (tmp_path / "10_nvidia.json").touch()
    with gpu_kit.unpacked(tmp_path):
        assert variable not in os.environ
