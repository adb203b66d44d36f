"""Streams of a test's own. A system device is never used, since wrong code would replace it."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def read_fifo(path):
    """Make a FIFO, and yield a buffer that holds all that it was sent once the `with` ends."""
    os.mkfifo(path)
    reader = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    os.set_blocking(reader, True)
    received = bytearray()
    with os.fdopen(reader, "rb") as file, ThreadPoolExecutor(1) as pool:
        with path.open("wb"):  # until this is closed, the reader waits for more
            reading = pool.submit(file.read)
            yield received
        received += reading.result()
    assert path.is_fifo()
