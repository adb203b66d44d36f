"""Hopeless no-guess boards are refused at once, and lucky ones are still made."""

import pytest

from gpucomb import Game, solve
from gpucomb.grid import GRIDS, Shape
from gpucomb.mines import no_guess
from gpucomb.mines.no_guess import Outlook, no_guess_outlook
from gpucomb.system import progress


def ready_game(rows, columns, mines, grid, seed=0):
    return Game(rows, columns, mines, grid=grid, seed=seed, start="no-guess", backend="cpu")


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize(
    "size", [(1000, 1000, "50%"), (1000, 1000, "31%"), (1, 10**5, "1%"), (10**4, 2, "29%")], ids=str
)
def test_a_hopeless_board_is_refused_before_any_pass(grid, size):
    game = ready_game(*size, grid)
    tasks = []
    watching = progress.watched_by(lambda task, *_: tasks.append(task))
    with watching, pytest.raises(ValueError, match=r"cannot have .* too dense"):
        game.reveal(0, 0)
    assert not any("pass" in task for task in tasks)
    assert game.status == "ready"


@pytest.mark.parametrize(
    ("grid", "rows", "columns", "mines"),
    [
        ("square", 300, 300, 300 * 300 - 9),  # the opening is all the safe cells
        ("hex", 300, 300, 300 * 300 - 7),
        ("square", 40, 40, 512),  # 32%
        ("hex", 2, 1500, 240),
        ("hex", 1, 200, 194),
    ],
)
def test_a_dense_or_thin_board_that_can_be_had_is_still_made(grid, rows, columns, mines):
    assert no_guess_outlook(Shape(grid, rows, columns), mines) is not Outlook.REFUSED
    game = ready_game(rows, columns, mines, grid)
    game.reveal(rows // 2, columns // 2)
    assert solve(game).guesses == 0
    assert game.status == "won"


def test_a_large_and_nearly_full_board_is_given_up_within_its_first_pass(monkeypatch):
    monkeypatch.setattr(no_guess, "_MAX_REMOVED_IF_NEARLY_FULL", 100)
    game = ready_game(200, 200, 200 * 200 - 10, "square")
    with pytest.raises(ValueError, match="in 1 pass"):
        game.reveal(100, 100)
    assert game.status == "ready"


@pytest.mark.parametrize(
    ("rows", "columns", "mines", "outlook"),
    [
        (16, 30, 99, Outlook.LIKELY_TO_SUCCEED),
        (16, 30, 240, Outlook.LIKELY_TO_FAIL),
        (100, 100, 3400, Outlook.LIKELY_TO_FAIL),
        (100, 100, 3401, Outlook.REFUSED),
        (1, 10_000, 200, Outlook.LIKELY_TO_FAIL),
        (1, 10_000, 201, Outlook.REFUSED),
        (1, 10_000, 9_950, Outlook.LIKELY_TO_FAIL),
        (10**200, 10**200, 10**399, Outlook.LIKELY_TO_SUCCEED),
    ],
    ids=lambda value: str(value)[:25],
)
def test_the_outlook_follows_from_the_size_and_the_count(rows, columns, mines, outlook):
    assert no_guess_outlook(Shape("hex", rows, columns), mines) is outlook
