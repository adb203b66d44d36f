"""Opening a file by what it holds, and saving one by its suffix."""

import codecs
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Generic, NamedTuple, TypeVar

from gpucomb import memory, validate
from gpucomb.atomic_write import atomic_write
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

_BYTES_A_CHARACTER = 12  # that reading a text may need


Kind = TypeVar("Kind", Game, Beams)


class Opened(NamedTuple, Generic[Kind]):
    game: Kind
    metadata: Any = None  # what the window stored with a .comb


def load(
    path: str | os.PathLike[str], grid: str | None = None, backend: str = "auto"
) -> Game | Beams:
    """Open a .comb, an MBF, a game ID or a text grid, and return the game that it holds.

    Args:
        path: The file. Its contents decide the format, not its name.
        grid: "hex" or "square", for a text that names none. The default is square.
        backend: As for Game().

    A damaged or unknown file raises FormatError, with the cause and the place.
    """
    path = validate.path(path)
    grid = None if grid is None else validate.choice("grid", grid, GRIDS)
    check_backend_name(backend)
    needs_no_card = holds_beams(path)
    return open_any(path, open_backend("cpu" if needs_no_card else backend), grid)[0]


def open_as(
    kind: type[Kind], path: Path, backend: Backend, grid: str | None = None, lives: int | None = 1
) -> Opened[Kind]:
    """Open a file that must hold this kind of game."""
    game, metadata = open_any(path, backend, grid, lives)
    if not isinstance(game, kind):
        other = "a Beams puzzle: `gpucomb beams` opens it" if kind is Game else "no Beams puzzle"
        raise FormatError(f"{path}: it holds {other}")
    return Opened(game, metadata)


def holds_beams(path: Path) -> bool:
    """Trouble is left for whoever opens it to report."""
    with suppress(OSError, FormatError):
        if path.is_file():  # a pipe can be read only once
            with path.open("rb") as file:
                return comb.Reader(file).header.get("kind") == "beams"
    return False


def open_any(
    path: Path, backend: Backend, grid: str | None = None, lives: int | None = 1
) -> tuple[Game | Beams, Any]:
    """A file's game and its metadata. `grid` and `lives` are for a file that holds only a layout."""
    with path.open("rb") as file, _naming(str(path)):
        start = file.read(mbf.MOST_BYTES + 1)
        if start.startswith(comb.MAGIC) or (comb.is_comb(start) and not _is_mbf(start)):
            reader = comb.Reader(_rewound(file, start))
            is_beams = reader.header.get("kind") == "beams"
            game = (
                beams_save.read_puzzle(reader)
                if is_beams
                else mines_save.read_game(reader, backend)
            )
            return game, reader.header.get("notes")
        return _game_on(_read_layout(file, start, grid), lives, backend), None


def open_text(text: str, backend: Backend) -> Game:
    with _naming("the pasted text"):
        return _game_on(_read_text(text, None), 1, backend)


def save(game: Game | Beams, path: AnyPath, metadata: dict[str, Any] | None = None) -> None:
    path = validate.path(path)
    suffix = path.suffix.lower()
    if isinstance(game, Beams):
        if suffix != ".comb":
            raise ValueError(f"path must end in .comb for Beams, and {str(path)!r} does not")
        with atomic_write(path) as draft, draft.open("wb") as file:
            beams_save.write_puzzle(file, game, metadata or {})
        return
    if suffix not in (".comb", ".mbf", ".txt"):
        raise ValueError(f"path must end in .comb, .mbf or .txt, and {str(path)!r} does not")
    with state_of(game).lock, atomic_write(path) as draft, draft.open("wb") as file:
        if suffix == ".comb":
            mines_save.write_game(file, game, metadata or {})
        elif suffix == ".mbf":
            file.write(mbf.mbf_of(game))
        else:
            for piece in text_grid.text_of(game):
                file.write(piece.encode())


@contextmanager
def _naming(source: str) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise type(error)(f"{source}: {error}") from None


def _rewound(file: BinaryIO, start: bytes) -> BinaryIO:
    if not file.seekable():  # a pipe
        return io.BytesIO(start + file.read())
    file.seek(0)
    return file


def _is_mbf(data: bytes) -> bool:
    with suppress(FormatError):
        return bool(mbf.read_mbf(data))
    return False


def _read_layout(file: BinaryIO, start: bytes, grid: str | None) -> Layout:
    if _is_mbf(start):
        return mbf.read_mbf(start)
    marked = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not marked and re.search(rb"[\x00-\x08\x0e-\x19\x1b-\x1f]", start):
        with _naming("it is neither a .comb nor text, and not a whole MBF"):
            return mbf.read_mbf(start)
    memory.require_on_host(
        _BYTES_A_CHARACTER * os.fstat(file.fileno()).st_size, "reading this text"
    )
    return _read_text(
        (start + file.read()).decode("utf-16" if marked else "utf-8-sig", "replace"), grid
    )


def _read_text(text: str, grid: str | None) -> Layout:
    if not text.strip():
        raise FormatError("it is empty, from byte 0 on")
    if game_id := tatham.find_game_id(text):
        return tatham.read_game_id(game_id)
    data = mbf.hex_bytes(text)
    # Bytes written apart, or with letters, can be nothing else; plain digits may be a grid.
    if data and (_is_mbf(data) or re.search(r"[a-fA-F]|\w\w +\w\w +\w\w +\w\w", text)):
        layout = mbf.read_mbf(data)
        if re.fullmatch(r"[01]+(\s*\n\s*[01]+)+", text.strip()):
            raise FormatError("from line 1 on it is ambiguous: MBF in hex, or a grid of 0 and 1")
        return layout
    return text_grid.read_text_grid(text, grid)


def _game_on(layout: Layout, lives: int | None, backend: Backend) -> Game:
    game = game_of(GameState.from_mines(backend, layout.mines, layout.grid, lives))
    if layout.first:
        game.reveal(*layout.first)
    return game
