"""The exceptions that gpucomb adds to Python's."""


class BackendError(RuntimeError):
    """CUDA was asked for and cannot run. The message gives the cause and the remedy."""


class FormatError(ValueError):
    """A file is damaged or unknown. The message gives the cause and the place."""


class GraphicsError(RuntimeError):
    """There is no OpenGL, or no display, to draw with."""
