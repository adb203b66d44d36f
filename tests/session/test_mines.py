"""The clock, records, settings and autosaves, with no window."""

import json

import numpy as np
import pytest

from gpucomb import Game, Symbol, three_bv
from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.glyphs import PRESSED
from gpucomb.session.mines import ClickAction, MinesSession
from gpucomb.session.overlays import pressed_by
from gpucomb.storage import best_times
from gpucomb.storage.autosave import AutosaveFile
from gpucomb.storage.settings import Settings


class Timed(MinesSession):
    def __init__(self, chosen=False, **options):
        self.now = 0
        super().__init__(Game(seed=3, backend="cpu", **options), chosen, lambda: self.now)

    def play(self, cell, move=ClickAction.OPEN):
        return self.click(move, tuple(cell), self.now, lambda: True)

    def win(self, seconds):
        self.play((3, 4))
        self.now += seconds
        for cell in np.argwhere(~self.game.mine_mask()):
            if self.symbol_at(cell) == Symbol.HIDDEN:
                self.play(cell)
        return best_times.Record.of(self)


def test_the_clock_runs_from_the_first_reveal_to_the_end_but_not_while_paused():
    table = Timed()
    table.play((0, 0), ClickAction.MARK)
    table.now = 10
    table.play((3, 4))
    table.now = 12
    table.pause()
    table.now = 100
    assert (table.read_clock(), table.play((7, 20)), table.undo()) == (2, False, False)
    table.resume()
    table.now = 101
    table.play(np.argwhere(table.game.mine_mask())[-1])
    table.now = 200
    assert (table.read_clock(), table.undo()) == (3, True)
    table.now = 204
    assert table.read_clock() == 7


def test_without_unsure_marks_a_flag_toggles():
    table = Timed()
    table.uses_unsure = False
    assert [table.play((0, 0), ClickAction.MARK) and table.symbol_at((0, 0)) for _ in "ab"] == [
        10,
        9,
    ]


def test_a_held_button_presses_its_cell_and_a_held_chord_its_neighbours():
    game = Game(backend="cpu")
    game.mark(2, 4)
    assert [
        (pressed_by(game, m, (3, 4)).glyphs == PRESSED).sum()
        for m in (ClickAction.OPEN, ClickAction.CHORD)
    ] == [1, 6]


def test_best_times_are_fair_wins_by_kind_and_survive_a_torn_line(home):
    spoiled = [Timed(chosen=True), Timed(lives=2), Timed(), Timed(), Timed()]
    spoiled[2].play((3, 4)), spoiled[2].undo()
    spoiled[3].same_board_again()
    spoiled[4].seat(spoiled[4].game, loaded=True)
    slow, fast, square = Timed().win(9), (table := Timed()).win(4.5), Timed(grid="square").win(1)
    for record in [slow, *(table.win(0.1) for table in spoiled), square]:
        best_times.keep(record)
    with (home / "records.jsonl").open("a") as file:
        file.write('\n[]\n{"version": 1, "da')
    best_times.keep(fast)
    kinds = ("comb", "hex", "opening"), ("comb", "square", "opening")
    assert best_times.best_times() == {kinds[0]: [fast, slow], kinds[1]: [square]}
    rating = three_bv(table.game)
    assert (
        f"4.500 s, 3BV {rating}, {rating / 4.5:.2f} 3BV/s, efficiency {rating / table.clicks:.0%}"
        in str(fast)
    )


def test_version_1_records_and_settings_open(home):
    home.mkdir()
    (home / "records.jsonl").write_text(
        '\n{"version": 1, "date": "2026-12-25T10:00:00+00:00", "level": "expert", '
        '"grid": "square", "start": "safe", "won": true, "ranked": true, '
        '"milliseconds": 61234, "three_bv": 170, "clicks": 240}'
    )
    stored = {
        "theme": "flat",
        "unsure_marks": False,
        "reduced_motion": True,
        "width": 800,
        "height": 600,
    }
    stored |= {"level": "expert", "grid": "square", "start": "safe"}
    (home / "settings.json").write_text(json.dumps({"version": 1} | stored))
    assert best_times.best_times()["expert", "square", "safe"][0].milliseconds == 61234
    assert {name: Settings(pytest.fail)[name] for name in stored} == stored


def test_two_windows_keep_each_other_s_settings():
    first, second = Settings(pytest.fail), Settings(pytest.fail)
    first.change(theme="flat")
    second.change(width=900)
    assert [Settings(pytest.fail)[name] for name in ("theme", "width")] == ["flat", 900]


@pytest.mark.parametrize(
    "text", ["", "{", "[]", '{"theme": []}', '{"width": -1}', '{"unsure_marks": 1}']
)
def test_damaged_settings_are_set_aside_with_a_message(home, text):
    home.mkdir()
    (home / "settings.json").write_text(text)
    said = []
    assert Settings(said.append)["theme"] == "neon"
    (kept,) = home.iterdir()
    assert (kept.read_text(), kept.name in said[0]) == (text, True)


def test_two_windows_lose_neither_game(home):
    tables, slots = [Timed(), Timed(grid="square")], [AutosaveFile(), AutosaveFile()]
    for table, slot in zip(tables, slots, strict=True):
        table.play((3, 4))
        slot.store(table)
    assert AutosaveFile().resume(Game, CpuBackend(), pytest.fail) is None
    for slot in slots:
        slot.release()
    (home / "autosaves" / "broken.comb").write_text("broken")
    said = []
    resumed = [slot.resume(Game, CpuBackend(), said.append) for slot in slots]
    assert {str(opened.game) for opened in resumed} == {str(table.game) for table in tables}
    assert (len(said), "set aside" in said[0], resumed[0].metadata) == (1, True, tables[0].notes)
    tables[0].win(1)
    slots[0].store(tables[0])
    assert len(list(home.glob("autosaves/*.comb"))) == 1


def test_only_work_that_no_file_holds_is_autosaved_and_only_counted_clicks_are_rated():
    table = Timed()
    table.play((3, 4))
    table.seat(table.game, loaded=True)
    assert not table.needs_autosave
    (
        table.play((7, 20), ClickAction.MARK),
        table.play((7, 20), ClickAction.MARK),
        table.play((7, 20), ClickAction.MARK),
    )
    assert table.needs_autosave
    assert str(table.win(2)).endswith("3BV/s; it sets no record.")


def test_undoing_to_a_ready_board_stops_and_clears_the_clock():
    table = Timed()
    table.play((3, 4))
    table.now = 8
    assert (table.undo(), table.read_clock(), table.is_running) == (True, 0, False)


def test_the_same_no_guess_board_starts_from_its_opening():
    table = Timed(start="no-guess")
    table.play((7, 0))
    opening = str(table.game)
    table.same_board_again()
    assert str(table.game) == opening
