"""Choosing a file's format: by its contents on opening, and by its suffix on saving."""

from __future__ import annotations

import codecs
import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, Generic, NamedTuple, TypeVar

from gpucomb import validate
from gpucomb.beams.puzzle import Beams
from gpucomb.compute.protocols import Backend
from gpucomb.compute.select import check_backend_name, open_backend
from gpucomb.errors import FormatError, UnknownFormatError
from gpucomb.formats import (
    beams_save,
    comb,
    mbf,
    mine_file,
    mines_save,
    printed,
    pttacg,
    replays,
    tatham,
    text_grid,
    text_lines,
    text_notes,
)
from gpucomb.formats.layout import Layout, new_game, unknown_kind
from gpucomb.grid import GRIDS
from gpucomb.mines.game import Game, Integer, state_of
from gpucomb.mines.position import Position
from gpucomb.system import memory
from gpucomb.system.atomic_write import atomic_write, is_stream

AnyPath = str | os.PathLike[str]
Kind = TypeVar("Kind", Game, Beams)

# The control characters that no text holds: all but white space and DOS's end of file.
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19\x1b-\x1f]")
# Hex with letters, or with its bytes written apart, cannot be a grid. F may be a flag.
_SURELY_HEX = re.compile(r"[a-fA-E]|\w\w +\w\w +\w\w +\w\w")

_REPORT_START = re.compile(rb'\{\s*\n\s*"')


class Opened(NamedTuple, Generic[Kind]):
    """A game that was read from a file, and the metadata that was saved with it, if any."""

    game: Kind
    metadata: Any = None


