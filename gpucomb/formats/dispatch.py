"""Choosing a file's format: by its contents on opening, and by its suffix on saving."""

from __future__ import annotations

import codecs
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Generic, NamedTuple, TypeVar

from gpucomb import memory, validate
from gpucomb.atomic_write import atomic_write, is_stream
from gpucomb.beams.puzzle import Beams
from gpucomb.compute.protocols import Backend
from gpucomb.compute.select import check_backend_name, open_backend
from gpucomb.errors import FormatError
from gpucomb.formats import beams_save, comb, mbf, mines_save, tatham, text_grid
from gpucomb.formats.layout import Layout
from gpucomb.grid import GRIDS
from gpucomb.mines.game import Game, game_of, state_of
from gpucomb.mines.state import GameState

AnyPath = str | os.PathLike[str]
Kind = TypeVar("Kind", Game, Beams)

# The memory that reading a text may need, for each byte of the file.
_MEMORY_PER_TEXT_BYTE = 12
# The control characters that no text holds: all but white space and DOS's end of file.
_BINARY_BYTE = re.compile(rb"[\x00-\x08\x0e-\x19\x1b-\x1f]")
# Hex with letters, or with its bytes written apart, cannot be a grid.
_SURELY_HEX = re.compile(r"[a-fA-F]|\w\w +\w\w +\w\w +\w\w")
_GRID_OF_BITS = re.compile(r"[01]+(\s*\n\s*[01]+)+")


class Opened(NamedTuple, Generic[Kind]):
    """A game that was read from a file, and the metadata that was saved with it, if any."""

    game: Kind
    metadata: Any = None


def load(
    path: str | os.PathLike[str], grid: str | None = None, backend: str = "auto"
) -> Game | Beams:
    """Open a saved game, or a layout from another program.

    The file may be a .comb, an MBF (as bytes or in hex), a game ID from Simon Tatham's Mines, or a
    text grid with * for a mine and . for a safe cell.

    Args:
        path: The file. Its contents decide the format, not its name.
        grid: "hex" or "square", for a text grid that names neither. The default is square.
        backend: "auto", "cpu", "cuda" or "cuda:N", as for Game().

    Returns:
        A Beams if the file holds a Beams puzzle, and otherwise a Game. A .comb carries on where it
        was saved, with no undo history. Any other format gives a new game with one life, in which
        a game ID's first click has been played.

    Raises:
        FormatError: If the file is damaged, unknown, or from a later release. The message gives
            the cause and the place.
        OSError: If the file cannot be read.
        TypeError, ValueError: If an argument is not one of the above.
        BackendError: If CUDA was asked for, and cannot run.
        MemoryError: If the board does not fit.
    """
    path = validate.path(path)
    if grid is not None:
        grid = validate.choice("grid", grid, GRIDS)
    check_backend_name(backend)
    if holds_beams(path):
        backend = "cpu"  # a puzzle lives on the host, so there is no need to start CUDA
    game, _ = open_any(path, open_backend(backend), grid)
    return game


def open_as(
    kind: type[Kind], path: Path, backend: Backend, grid: str | None = None, lives: int | None = 1
) -> Opened[Kind]:
    """Open a file as `open_any` does, but raise FormatError if it holds the other kind of game."""
    game, metadata = open_any(path, backend, grid, lives)
    if not isinstance(game, kind):
        other = "a Beams puzzle: `gpucomb beams` opens it" if kind is Game else "no Beams puzzle"
        raise FormatError(f"{path}: it holds {other}")
    return Opened(game, metadata)


def holds_beams(path: Path) -> bool:
    """Tell whether a file is a Beams save. One that cannot be read is not; opening it says why."""
    with suppress(OSError, FormatError):
        if path.is_file():  # a pipe can be read only once
            with path.open("rb") as file:
                return comb.Reader(file).header.get("kind") == "beams"
    return False


def open_any(
    path: Path, backend: Backend, grid: str | None = None, lives: int | None = 1
) -> tuple[Game | Beams, Any]:
    """Return a file's game and its metadata. `grid` and `lives` apply only to a bare layout."""
    with path.open("rb") as file, _prefix_errors(str(path)):
        start = file.read(mbf.MAX_BYTES + 1)  # enough to tell a whole MBF from a longer file
        if not _is_comb(start):
            return _new_game(_read_layout(file, start, grid), lives, backend), None
        reader = comb.Reader(_rewound(file, start))
        metadata = reader.header.get("notes")
        if reader.header.get("kind") == "beams":
            return beams_save.read_puzzle(reader), metadata
        return mines_save.read_game(reader, backend), metadata


