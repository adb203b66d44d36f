"""Pack what a machine with a card and no network is likely to lack: `make gpu-kit`.

The kit is a folder with wheels in `python3.N/` and shared libraries in `libraries/`, all for
x86-64 Linux. Packing needs pip and apt-get. Unpacking needs only the standard library.
"""

import argparse
import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

_ROOT = Path(__file__).parents[1]
FOLDER = _ROOT / "build" / "gpu-kit"
_MAX_BYTES = 30 * 10**6

# These bring their own dependencies, such as hsluv and freetype-py for VisPy.
_PYTHON_PACKAGES = (
    "vispy",
    "PyOpenGL",
    "zstandard",
    "filelock",
    "platformdirs",
    "gymnasium",
    "hypothesis",
)
_PLATFORMS = ("manylinux_2_28_x86_64", "manylinux2014_x86_64")
# The loaders of EGL and OpenGL, and fontconfig, without which `import vispy` fails.
_DEBIAN_PACKAGES = ("libegl1", "libopengl0", "libgl1", "libfontconfig1")
# Where the EGL loader looks for the files that name its drivers.
_EGL_VENDOR_FOLDERS = ("/etc/glvnd/egl_vendor.d", "/usr/share/glvnd/egl_vendor.d")


def pack(kit: Path, python: str) -> int:
    """Download a kit for a version of Python, and return its size in bytes.

    It replaces the kit that the folder held, but only once all of it has arrived.
    """
    with tempfile.TemporaryDirectory() as name:
        new_kit = Path(name, "kit")
        _download_wheels(new_kit / f"python{python}", python)
        _download_libraries(new_kit / "libraries", Path(name))
        size = sum(file.stat().st_size for file in new_kit.glob("*/*"))
        if size >= _MAX_BYTES:
            sys.exit(
                f"The kit would take {size / 1e6:.1f} MB, and must be under {_MAX_BYTES / 1e6}"
            )
        for file in [*kit.glob("python3.*/*.whl"), *kit.glob("libraries/lib*.so.*")]:
            file.unlink()
        shutil.copytree(new_kit, kit, dirs_exist_ok=True)
    return size


