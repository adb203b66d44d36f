"""The exceptions that gpucomb adds to Python's."""


class BackendError(RuntimeError):
    """CUDA was asked for and cannot run. The message gives the cause and the remedy."""


class FormatError(ValueError):
    """A file is damaged or unknown. The message gives the cause and the place."""


class GraphicsError(RuntimeError):
    """There is no OpenGL, or no display, to draw with."""


def error_message(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error) or "out of memory"  # a MemoryError may say nothing
