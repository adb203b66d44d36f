"""Writing a file so that the old one or the new one is whole, whenever the writing stops."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a temporary file to write, which replaces the path if the `with` ends well.

    An OSError names the path that was asked for, and not the temporary one.
    """
    target = path.resolve()  # write through a link, rather than over it
    temp_path = target.with_name(f".gpucomb-{secrets.token_hex(6)}.part")
    try:
        if target.exists():
            target.open("r+b").close()  # a rename would ignore that it is read-only
        temp_path.touch(exist_ok=False)
        yield temp_path
        with temp_path.open("r+b") as written:
            os.fsync(written.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(target, temp_path)
        temp_path.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(temp_path), str(target)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        with suppress(OSError):
            temp_path.unlink()
