"""The .comb container: a magic number, a version, a JSON header, and then compressed chunks.

The header and each chunk are stored as a record: a length, the bytes, and a checksum. That is a
running CRC-32 of everything before it but the earlier checksums, so it also catches records that
are swapped or missing. mines_save.py and beams_save.py say what the chunks hold.
"""

import json
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, BinaryIO, NoReturn

from gpucomb.errors import FormatError, require_known_version
from gpucomb.formats import compression
from gpucomb.system import progress

MAGIC = b"\x89COMB\r\n\x1a"
VERSION = 2
# Before compression. It is part of the format, since a reader works out each chunk's size from it.
CHUNK_BYTES = 1 << 22

_UINT32 = struct.Struct("<I")
_MAX_HEADER_BYTES = 1 << 16
# How to decompress a chunk, by each version that can be read. They differ in nothing else here.
_DECOMPRESSORS = {1: compression.inflate, 2: compression.decompress}


def write(file: BinaryIO, header: dict[str, Any], chunks: Iterable[bytes | memoryview]) -> None:
    """Write a whole .comb, with only a few chunks in memory at a time."""
    start = MAGIC + _UINT32.pack(VERSION)
    file.write(start)
    header_bytes = json.dumps(header, sort_keys=True).encode()
    checksum = _write_record(file, header_bytes, zlib.crc32(start))
    for frame in compression.in_threads(partial(compression.compress, chunk) for chunk in chunks):
        checksum = _write_record(file, frame, checksum)


def _write_record(file: BinaryIO, data: bytes, checksum: int) -> int:
    """Write one record, and return the running checksum after it."""
    length = _UINT32.pack(len(data))
    checksum = zlib.crc32(data, zlib.crc32(length, checksum))
    for part in (length, data, _UINT32.pack(checksum)):
        file.write(part)
    return checksum


def starts_as_comb(start: bytes) -> bool:
    """Tell whether a file's first bytes are those of a .comb, even one that is cut short."""
    return bool(start) and MAGIC.startswith(start[: len(MAGIC)])


@contextmanager
def checking_header() -> Iterator[None]:
    """Raise FormatError for a header's field that is missing or wrong, inside a `with`."""
    try:
        yield
    except KeyError as error:
        raise FormatError(f"the header, at byte 16, lacks {error}") from None
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        raise FormatError(f"the header, at byte 16, is wrong: {error}") from None


class Reader:
    """Reads a .comb from a seekable file. Creating one reads and checks its `header`.

    Any damage raises FormatError, with the offset at which it was found.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._checksum = 0
        if self._read(len(MAGIC)) != MAGIC:
            raise FormatError("its first 8 bytes are damaged")
        version = self._read_uint32()
        if version not in _DECOMPRESSORS:
            self._refuse_version(version)
        self._decompress = _DECOMPRESSORS[version]
        self.header = self._read_header()
        self._first_chunk_offset = file.tell()
        self._header_checksum = self._checksum

    def chunks(self, sizes: Iterable[int], task: str, total: int) -> Iterator[bytes]:
        """Yield the decompressed chunks, which must have exactly these sizes and end the file.

        Each call starts again from the first chunk. Progress is reported as `task`, out of `total`.
        """
        self._file.seek(self._first_chunk_offset)
        self._checksum = self._header_checksum
        for done, chunk in enumerate(compression.in_threads(self._tasks(sizes))):
            progress.report(task, done, total)
            yield chunk
        if self._file.read(1):
            raise FormatError(f"there is more after its end, at byte {self._file.tell() - 1}")

    def _read_header(self) -> dict[str, Any]:
        data = self._read_record(_MAX_HEADER_BYTES)
        try:
            header = json.loads(data.decode())
        except (RecursionError, ValueError) as error:
            raise FormatError(f"the header, at byte 16, is not JSON ({error})") from None
        if not isinstance(header, dict):
            raise FormatError("the header, at byte 16, is not a JSON object")
        return header

    def _tasks(self, sizes: Iterable[int]) -> Iterator[compression.Task]:
        """Read each chunk's record, and yield the task that decompresses it.

        Records are read ahead of their tasks. A damaged record therefore becomes a task that
        raises, so that the error reported is always the first in the file.
        """
        for size in sizes:
            offset = self._file.tell()
            try:
                # Data that does not compress grows a little.
                record = self._read_record(max_size=size + size // 100 + 100)
            except FormatError as error:
                yield partial(_raise, error)
                return
            yield partial(self._decompressed, record, size, offset)

    def _decompressed(self, record: bytes, size: int, offset: int) -> bytes:
        chunk = self._decompress(record, size)
        if chunk is None:
            raise FormatError(f"the block at byte {offset} does not hold the {size} bytes due")
        return chunk

    def _refuse_version(self, version: int) -> NoReturn:
        """Raise the right error for an unknown version: a later release, or a damaged field.

        The field is damaged if the header's checksum is right for a version that we know.
        """
        for known in _DECOMPRESSORS:
            self._file.seek(len(MAGIC) + _UINT32.size)
            self._checksum = zlib.crc32(MAGIC + _UINT32.pack(known))
            with suppress(FormatError):
                self._read_record(_MAX_HEADER_BYTES)
                break
        else:
            require_known_version("the format, at byte 8,", version, VERSION)
        raise FormatError(f"it is damaged at byte 8, which gives format version {version}")

    def _read_record(self, max_size: int) -> bytes:
        offset = self._file.tell()
        size = self._read_uint32()
        if size > max_size:
            raise FormatError(f"it is damaged at byte {offset}: a length of {size} is too large")
        data = self._read(size)
        expected = self._checksum
        if self._read_uint32() != expected:
            raise FormatError(f"the checksum of bytes {offset} to {self._file.tell()} is wrong")
        self._checksum = expected  # a stored checksum is not part of the next one
        return data

    def _read_uint32(self) -> int:
        return int(_UINT32.unpack(self._read(_UINT32.size))[0])

    def _read(self, size: int) -> bytes:
        """Read exactly this many bytes, and add them to the running checksum."""
        data = self._file.read(size)
        if len(data) < size:
            raise FormatError(f"it is cut short, at byte {self._file.tell()}")
        self._checksum = zlib.crc32(data, self._checksum)
        return data


def _raise(error: Exception) -> NoReturn:
    raise error