def load(
    path: str | os.PathLike[str], grid: str | None = None, backend: str = "auto"
) -> Game | Beams | Position:
    """Open a saved game, or a layout or a position from another program.

    The file may be a .comb, an MBF (as bytes or in hex), a game ID from Simon Tatham's Mines, a
    PTTACG link, a .mine, what `print(game)` writes, or a text grid: either * for a mine and . for
    a safe cell, or digits with # for a hidden cell and F for a flag.

    Args:
        path: The file. Its contents decide the format, except that a replay's name must end in
            .avf, .rmv, .evf or .mvf. A replay gives the finished game, with its moves.
        grid: "hex" or "square", for a text grid that names neither. The default is square.
        backend: "auto", "cpu", "cuda" or "cuda:N", as for Game().

    Returns:
        A Beams if the file holds a Beams puzzle, a Position if it does not say where the mines are,
        and otherwise a Game. A .comb carries on where it was saved, with no undo history. Any other
        format gives a new game with one life, in which a game ID's first click has been played,
        and a .mine's cells are open and flagged.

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
    return open_any(path, open_backend(backend), grid)[0]


def open_as(
    kind: type[Kind], path: Path, backend: Backend, grid: str | None = None, lives: int | None = 1
) -> Opened[Kind]:
    """Return the Game or the Beams in a file. Raises FormatError if it holds another `kind`."""
    game, metadata = open_any(path, backend, grid, lives)
    if kind is Game and isinstance(game, Position):
        raise FormatError(
            f"{path}: it holds a position, with no mines to play on: `gpucomb analyse` reads it"
        )
    if not isinstance(game, kind):
        other = "a Beams puzzle: `gpucomb beams` opens it" if kind is Game else "no Beams puzzle"
        raise FormatError(f"{path}: it holds {other}")
    return Opened(game, metadata)


def require_minesweeper(board: Game | Beams | Position, name: object) -> Game | Position:
    """Return `board`, unless it is a Beams puzzle. That raises a FormatError with this `name`."""
    if isinstance(board, Beams):
        raise FormatError(f"{name}: it holds a Beams puzzle: `gpucomb beams` opens it")
    return board


def holds_beams(path: Path) -> bool:
    """Tell whether a file is a Beams save. An unreadable file gives False, and no error."""
    with suppress(OSError, FormatError):
        if path.is_file():  # a pipe can be read only once
            with path.open("rb") as file:
                return comb.Reader(file).header.get("kind") == "beams"
    return False


def require_no_board(path: Path) -> None:
    """Raise FileExistsError if a report or a picture at this path would replace a board.

    A damaged board counts too, since its owner can mend it.
    """
    if not path.is_file() or is_stream(path):
        return
    with path.open("rb") as file:
        start = file.read(mbf.MAX_BYTES + 1)
    if not start.strip() or _REPORT_START.match(start):  # whose lists of numbers look like rows
        return
    try:
        if not (comb.starts_as_comb(start) or replays.is_replay(path)):
            _read_board(io.BytesIO(), start, grid=None)
    except UnknownFormatError:
        return
    except FormatError:
        pass
    raise FileExistsError(f"{path} holds a board, which a report or a picture would replace")


def open_any(
    path: Path, backend: Backend, grid: str | None = None, lives: int | None = 1
) -> tuple[Game | Beams | Position, Any]:
    """Return what a file holds, and its metadata.

    `grid` applies only to a text that shows none, and `lives` only to a bare layout.
    """
    if replays.is_replay(path):
        return replays.read_replay(path, backend), None
    with path.open("rb") as file:
        return open_stream(file, str(path), backend, grid, lives)


def open_stream(
    file: BinaryIO, name: str, backend: Backend, grid: str | None = None, lives: int | None = 1
) -> tuple[Game | Beams | Position, Any]:
    """Return what a buffered file holds, and its metadata. The file may be a pipe.

    A FormatError's message starts with `name`. The other arguments are those of `open_any`.
    """
    with _prefix_errors(name):
        start = file.read(mbf.MAX_BYTES + 1)  # enough to tell a whole MBF from a longer file
        if not comb.starts_as_comb(start):
            return _game_or_position(_read_board(file, start, grid), lives, backend), None
        reader = comb.Reader(_rewound(file, start))
        metadata = reader.header.get("notes")
        if reader.header.get("kind") == "beams":
            return beams_save.read_puzzle(reader), metadata
        return mines_save.read_game(reader, backend), metadata


def open_text(text: str, backend: Backend) -> Game | Position:
    """Make a game or a position from pasted text, in any format that is text."""
    with _prefix_errors("the pasted text"):
        return _game_or_position(_read_text(_pieces(text), grid=None), lives=1, backend=backend)


def position_from_text(text: str, mines: Integer | None, grid: str | None) -> Position:
    """Read a position. See `Position.from_text`."""
    validate.instance("text", text, str)
    if grid is not None:
        grid = validate.choice("grid", grid, GRIDS)
    if mines is not None:
        mines = validate.integer("mines", mines, "a count of 0 or more, or None", 0)
    with _prefix_errors("the text"):
        board = _read_text(_pieces(text), grid, expects_position=True)
        position = board.position if isinstance(board, Layout) else board
        if position is None:
            raise FormatError(
                "from line 1 on it is a layout, and no position: no cell is hidden (#) or "
                "flagged (F). gpucomb.load opens a layout"
            )
    if grid not in (None, position.grid):
        raise ValueError(f"grid is {grid!r}, but the text holds a {position.grid} board")
    if mines is None:
        return position
    if position.mines not in (None, mines):
        raise ValueError(f"mines is {mines}, but the text gives a total of {position.mines}")
    return Position(position.symbols(), mines, grid=position.grid)


def save(
    game: Game | Beams | Position, path: AnyPath, metadata: dict[str, Any] | None = None
) -> None:
    """Save atomically, in the format that the suffix names. Only a .comb keeps metadata."""
    path = validate.path(path)
    if isinstance(game, Beams):
        suffixes, listed = [".comb"], ".comb for Beams"
    elif isinstance(game, Position):
        suffixes, listed = [".txt", ".mine"], ".mine or .txt for a position"
    else:
        suffixes, listed = [".comb", ".mbf", ".txt"], ".comb, .mbf or .txt"
    # A stream, such as /dev/stdout, may have no suffix.
    suffix = suffixes[0] if not path.suffix and is_stream(path) else path.suffix.lower()
    if suffix not in suffixes:
        raise ValueError(f"path must end in {listed}, and {str(path)!r} does not")

    lock = state_of(game).lock if isinstance(game, Game) else nullcontext()
    with lock, atomic_write(path) as temp_path, temp_path.open("wb") as file:
        if isinstance(game, Beams):
            beams_save.write_puzzle(file, game, metadata or {})
        elif isinstance(game, Position):
            as_text = mine_file.mine_text if suffix == ".mine" else text_grid.position_text
            file.write(as_text(game).encode())
        elif suffix == ".comb":
            mines_save.write_game(file, game, metadata or {})
        elif suffix == ".mbf":
            file.write(mbf.mbf_of(game))
        else:
            file.writelines(piece.encode() for piece in text_grid.text_of(game))


@contextmanager
def _prefix_errors(prefix: str) -> Iterator[None]:
    """Put a prefix, such as the file's name, on any FormatError from inside the `with`."""
    try:
        yield
    except FormatError as error:
        raise type(error)(f"{prefix}: {error}") from None


