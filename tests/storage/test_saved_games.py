"""The list of games in progress."""

import shutil

import pytest

from gpucomb import Beams, Game
from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.formats import comb, dispatch
from gpucomb.session.mines import ClickAction
from gpucomb.storage.autosave import AutosaveFile, stored_viewpoint
from gpucomb.storage.preview import Preview
from gpucomb.storage.saved_games import (
    UnreadableGame,
    delete_saved_game,
    saved_games,
    waiting_marathon,
)
from tests.faults import files_limited_to
from tests.session.players import ScriptedSession
from tests.test_stored import FIRST_RELEASE


def write_header(home, **changes):
    """An autosave that ends after its header, so that reading any further would fail."""
    header = {"kind": "mines", "grid": "hex", "rows": 9, "columns": 9, "mines": 10} | changes
    (home / "autosaves").mkdir(parents=True)
    with (home / "autosaves" / "a.comb").open("wb") as file:
        comb.write(file, header, [])


def test_a_game_is_listed_with_its_picture_and_is_left_alone_while_a_window_has_it():
    session = ScriptedSession(level="marathon", start="opening")
    session.click((40, 1000))
    file = AutosaveFile(Game)
    file.store(session, [0.5, 0.5, 1.0])
    (entry,) = saved_games()
    assert entry.title == "Marathon, 1,024 x 1,024 hex"
    assert entry.progress.endswith(f"cleared: {session.game.revealed} of 859,832 cells")
    assert entry.preview.picture[40 // 16][1000 // 16] != "0"
    assert entry.preview.picture[-1] == "0" * 64
    assert entry.is_open
    assert waiting_marathon() is None
    with pytest.raises(ValueError, match="another window"):
        delete_saved_game(entry.path)
    with pytest.raises(ValueError, match="another window"):
        AutosaveFile(Game).take_over(entry.path, CpuBackend())

    file.release()
    resumed = file.take_over(waiting_marathon().path, CpuBackend())
    assert resumed.game.revealed == session.game.revealed
    assert stored_viewpoint(resumed.metadata) == [0.5, 0.5, 1.0]
    file.release()
    delete_saved_game(entry.path)
    assert list(entry.path.parent.iterdir()) == []


def test_a_small_board_s_picture_shows_each_cell(backend):
    game = Game.from_mines([[1, 0, 0], [0, 0, 1]], "square", lives=2, backend=backend)
    session = ScriptedSession(game)
    session.click((0, 0), ClickAction.MARK)
    session.click((0, 1))
    session.click((1, 2))
    assert Preview.of(game) == (1, ["f90", "00x"])
    puzzle = Beams.from_url("https://puzz.link/p?walllogic/4/2/3l3")
    puzzle.stretch(0, 0, "right", 2)
    assert Preview.of(puzzle) == (2, ["e990", "000e"])


def test_the_first_release_s_autosaves_are_listed_and_get_a_picture(home):
    shutil.copytree(FIRST_RELEASE / "home", home)
    entries = saved_games()
    assert [entry.progress for entry in entries] == ["Progress not known"] * 2
    assert {entry.title: entry.with_preview().progress for entry in entries} == {
        "Comb, 8 x 21 hex": "26% cleared: 37 of 138 cells",
        "Beams, 4 x 5": "13% covered: 2 of 15 cells",
    }


def test_a_huge_save_is_listed_from_its_header_alone(home, monkeypatch):
    write_header(home, rows=10**5, columns=10**5)
    monkeypatch.setattr(dispatch, "open_any", pytest.fail)
    (entry,) = saved_games()
    assert entry.with_preview().title == "Custom, 100,000 x 100,000 hex"


@pytest.mark.parametrize(
    "preview",
    [
        "picture",
        {"done": 72, "picture": ["0"]},
        {"done": 1, "picture": []},
        {"done": 1, "picture": ["00", "0"]},
        {"done": 1, "picture": ["<b>"]},
        {"done": 1, "picture": [7]},
        {"done": 1, "picture": ["0" * 65]},
    ],
    ids=str,
)
def test_a_preview_that_makes_no_sense_is_ignored(home, preview):
    write_header(home, notes={"preview": preview})
    (entry,) = saved_games()
    assert entry.with_preview().preview is None


@pytest.mark.parametrize(
    "wrong", [{"kind": "chess"}, {"rows": "9"}, {"mines": 82}, {"elapsed": -1}]
)
def test_a_wrong_header_is_listed_as_unreadable(home, wrong):
    write_header(home, **wrong)
    (entry,) = saved_games()
    assert isinstance(entry, UnreadableGame)


def test_a_full_disk_neither_locks_a_game_nor_unlocks_one():
    session = ScriptedSession()
    session.click((3, 4))
    left, kept = AutosaveFile(Game), AutosaveFile(Game)
    left.store(session)
    left.release()
    with files_limited_to(0):
        assert [entry.is_open for entry in saved_games()] == [False]
        with pytest.raises(OSError, match="too large"):
            kept.store(session)
    kept.store(session)
    assert [entry.is_open for entry in saved_games()] == [True, False]
