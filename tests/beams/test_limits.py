"""The cost of Beams follows its size, and what is too large is refused before any work."""

import numpy as np
import pytest

from gpucomb import Beams, progress
from gpucomb.beams import generate
from gpucomb.beams.logic import Logic


def test_a_longer_board_takes_no_more_narrowing_for_each_cell(monkeypatch):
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
    monkeypatch.setattr(generate, "_TILE_SIDE", 12)
    assert work_a_cell(480) < 1.5 * work_a_cell(120)
    # Only the few proofs at the end look at the whole board.
    work_a_cell(240)
    assert 1 <= sum(count > 100 for count in emitter_counts) <= 4


def test_only_a_unique_puzzle_has_a_limit(monkeypatch):
    monkeypatch.setattr("gpucomb.beams.puzzle.generate", lambda *_: {(0, 0): 1_000_000})
    with pytest.raises(ValueError, match="up to 1,000,000 cells"):
        Beams(1, 1_000_001)
    assert Beams(1, 1_000_001, unique=False).clues.shape == (1, 1_000_001)


def test_the_search_reports_its_tiles_and_can_be_stopped():
    reports = []

    def stop_at_the_second_tile(*report):
        reports.append(report)
        if report[1] == 1:
            raise KeyboardInterrupt

    with progress.watched_by(stop_at_the_second_tile), pytest.raises(KeyboardInterrupt):
        Beams(8, 108, seed=1)
    assert reports.count(("Making the puzzle unique", 0, 3)) > 1  # once for every round
    assert reports[-1] == ("Making the puzzle unique", 1, 3)


def test_a_long_text_of_near_urls_is_read_once():
    near_urls = "/walllogic/2/1/1g#" * 200_000  # hours, if each were followed to the end
    with pytest.raises(ValueError, match="must end in walllogic"):
        Beams.from_url(f"{near_urls} and more")
    assert Beams.from_url(f"{near_urls} ?walllogic/2/1/g1").clues.tolist() == [[-1, 1]]


@pytest.mark.parametrize(
    "clues",
    [
        np.broadcast_to(-1, (10**7, 10**7)),
        [range(10**12)] * 100,
        [np.broadcast_to(-1, 10**12)] * 100,
    ],
    ids=["view", "ranges", "views"],
)
def test_vast_clues_are_refused_unread(clues):
    with pytest.raises(MemoryError, match="a puzzle of"):
        Beams.from_clues(clues)


def test_too_many_emitters_are_refused_before_they_are_listed(monkeypatch):
    monkeypatch.setattr("gpucomb.memory.free_on_host", lambda: 10**8)
    with pytest.raises(MemoryError, match="a puzzle of 1,000 x 1,000"):
        Beams.from_clues(np.broadcast_to(0, (1000, 1000)))


def test_a_vast_flat_sequence_is_refused_unread():
    with pytest.raises(ValueError, match="2-D"):
        Beams.from_clues(range(10**12))
