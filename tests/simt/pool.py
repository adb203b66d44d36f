"""The bookkeeping of CuPy's memory pool on one card. The bytes themselves are in machine.py.

Like CuPy's, it keeps what has been freed, and serves later requests from that. A chunk that a
smaller request has split cannot go back to the card while any part of it is in use.
"""

from dataclasses import dataclass

_LEAST_KEPT_BYTES = 1 << 20  # smaller chunks go back at once, to keep the search short


@dataclass(eq=False)
class Chunk:
    """Memory that the pool took from the card in one piece."""

    size: int
    used: int = 0


class Pool:
    """`total_bytes` is what the card counts as used, and `used_bytes` what arrays hold."""

    def __init__(self):
        self.total_bytes = 0
        self.used_bytes = 0
        self._kept = []

    def take(self, size, limit):
        """Return the chunk that serves a request, or None if `limit` leaves no room."""
        roomy = [chunk for chunk in self._kept if chunk.size - chunk.used >= size > 0]
        if roomy:
            chunk = min(roomy, key=lambda chunk: chunk.size - chunk.used)
        else:
            if self.total_bytes + size > limit:
                self.free_all_blocks()
            if self.total_bytes + size > limit:
                return None
            chunk = Chunk(size)
            self.total_bytes += size
            if size >= _LEAST_KEPT_BYTES:
                self._kept.append(chunk)
        chunk.used += size
        self.used_bytes += size
        return chunk

    def give_back(self, chunk, size):
        """Free what `take` gave."""
        chunk.used -= size
        self.used_bytes -= size
        if chunk.size < _LEAST_KEPT_BYTES:
            self.total_bytes -= chunk.size

    def free_all_blocks(self):
        """Return to the card every chunk of which nothing is in use."""
        for chunk in [chunk for chunk in self._kept if chunk.used == 0]:
            self._kept.remove(chunk)
            self.total_bytes -= chunk.size
