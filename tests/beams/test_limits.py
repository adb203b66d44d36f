"""The cost of Beams follows its size, and what is too large is refused before any work."""

import numpy as np
import pytest

from gpucomb import Beams
from gpucomb.beams.logic import Logic
from gpucomb.system import progress


def test_no_narrowing_grows_with_the_board(monkeypatch):
    narrowed = Logic.narrowed
    emitter_counts = []

    def counted(logic):
        emitter_counts.append(len(logic.emitters))
        return narrowed(logic)

    def work_a_cell(columns):
        emitter_counts.clear()
        Beams(6, columns, seed=1)
        return sum(emitter_counts) / (6 * columns)

    monkeypatch.setattr(Logic, "narrowed", counted)
    assert work_a_cell(180) * 1.5 > work_a_cell(720)
    assert max(emitter_counts) < 100  # of about 900 on the board


def test_only_a_unique_puzzle_that_is_not_narrow_has_a_limit(monkeypatch):
    def one_emitter(rows, columns, *_):
        return {(0, 0): rows * columns - 1}

    monkeypatch.setattr("gpucomb.beams.puzzle.generate", one_emitter)
    monkeypatch.setattr("gpucomb.system.memory.free_on_host", lambda: 10**10)
    with pytest.raises(ValueError, match="up to 2,000,000 cells"):
        Beams(6, 333_334)
    assert Beams(1000, 2000).clues.shape == (1000, 2000)
    assert Beams(6, 333_334, unique=False).clues.shape == (6, 333_334)
    assert Beams(400_001, 5).clues.shape == (400_001, 5)


def test_the_search_reports_its_tiles_and_can_be_stopped():
    reports = []

    def stop_at_the_second_tile(*report):
        reports.append(report)
        if report[1] == 1:
            raise KeyboardInterrupt

    with progress.watched_by(stop_at_the_second_tile), pytest.raises(KeyboardInterrupt):
        Beams(8, 54, seed=1)
    assert reports.count(("Making the puzzle unique", 0, 3)) > 1  # once for every round
    assert reports[-1] == ("Making the puzzle unique", 1, 3)


def test_a_long_text_of_near_urls_is_read_once():
    near_urls = "/walllogic/2/1/1g#" * 200_000  # hours, if each were followed to the end
    with pytest.raises(ValueError, match="must end in walllogic"):
        Beams.from_url(f"{near_urls} and more")
    assert Beams.from_url(f"{near_urls} ?walllogic/2/1/g1").clues.tolist() == [[-1, 1]]


def test_vast_clues_are_refused_unread():
    with pytest.raises(MemoryError, match="a puzzle of"):
        Beams.from_clues(np.broadcast_to(-1, (10**7, 10**7)))


@pytest.mark.parametrize("clue", [-2, -1, 0])
def test_clues_that_fit_in_memory_only_as_an_array_are_refused_unread(clue, monkeypatch):
    monkeypatch.setattr("gpucomb.system.memory.free_on_host", lambda: 10**8)
    for clues in (np.broadcast_to(clue, (1000, 1000)), [[clue] * 1000] * 1000):
        with pytest.raises(MemoryError, match="a puzzle of 1,000 x 1,000"):
            Beams.from_clues(clues)
