"""The lock beside each autosave, which the window or terminal that plays the game holds.

The system lets go of a lock when its process ends, so none is ever stale. A lock's file is empty,
so a full disk has room for it.
"""

from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout


def try_lock(save: Path) -> BaseFileLock | None:
    """Lock an autosave, and return the lock. Return None if the autosave is in use.

    Any other failure raises OSError.
    """
    lock = FileLock(save.with_suffix(".lock"), thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


def unlock(lock: BaseFileLock) -> None:
    """Let go of a lock, and leave no file behind."""
    with suppress(OSError):  # Windows cannot delete an open file
        Path(lock.lock_file).unlink()
    lock.release()


def is_locked(save: Path) -> bool:
    """Return whether an autosave is in use. This creates no file, so it works on any disk."""
    if not save.with_suffix(".lock").exists():
        return False
    lock = try_lock(save)
    if lock is not None:
        unlock(lock)
    return lock is None
