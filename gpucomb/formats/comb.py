"""The .comb container: a JSON header and compressed blocks, under one running checksum."""

import json
import struct
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, NoReturn

from gpucomb import progress
from gpucomb.errors import FormatError, require_known_version

MAGIC, VERSION = b"\x89COMB\r\n\x1a", 1
BLOCK_BYTES = 1 << 22

_NUMBER = struct.Struct("<I")
_MOST_HEADER_BYTES = 1 << 16


def write(file: BinaryIO, header: dict[str, Any], blocks: Iterable[bytes]) -> None:
    checksum = 0

    def put(lead: bytes, data: bytes) -> None:
        nonlocal checksum
        record = lead + _NUMBER.pack(len(data)) + data
        checksum = zlib.crc32(record, checksum)
        file.write(record + _NUMBER.pack(checksum))

    put(MAGIC + _NUMBER.pack(VERSION), json.dumps(header, sort_keys=True).encode())
    for block in blocks:
        put(b"", zlib.compress(block, 1))


def is_comb(start: bytes) -> bool:
    """Also if it is cut short, or one byte of its magic is damaged, so that the error says so."""
    wrong = sum(ours != theirs for ours, theirs in zip(MAGIC, start, strict=False))
    return bool(start) and wrong <= (len(start) >= len(MAGIC))


class Reader:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._checksum = file, 0
        if self._take(len(MAGIC)) != MAGIC:
            raise FormatError("its first 8 bytes are damaged")
        if (version := self._number()) != VERSION:
            self._refuse_version(version)
        text = self._record(_MOST_HEADER_BYTES)
        try:
            header = json.loads(text.decode())
        except (RecursionError, ValueError) as error:
            raise FormatError(f"the header, at byte 16, is not JSON ({error})") from None
        if not isinstance(header, dict):
            raise FormatError("the header, at byte 16, is not a JSON object")
        self.header: dict[str, Any] = header
        self._body = file.tell(), self._checksum

    def blocks(self, sizes: Iterable[int], task: str, total: int) -> Iterator[bytes]:
        """Blocks of exactly these sizes, and then the end. They can be read more than once."""
        position, self._checksum = self._body
        self._file.seek(position)
        for done, size in enumerate(sizes):
            progress.report(task, done, total)
            place, inflater = self._file.tell(), zlib.decompressobj()
            try:
                block = inflater.decompress(self._record(size + size // 100 + 100), size + 1)
            except zlib.error as error:
                raise FormatError(f"the block at byte {place} does not inflate ({error})") from None
            if len(block) != size or not inflater.eof or inflater.unused_data:
                raise FormatError(f"the block at byte {place} does not hold the {size} bytes due")
            yield block
        if self._file.read(1):
            raise FormatError(f"there is more after its end, at byte {self._file.tell() - 1}")

    def _refuse_version(self, version: int) -> NoReturn:
        """Tell a later release from damage: if the header's checksum is right for our own version,
        then that is what was written."""
        self._checksum = zlib.crc32(MAGIC + _NUMBER.pack(VERSION))
        try:
            self._record(_MOST_HEADER_BYTES)
        except FormatError:
            require_known_version("the format, at byte 8,", version, VERSION)
        raise FormatError(f"it is damaged at byte 8, which gives format version {version}")

    def _record(self, most: int) -> bytes:
        place = self._file.tell()
        if (size := self._number()) > most:
            raise FormatError(f"it is damaged at byte {place}: a length of {size} is too large")
        data, expected = self._take(size), self._checksum
        if self._number() != expected:
            raise FormatError(f"the checksum of bytes {place} to {self._file.tell()} is wrong")
        self._checksum = expected
        return data

    def _number(self) -> int:
        return int(_NUMBER.unpack(self._take(_NUMBER.size))[0])

    def _take(self, size: int) -> bytes:
        if len(data := self._file.read(size)) < size:
            raise FormatError(f"it is cut short, at byte {self._file.tell()}")
        self._checksum = zlib.crc32(data, self._checksum)
        return data
