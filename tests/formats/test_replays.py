"""Other players' replays. The files are written here, by the library that reads them."""

import time

import ms_toollib
import pytest

from gpucomb import FormatError, load, review
from gpucomb.cli import main
from gpucomb.formats import replays

BOARD = [[0, 1, -1, 1, 0], [0, 1, 1, 2, 1], [0, 0, 0, 1, -1], [0, 0, 0, 1, 1]]
BUTTONS = {"reveal": ("lc", "lr"), "mark": ("rc", "rr"), "chord": ("lc", "rc", "rr", "lr")}
WIN = ("mark", 0, 2), ("reveal", 3, 0), ("chord", 1, 2), ("reveal", 0, 4), ("reveal", 3, 4)


def write_replay(folder, clicks):
    video = ms_toollib.BaseVideo(BOARD, 16)
    for kind, row, column in clicks:
        for step in BUTTONS[kind]:
            time.sleep(0.005)
            video.step(step, (16 * row + 8, 16 * column + 8))
    video.generate_evf_v4_raw_data()
    (folder / "game.evf").write_bytes(bytes(video.raw_data))
    return folder / "game.evf", video


@pytest.mark.parametrize(
    ("clicks", "status"), [(WIN, "won"), ((*WIN[:2], ("reveal", 2, 4)), "lost")]
)
def test_a_replay_is_played_to_its_end(tmp_path, clicks, status):
    path, video = write_replay(tmp_path, clicks)
    game = load(path.rename(tmp_path / "Ünï 1.EVF"))
    assert (game.status, game.grid) == (status, "square")
    assert tuple(move[:3] for move in game.moves) == clicks
    assert game.elapsed == pytest.approx(video.rtime, abs=0.002)
    assert game.moves[1].seconds == 0 < game.moves[-1].seconds <= game.elapsed
    assert review(game)[0].grade == "first"


@pytest.mark.parametrize("suffix", replays.SUFFIXES)
@pytest.mark.parametrize("size", [0, 60])
def test_a_damaged_replay_is_a_format_error_and_leaves_no_file(tmp_path, suffix, size, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = write_replay(tmp_path, WIN)[0].read_bytes()
    (path := tmp_path / f"cut{suffix}").write_bytes(data[:size])
    with pytest.raises(FormatError, match="damaged"):
        load(path.name)
    assert {each.name for each in tmp_path.iterdir()} == {"game.evf", path.name}


def test_a_reader_that_hangs_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(replays, "_CHILD", "import time; time.sleep(600)")
    monkeypatch.setattr(replays, "_MAX_SECONDS", 0.2)
    with pytest.raises(FormatError):
        load(write_replay(tmp_path, WIN)[0])


def test_a_report_never_replaces_a_replay(tmp_path, capsys):
    path, _ = write_replay(tmp_path, WIN)
    assert main(["solve", "--json", str(path)]) == 1
    assert "would replace" in capsys.readouterr().err
