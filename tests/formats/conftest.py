import pytest

from gpucomb import load


@pytest.fixture
def load_content(tmp_path):
    """A function that writes bytes or text to a file, and loads that file."""
    path = tmp_path / "board"

    def write_and_load(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path, backend="cpu", **options)

    return write_and_load
