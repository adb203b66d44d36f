"""The exceptions that gpucomb adds to Python's, and how any exception is put to a user."""

import importlib
import os
import sys
import traceback
import unicodedata
from contextlib import suppress

# What bad input or the machine can cause. The user gets a sentence for these; any other exception
# is a bug, and ends the program with its traceback.
EXPECTED_ERRORS = (ValueError, IndexError, MemoryError, OSError, RuntimeError)


class BackendError(RuntimeError):
    """CUDA was asked for and cannot run. The message gives the cause and the remedy."""


class FormatError(ValueError):
    """A file is damaged or unknown. The message gives the cause and the place."""


class LaterReleaseError(FormatError):
    """A file is sound, but a later release of gpucomb wrote it, and this one cannot read it."""


class UnknownFormatError(FormatError):
    """A file is in none of the formats that gpucomb reads."""


class Mismatch(BackendError):
    """A result is wrong: a bug, or a fault in the card or its memory."""


class MissingExtraError(ImportError, RuntimeError):
    """An optional dependency is not installed. The message gives the command that installs it."""


class GraphicsError(RuntimeError):
    """There is no OpenGL, or no display, to draw with."""


def require_extra(module: str, extra: str, purpose: str) -> None:
    """Import an optional dependency, or raise MissingExtraError with the command that gets it."""
    try:
        importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs {module.partition('.')[0]} ({error}); "
            f'install the {extra} extra: `pip install ".[{extra}]"` in the checkout'
        ) from error


def require_known_version(what: str, version: int, latest: int) -> None:
    """Raise LaterReleaseError if stored data has a version beyond the latest that we read."""
    if version > latest:
        raise LaterReleaseError(
            f"{what} has version {version}, and this gpucomb reads up to version {latest}: "
            "it is from a newer gpucomb"
        )


def error_message(error: BaseException) -> str:
    """One line for a user. With GPUCOMB_DEBUG=1, this prints the traceback to stderr as well."""
    if os.environ.get("GPUCOMB_DEBUG", "0") not in ("", "0"):
        traceback.print_exception(error)
    if isinstance(error, OSError) and error.filename:
        return printable(f"{error.filename}: {error.strerror}")
    if str(error):
        return printable(str(error))
    if isinstance(error, MemoryError):
        return "out of memory"
    return f"{type(error).__name__}, with no message (GPUCOMB_DEBUG=1 shows where it came from)"


def printable(text: str) -> str:
    """Write out the control characters in a text, such as a file's name, which a terminal obeys."""
    return "".join(
        each if each.isprintable() or unicodedata.category(each) == "Zs" else ascii(each)[1:-1]
        for each in text
    )


def tell(message: object) -> None:
    """Print a line for the user on standard error. It is lost if nobody can read that any more."""
    with suppress(OSError):
        print(f"gpucomb: {printable(str(message))}", file=sys.stderr, flush=True)


def sentence(message: str) -> str:
    """Turn a message into a sentence. One that starts with a file's name keeps its case."""
    first_word = message.partition(" ")[0]
    start = first_word[:1].upper() if first_word.isalpha() else first_word[:1]
    return f"{start}{message[1:]}."