def open_text(text: str, backend: Backend) -> Game:
    """Make a game from pasted text: a game ID, an MBF in hex, or a text grid."""
    with _prefix_errors("the pasted text"):
        return _new_game(_read_text(text, grid=None), lives=1, backend=backend)


def save(game: Game | Beams, path: AnyPath, metadata: dict[str, Any] | None = None) -> None:
    """Save a game atomically, in the format that the suffix names. Only a .comb keeps metadata."""
    path = validate.path(path)
    if isinstance(game, Beams):
        _save_beams(game, path, metadata or {})
    else:
        _save_mines(game, path, metadata or {})


def _format_suffix(path: Path) -> str:
    """The suffix that chooses the format. A stream with none, such as /dev/stdout, gets a .comb."""
    if not path.suffix and is_stream(path):
        return ".comb"
    return path.suffix.lower()


def _save_beams(puzzle: Beams, path: Path, metadata: dict[str, Any]) -> None:
    if _format_suffix(path) != ".comb":
        raise ValueError(f"path must end in .comb for Beams, and {str(path)!r} does not")
    with atomic_write(path) as temp_path, temp_path.open("wb") as file:
        beams_save.write_puzzle(file, puzzle, metadata)


def _save_mines(game: Game, path: Path, metadata: dict[str, Any]) -> None:
    suffix = _format_suffix(path)
    if suffix not in (".comb", ".mbf", ".txt"):
        raise ValueError(f"path must end in .comb, .mbf or .txt, and {str(path)!r} does not")
    with state_of(game).lock, atomic_write(path) as temp_path, temp_path.open("wb") as file:
        if suffix == ".comb":
            mines_save.write_game(file, game, metadata)
        elif suffix == ".mbf":
            file.write(mbf.mbf_of(game))
        else:
            for piece in text_grid.text_of(game):
                file.write(piece.encode())


@contextmanager
def _prefix_errors(prefix: str) -> Iterator[None]:
    """Put a prefix, such as the file's name, on any FormatError from inside the `with`."""
    try:
        yield
    except FormatError as error:
        raise type(error)(f"{prefix}: {error}") from None


def _is_comb(start: bytes) -> bool:
    """A damaged magic number counts too, unless the bytes happen to be a valid MBF."""
    if start.startswith(comb.MAGIC):
        return True
    return comb.resembles_comb(start) and not mbf.is_mbf(start)


def _rewound(file: BinaryIO, start: bytes) -> BinaryIO:
    """A seekable file at offset 0, given one from which `start` has been read."""
    if not file.seekable():  # a pipe
        return io.BytesIO(start + file.read())
    file.seek(0)
    return file


def _read_layout(file: BinaryIO, start: bytes, grid: str | None) -> Layout:
    """Read a binary MBF or any kind of text, from a file whose `start` has been read."""
    if mbf.is_mbf(start):
        return mbf.read_mbf(start)
    is_utf16 = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not is_utf16 and _BINARY_BYTE.search(start):
        with _prefix_errors("it is neither a .comb nor text, and not a whole MBF"):
            return mbf.read_mbf(start)  # which raises, and says what is wrong
    file_size = os.fstat(file.fileno()).st_size
    memory.require_on_host(_MEMORY_PER_TEXT_BYTE * file_size, "reading this text")
    # A title in another encoding does no harm, so bytes that do not decode are replaced.
    encoding = "utf-16" if is_utf16 else "utf-8-sig"
    return _read_text((start + file.read()).decode(encoding, errors="replace"), grid)


def _read_text(text: str, grid: str | None) -> Layout:
    """Read a game ID, an MBF in hex or a text grid, whichever the text is."""
    if not text.strip():
        raise FormatError("it is empty, from byte 0 on")
    game_id = tatham.find_game_id(text)
    if game_id:
        return tatham.read_game_id(game_id)
    data = mbf.hex_bytes(text)
    # Plain digits may be a grid, so they are taken as hex only if they make a valid MBF.
    if data and (mbf.is_mbf(data) or _SURELY_HEX.search(text)):
        layout = mbf.read_mbf(data)
        if _GRID_OF_BITS.fullmatch(text.strip()):
            raise FormatError("from line 1 on it is ambiguous: MBF in hex, or a grid of 0 and 1")
        return layout
    return text_grid.read_text_grid(text, grid)


def _new_game(layout: Layout, lives: int | None, backend: Backend) -> Game:
    game = game_of(GameState.from_mines(backend, layout.mines, layout.grid, lives))
    if layout.first is not None:
        game.reveal(*layout.first)
    return game
