"""Writing a file so that the old one or the new one is whole, whenever the writing stops."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the path's place if the block ends well."""
    target = path.resolve()  # write through a link, rather than over it
    draft = target.with_name(f".gpucomb-{secrets.token_hex(6)}.part")
    try:
        if target.exists():
            target.open("r+b").close()  # a rename would ignore that it is read-only
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft), str(target)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
