import os
import stat
import time
from pathlib import Path

import pytest

from gpucomb import Beams, Game
from gpucomb.system.atomic_write import atomic_write
from tests.streams import read_fifo


def write(path, content=b"new"):
    with atomic_write(path) as draft:
        draft.write_bytes(content)


def test_only_drafts_that_are_untouched_for_a_day_are_deleted(tmp_path):
    hours = {".gpucomb-old.part": 25, ".gpucomb-new.part": 23, "other.part": 25}
    for name, age in hours.items():
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, time.time() - 3600 * age))
    write(tmp_path / "ours")
    assert {file.name for file in tmp_path.iterdir()} == {".gpucomb-new.part", "other.part", "ours"}


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_a_draft_has_its_target_s_permissions_from_the_start(tmp_path, mode):
    def permissions(file):
        status = file.stat()
        return stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid

    path = tmp_path / "a"
    path.touch()
    path.chmod(mode)
    if os.geteuid() == 0:
        os.chown(path, 1, 2)
    before = permissions(path)
    with atomic_write(path) as draft:
        assert permissions(draft) == before
    assert permissions(path) == before


def test_a_new_file_has_the_usual_permissions(tmp_path):
    (tmp_path / "usual").touch()
    write(tmp_path / "a")
    assert (tmp_path / "a").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_folder_is_refused_before_the_work(tmp_path):
    with pytest.raises(IsADirectoryError), atomic_write(tmp_path):
        pytest.fail("the work began")


def test_a_terminal_is_written_directly():
    ours, theirs = os.openpty()
    with os.fdopen(ours, "rb", buffering=0) as screen, os.fdopen(theirs, "wb"):
        write(Path(os.ttyname(theirs)))
        assert screen.read(3) == b"new"


def test_a_process_substitution_is_written_directly():
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb") as received:
        with os.fdopen(writer, "wb"):
            write(Path(f"/dev/fd/{writer}"))
        assert received.read() == b"new"


def test_a_file_behind_a_descriptor_is_not_replaced(tmp_path):
    with (tmp_path / "redirected").open("w+b") as held:
        (tmp_path / "stdout").symlink_to(f"/dev/fd/{held.fileno()}")
        write(tmp_path / "stdout")
        assert held.read() == b"new"


@pytest.mark.parametrize("suffix", [".comb", ".txt", ".mbf", ""])
def test_a_save_to_a_fifo_is_the_same_as_to_a_file(tmp_path, suffix):
    game = Game(grid="square", seed=1, backend="cpu")
    game.reveal(3, 4)
    file = tmp_path / f"file{suffix or '.comb'}"
    game.save(file)
    with read_fifo(tmp_path / f"fifo{suffix}") as received:
        game.save(tmp_path / f"fifo{suffix}")
    assert received == file.read_bytes()


def test_beams_are_saved_to_a_fifo(tmp_path):
    puzzle = Beams(5, 5, 1)
    puzzle.save(tmp_path / "file.comb")
    with read_fifo(tmp_path / "fifo") as received:
        puzzle.save(tmp_path / "fifo")
    assert received == (tmp_path / "file.comb").read_bytes()


@pytest.mark.parametrize("name", ["loop", "loop/a.comb", "missing/../loop"])
def test_a_loop_of_links_is_an_os_error_and_is_left_alone(tmp_path, name):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(OSError, match="symbolic links") as caught, atomic_write(tmp_path / name):
        pass
    assert caught.value.filename == str(tmp_path / name)
    assert [file.is_symlink() for file in tmp_path.iterdir()] == [True]
