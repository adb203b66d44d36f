"""Reading and writing positions: .mine, text grids and printed boards."""

from pathlib import Path

import numpy as np
import pytest

from gpucomb import FormatError, Game, Position, Status, Symbol, load
from gpucomb.cli import main
from gpucomb.mines.text import LEGEND, board_text

INPUTS = Path(__file__).parent / "inputs"
SYMBOLS = [[0, 0, 1, 9, 9], [0, 0, 1, 2, 9], [0, 0, 0, 1, 9]]
POSITION = Position(SYMBOLS, 2, grid="square")
MINE = "5x3x2\n001HH\n0012H\n0001H\n"
SHAPES = [(1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 3), (1, 64), (64, 1), (11, 11), (64, 64)]


def test_the_samples_show_their_positions(backend):
    assert load(INPUTS / "position.mine") == POSITION
    hidden_rows = Position([[9, 9, 1], [9, 9, 1], [1, 1, 1], [0, 0, 0]], grid="square")
    assert load(INPUTS / "hidden-rows.txt") == hidden_rows
    game = load(INPUTS / "layout-and-position.mine", backend=backend)
    assert (game.symbols().tolist(), game.status, game.undo()) == (SYMBOLS, Status.PLAYING, False)
    game.reveal([0, 1], 4)
    assert game.status == Status.WON


@pytest.mark.parametrize(
    "text",
    [
        MINE + "\nMade by a solver\n",
        "Stuck here:\r\n" + MINE.replace("1HH", "1?H").replace("\n", "\r\n"),
        "5x3x2\n001mh\n0012h\n0001m",
        "5x3x2\n001mh\n0012h\n0001h",
        "5x3x2\n001##\n0012#\n0001#",
        "Stuck here\n0,0,1,#,#\n0,0,1,2,#\n0,0,0,1,#",
        f"Part one\n{POSITION}\nMines left: 2.\n{LEGEND}",
    ],
    ids=lambda text: repr(text)[:30],
)
def test_every_way_to_write_a_position_gives_it(text):
    assert Position.from_text(text, 2, "square") == POSITION


def test_a_java_mine_shows_just_what_it_says_across_words(load_content):
    game = load_content("70x2x2\n" + "0h" + "0" * 65 + "1Mh\n" + "0" * 67 + "12m")
    assert np.argwhere(game.mine_mask()).tolist() == [[0, 68], [1, 69]]
    assert np.argwhere(game.symbols() > 8).tolist() == [[0, 1], [0, 68], [0, 69], [1, 69]]
    assert game.symbol(0, 68) == Symbol.FLAG
    assert isinstance(load_content("3x1x1\n01M"), Game)  # with only M, it is a text grid
    assert load_content("1F\n11").symbols().tolist() == [[1, 10], [1, 1]]  # and not hex


@pytest.mark.parametrize("grid", ["hex", "square"])
def test_a_print_and_a_text_file_hold_any_position(tmp_path, grid):
    rng = np.random.default_rng(0)
    for shape in SHAPES:
        for low, high in [(0, 15), (0, 2), (9, 10)]:
            symbols = rng.integers(low, high, shape)
            position = Position(symbols, grid=grid)
            # One column has no stagger to tell the grid by.
            asked = grid if shape[1] == 1 else None
            assert Position.from_text(str(position), grid=asked) == position
            position = Position(symbols, symbols.size - 1 if low else None, grid=grid)
            position.save(tmp_path / "a.txt")
            assert load(tmp_path / "a.txt", backend="cpu") == position


