"""Writing a file so that the old one or the new one is whole, whenever the writing stops.

The new content goes to a draft beside the target, which is then renamed over it. A stream, such as
a pipe or a device, is written directly instead: a rename would put a regular file in its place.

A killed process leaves its draft behind. The next write to that folder deletes any draft that has
been untouched for a day.
"""

import os
import re
import secrets
import shutil
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

_SECONDS_A_DAY = 24 * 3600
_DESCRIPTOR_FOLDER = re.compile(r"/dev/fd|/proc/\d+(/task/\d+)?/fd")


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which replaces the path if the `with` ends well.

    For a stream it yields the path itself, so the caller must open it only once, and never seek.
    An OSError names the path that was asked for, and not the draft.
    """
    if is_stream(path):
        with _errors_naming(path):
            yield path
        return

    with _draft_for(path) as (draft, target):
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(target)


def require_replaceable(path: Path) -> None:
    """Raise OSError if a file at this path could not be written. One that exists is untouched."""
    with _draft_for(path):
        pass


def is_stream(path: Path) -> bool:
    """Tell whether a path is written directly: a pipe, a device, or an open file descriptor."""
    try:
        mode = path.stat().st_mode
    except OSError:
        return False
    if stat.S_ISDIR(mode):
        return False
    return not stat.S_ISREG(mode) or _names_a_descriptor(path)


def _names_a_descriptor(path: Path) -> bool:
    """Even if /dev/stdout leads to a regular file, its holder would not see a replacement."""
    while not _DESCRIPTOR_FOLDER.fullmatch(str(path.parent.resolve())):
        if not path.is_symlink():
            return False
        path = path.parent / path.readlink()
    return True


@contextmanager
def _draft_for(path: Path) -> Iterator[tuple[Path, Path]]:
    """Yield an empty draft and the file that it is for. The draft is deleted afterwards."""
    # This writes through a link, rather than over it. Path.resolve raises RuntimeError at a loop.
    target = Path(os.path.realpath(path))
    draft = target.parent / f".gpucomb-{secrets.token_hex(8)}.part"
    _delete_old_drafts(target.parent)
    try:
        with _errors_naming(path, draft, target):
            _create_draft(draft, target)
            yield draft, target
    finally:
        with suppress(OSError):
            draft.unlink()


def _create_draft(draft: Path, target: Path) -> None:
    """Create a draft that is at no moment open to more people than its target is."""
    try:
        existing = target.stat()
    except FileNotFoundError:  # but a loop of links is an error, and must not be replaced
        draft.touch(exist_ok=False)
        return
    target.open("r+b").close()  # a rename would ignore that it is read-only
    draft.touch(mode=0o600, exist_ok=False)
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(draft, -1, existing.st_gid)  # allowed to the group's members
            os.chown(draft, existing.st_uid, -1)  # allowed to root
    shutil.copymode(target, draft)


@contextmanager
def _errors_naming(path: Path, *other_names: Path) -> Iterator[None]:
    """Make an OSError name this path, if it names no file or one of the other names."""
    try:
        yield
    except OSError as error:
        if error.errno and error.filename in (None, *map(str, other_names)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


@lru_cache(maxsize=256)
def _delete_old_drafts(folder: Path) -> None:
    """Cached, so that a program that saves many files lists their folder only once."""
    for draft in folder.glob(".gpucomb-*.part"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _SECONDS_A_DAY:
                draft.unlink()