def _download_wheels(folder: Path, python: str) -> None:
    """Download the Python packages, in the versions that pyproject.toml allows."""
    project = tomllib.loads((_ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    declared = [*project["dependencies"], *extras["gym"], *extras["test"]]
    by_name = {re.split(r"[^\w-]", requirement)[0]: requirement for requirement in declared}
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
    command += ["--dest", str(folder), "--only-binary", ":all:", "--python-version", python]
    command += [f"--platform={platform}" for platform in _PLATFORMS]
    subprocess.run([*command, *(by_name[name] for name in _PYTHON_PACKAGES)], check=True)
    for wheel in folder.glob("numpy-*.whl"):  # it is large, and any machine with CuPy has it
        wheel.unlink()


def _download_libraries(folder: Path, scratch: Path) -> None:
    """Download the Debian packages and the libraries they depend on, and keep the libraries."""
    # Lists of our own need no root, and give x86-64 packages on a machine of any processor.
    (scratch / "lists" / "partial").mkdir(parents=True)
    apt_get = ["apt-get", "-qq", "-oAPT::Architecture=amd64", "-oAPT::Architectures=amd64"]
    apt_get += [f"-oDir::State::Lists={scratch / 'lists'}", f"-oDir::Cache={scratch}"]
    apt_get += ["-oDir::State::status=/dev/null"]
    subprocess.run([*apt_get, "update"], check=False)  # one dead source need not stop the others

    downloaded: set[str] = set()
    wanted = set(_DEBIAN_PACKAGES)
    while wanted:
        subprocess.run([*apt_get, "download", *sorted(wanted)], cwd=scratch, check=True)
        downloaded |= wanted
        wanted = set()
        for package in scratch.glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", package, scratch / "files"], check=True)
            wanted |= _libraries_needed_by(package) - downloaded
            package.unlink()

    folder.mkdir()
    for file in (scratch / "files").rglob("lib*.so.*"):
        if re.fullmatch(r".*\.so\.\d+", file.name):  # the name that programs load it by
            shutil.copyfile(file, folder / file.name)


def _libraries_needed_by(package: Path) -> set[str]:
    """The library packages that one depends on, but for the C library and Mesa's drivers."""
    depends = subprocess.check_output(["dpkg-deb", "--field", package, "Depends"], text=True)
    names = re.findall(r"(?:^|, )(z?lib[\w.+-]+)", depends)
    return {name for name in names if name != "libc6" and "mesa" not in name}


@contextmanager
def unpacked(kit: Path) -> Iterator[str]:
    """Give child processes those parts of a kit that this machine lacks. Yield a note of them.

    Nothing is installed, and whatever the machine has is still what gets loaded.
    """
    if not kit.is_dir():
        yield f"There is no kit in {kit}."
        return
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    wheels = sorted(kit.glob(f"python{python}/*.whl"))
    with tempfile.TemporaryDirectory() as name:
        packages = Path(name, "packages")
        libraries = Path(name, "libraries")
        taken = _unpack_missing_wheels(wheels, packages)
        taken += _copy_missing_libraries(sorted(kit.glob("libraries/*")), libraries)
        note = f"Taken from the kit: {', '.join(taken) or 'nothing'}."
        if not wheels:
            note += f' It has no wheels for this Python: make gpu-kit ARGS="--python {python}"'

        outer_environment = dict(os.environ)
        _append_to_variable("PYTHONPATH", packages)
        _append_to_variable("LD_LIBRARY_PATH", libraries)
        _announce_nvidia_egl(Path(name))
        sys.path.append(str(packages))  # so that this process can tell what its children will find
        try:
            yield note
        finally:
            sys.path.remove(str(packages))
            os.environ.clear()
            os.environ.update(outer_environment)


def _unpack_missing_wheels(wheels: list[Path], folder: Path) -> list[str]:
    """Unpack each wheel none of whose modules can be imported here. Return their names."""
    folder.mkdir()
    taken = []
    for path in wheels:
        with zipfile.ZipFile(path) as wheel:
            top_level = {member.split("/")[0].removesuffix(".py") for member in wheel.namelist()}
            if not any(find_spec(module) for module in top_level if module.isidentifier()):
                wheel.extractall(folder)
                name, version, *_ = path.name.split("-")
                taken.append(f"{name} {version}")
    return taken


def _copy_missing_libraries(libraries: list[Path], folder: Path) -> list[str]:
    """Copy each library that does not load here. Return their names."""
    folder.mkdir()
    taken = []
    for library in libraries:
        try:
            ctypes.CDLL(library.name)
        except OSError:
            shutil.copyfile(library, folder / library.name)
            # VisPy calls ctypes.util.find_library, which sees only this name in such a folder.
            (folder / library.stem).symlink_to(library.name)
            taken.append(library.name)
    return taken


def _append_to_variable(variable: str, folder: Path) -> None:
    earlier = os.environ.get(variable)
    os.environ[variable] = f"{earlier}:{folder}" if earlier else str(folder)


def _announce_nvidia_egl(folder: Path) -> None:
    """Name NVIDIA's driver to the EGL loader, if nothing does. A container often lacks the file."""
    if {"__EGL_VENDOR_LIBRARY_FILENAMES", "__EGL_VENDOR_LIBRARY_DIRS"} & set(os.environ):
        return
    if any(any(Path(usual).glob("*nvidia*.json")) for usual in _EGL_VENDOR_FOLDERS):
        return
    vendor = {"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_nvidia.so.0"}}
    (folder / "10_nvidia.json").write_text(json.dumps(vendor), encoding="utf-8")
    os.environ["__EGL_VENDOR_LIBRARY_DIRS"] = ":".join([str(folder), *_EGL_VENDOR_FOLDERS])


def main() -> None:
    """Pack the kit, and say where it is."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kit", type=Path, help="the kit's folder")
    parser.add_argument("--python", default="3.12", help="the other machine's version, as 3.12")
    options = parser.parse_args()
    if not re.fullmatch(r"3\.\d+", options.python):
        parser.error(f"--python takes a version such as 3.12, not {options.python}")
    if not shutil.which("apt-get"):
        sys.exit("The kit's libraries come from apt-get, so pack it on Debian or Ubuntu")
    try:
        size = pack(options.kit, options.python)
    except subprocess.CalledProcessError:
        sys.exit("The kit could not be downloaded, for the reason above")
    print(f"The kit for Python {options.python} is in {options.kit}: {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