def test_a_lost_and_a_won_game_are_read_from_their_prints():
    for cells in [([0], [0]), ([0, 1, 1], [1, 0, 1])]:
        game = Game.from_mines([[1, 0], [0, 0]], backend="cpu")
        game.reveal(*cells)
        assert game.status in (Status.LOST, Status.WON)
        assert Position.from_text(str(game), 1) == Position(game.symbols(), 1, grid="hex")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("*..\n...", "a layout, and no position"),
        (repr(Game(65, 2, backend="cpu")), "line 1 only describes.*64 x 64"),
        (MINE.replace("x3x", "x4x"), "line 1 gives 4 rows, and only 3"),
        (MINE.replace("x3x", "x2x"), "line 4 goes on after"),
        (MINE + "\n" + MINE, "line 6 goes on after"),
        (MINE.replace("5x3", "3x5"), "line 2 has 5 cells"),
        (MINE.replace("12H", "12o"), "line 3 .*'o'"),
        (MINE.replace("x2", "x15"), "total of 15"),
        ("2x1x1\n2m", "line 2, cell 1 says 2"),
        (str(POSITION)[:-2], "line 5 has 4 cells"),
        (str(POSITION).replace("\n1 ", "\n7 "), "line 4 is numbered 7"),
        (str(POSITION).replace("\n2 ", "\n"), "line 5 "),
        (f"{POSITION}\n\n{POSITION}", "line 7 starts a second board"),
        (str(Position(SYMBOLS, grid="hex")).rpartition("\n")[0], "line 7 ends a hex board"),
        (board_text(np.array(SYMBOLS), "square", 0, 4), "only a part"),
        (f"Part of 99 x 99 cells\n{POSITION}", "only a part"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_position_is_refused_with_the_cause(text, cause):
    with pytest.raises(FormatError, match=cause):
        Position.from_text(text)


def test_the_arguments_fill_in_what_a_text_lacks_and_never_overrule_it():
    assert Position.from_text("1#", 1, "hex") == Position([[1, 9]], 1, grid="hex")
    assert Position.from_text("###\n010").shape == (2, 3)  # whether it fits is the solver's to say
    for arguments, error, cause in [
        ((MINE, 3), ValueError, "mines is 3, but"),
        ((MINE, None, "hex"), ValueError, "grid is 'hex', but"),
        ((str(POSITION), None, "hex"), ValueError, "grid is 'hex', but"),
        (("1#", 2), ValueError, "mines must be"),
        (("1#", "1"), TypeError, "mines must be"),
        (("1#", 1, "round"), ValueError, "grid must be"),
        ((b"1#",), TypeError, "text must be"),
    ]:
        with pytest.raises(error, match=cause):
            Position.from_text(*arguments)


def test_a_mine_is_exact_and_refusals_write_nothing(tmp_path):
    POSITION.save(tmp_path / "a.mine")
    assert (tmp_path / "a.mine").read_text() == MINE
    for position, name, cause in [
        (Position(SYMBOLS, 2, grid="hex"), "b.mine", "a hex board"),
        (Position(SYMBOLS, grid="square"), "b.mine", "no total"),
        (Position([[9, 11]], 1, grid="square"), "b.mine", r"UNSURE, at \(0, 1\)"),
        (Position([[0, 0]], 0, grid="square"), "b.mine", "all open"),
        (POSITION, "b.comb", r"must end in \.mine or \.txt"),
    ]:
        with pytest.raises(ValueError, match=cause):
            position.save(tmp_path / name)
    assert len(list(tmp_path.iterdir())) == 1


def test_the_command_line_converts_a_position_but_cannot_play_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["convert", str(INPUTS / "layout-and-position.mine"), "a.mine"]) == 0
    assert main(["convert", "a.mine", "b.txt"]) == 0
    assert main(["convert", "b.txt"]) == 0
    assert capsys.readouterr().out == "# grid: square\n# position: 2 mines\n001##\n0012#\n0001#\n"
    assert main(["solve", "b.txt", "--backend", "cpu"]) == 1
    assert "`gpucomb analyse`" in capsys.readouterr().err
    assert main(["convert", "b.txt", "--grid", "hex"]) == 1
    assert "--grid hex contradicts b.txt" in capsys.readouterr().err