def _rewound(file: BinaryIO, start: bytes) -> BinaryIO:
    """Return a seekable file at the start of a .comb. `start` has been read from `file`."""
    if file.seekable():
        file.seek(-len(start), os.SEEK_CUR)
        return file
    copy = io.BytesIO()
    for block in chain([start], _blocks(file)):
        memory.require_on_host(2 * copy.tell(), "reading this .comb from a pipe")
        copy.write(block)
    copy.seek(0)
    return copy


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    return iter(partial(file.read, text_lines.BLOCK_SIZE), b"")


def _pieces(text: str) -> Iterator[str]:
    size = text_lines.BLOCK_SIZE
    return (text[start : start + size] for start in range(0, len(text), size))


def _read_board(file: BinaryIO, start: bytes, grid: str | None) -> Layout | Position:
    """Read a binary MBF or any kind of text, from a file whose `start` has been read."""
    if mbf.is_mbf(start):
        return mbf.read_mbf(start)
    encoding = json.detect_encoding(start)
    if _BINARY.search(start.decode(encoding, "replace")):
        if mbf.resembles_mbf(start):
            return mbf.read_mbf(start)  # which raises, and says what is wrong
        raise unknown_kind("it is of an unknown kind, and from byte 0 on it is no text")
    # A byte that does not decode is no cell, so it can only be passed over in a title.
    return _read_text(codecs.iterdecode(chain([start], _blocks(file)), encoding, "replace"), grid)


def _read_text(
    pieces: Iterator[str], grid: str | None, expects_position: bool = False
) -> Layout | Position:
    """Read a text in whichever format it has."""
    text = text_lines.gather(pieces)
    if not text.strip():
        raise FormatError("it is empty, from byte 0 on")
    lines = text_lines.split_lines(text)
    named = text_notes.named_grid(lines)
    board = _read_lines(text, lines, named[1] if named else grid or "square", expects_position)
    text_notes.require_grid(lines, board.grid)
    return board


def _read_lines(
    text: str, lines: text_lines.Lines, grid: str, expects_position: bool
) -> Layout | Position:
    """Tell a text's format, and read it. `grid` is for a format that does not show its own."""
    game_id = tatham.find_game_id(text)
    if game_id:
        return tatham.read_game_id(game_id)
    data = mbf.hex_bytes(text)
    # Plain digits may be a grid, so they are taken as hex only if they make a valid MBF.
    if data and (mbf.is_mbf(data) or (_SURELY_HEX.search(text) and mbf.resembles_mbf(data))):
        layout = mbf.read_mbf(data)
        widths = [len(line) for _, line in lines.trimmed()]
        if len(widths) > 1 and len(set(widths)) == 1 and len(list(lines.notes())) <= 1:
            raise FormatError(
                "from line 1 on it is ambiguous: MBF in hex, or the rows of a grid; "
                "if it is MBF, write it on one line"
            )
        return layout

    # Beside rows, a link is only a note on where they came from.
    if not any(lines.cells) and (link := pttacg.find_link(text)):
        return pttacg.read_link(link)
    if (header := mine_file.find_header(lines)) is not None:
        return mine_file.read_mine(lines, header)
    if (header := printed.find_header(lines)) is not None:
        return printed.read_printed(lines, header, grid)
    return text_grid.read_text_grid(lines, grid, expects_position)


def _game_or_position(
    board: Layout | Position, lives: int | None, backend: Backend
) -> Game | Position:
    return new_game(board, lives, backend) if isinstance(board, Layout) else board
