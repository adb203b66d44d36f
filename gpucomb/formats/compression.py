"""Compressing the chunks of a .comb, and doing that on a few threads in bounded memory."""

import os
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

Task = Callable[[], bytes]

_LEVEL = 1  # the fastest that still has entropy coding, since a board may take gigabytes
_THREADS = min(4, os.cpu_count() or 1)  # more would only wait for the thread that has the file


def compress(chunk: bytes | memoryview) -> bytes:
    """Compress a chunk into one Zstandard frame, which states the chunk's size."""
    import zstandard  # here, so that a program that opens no file runs without it

    return zstandard.compress(chunk, _LEVEL)


def decompress(frame: bytes, size: int) -> bytes | None:
    """Undo `compress`, in bounded memory. Return None unless the frame holds `size` bytes."""
    import zstandard

    try:
        if zstandard.frame_content_size(frame) != size:
            return None
        return zstandard.ZstdDecompressor().decompress(frame, allow_extra_data=False)
    except zstandard.ZstdError:
        return None


def inflate(stream: bytes, size: int) -> bytes | None:
    """Decompress a zlib stream, as version 1 has. Return None unless it holds `size` bytes."""
    inflater = zlib.decompressobj()
    try:
        chunk = inflater.decompress(stream, max_length=size + 1)
    except zlib.error:
        return None
    return chunk if len(chunk) == size and inflater.eof and not inflater.unused_data else None


def in_threads(tasks: Iterable[Task]) -> Iterator[bytes]:
    """Run tasks on a few threads, and yield their results in order.

    Tasks are taken from `tasks` in the caller's thread, and only a few ahead of the results.
    """
    with ThreadPoolExecutor(_THREADS) as pool:
        results: deque[Task] = deque()
        for task in tasks:
            try:
                results.append(pool.submit(task).result)
            except RuntimeError:  # Python is exiting, and a save from `atexit` gets no threads
                results.append(task)
            if len(results) > _THREADS:
                yield results.popleft()()
        while results:
            yield results.popleft()()
