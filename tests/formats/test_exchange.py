"""The formats that players exchange: MBF, game IDs and text grids."""

from contextlib import suppress

import numpy as np
import pytest

from gpucomb import FormatError, Game, Position, Status
from gpucomb.cli import main

MINES = [[True, False, False, False], [False, False, False, True], [False] * 4]
MBF = bytes([4, 3, 0, 2, 0, 0, 3, 1])
TEXT = "*...\n...*\n....\n"


@pytest.mark.parametrize(
    "content",
    [
        MBF,
        MBF.hex(" "),
        MBF.hex().upper() + "\r\n",
        TEXT,
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        "Ma grille préférée\n".encode("cp1252") + TEXT.encode(),
        "My board, 2024\n\n4x3x2\n" + TEXT + "\nby me\n",
        "3 4\n" + TEXT,
        "X___\n___M\n____",
        "1000\n0001\n0000",
        "* 1 1 1\n1 1 1 *\n0 0 1 1",
        '"x";"0";"0";"0";;\n"0";"0";"0";"x";;\n;;;;;\n"0";"0";"0";"0";;\n',
        '"# grid: square",,,\n*,.,.,.\n.,.,.,*\n.,.,.,.',
        "*\t.\t.\t.\n.\t.\t.\t*\n.\t.\t.\t.",
        "4x3:u810",
        "Try <4x3%3Au810>.",
        "Game 4x3:2 mines\n12.03.2024\n*\u2026\n\u2026*\n\u2026.",
        "1.0,0.0,0.0,0.0\n0.000e+00 0 0 1.000e+00\n0E+00,0,0,0",
    ],
    ids=lambda content: repr(content)[:30],
)
def test_every_way_to_write_a_board_gives_that_board(load_content, content):
    game = load_content(content)
    assert game.mine_mask().tolist() == MINES
    assert game.grid == "square"
    assert game.seed is None


def test_a_game_id_is_unmasked_and_its_first_click_is_played(load_content):
    masked = load_content("9x9:7,8,mc0d6254bc6da9d1f40490\n")
    plain = load_content("9x9:7,8,u24001100200082a008000")
    assert str(masked) == str(plain)
    assert masked.mines == 10
    assert masked.status == Status.PLAYING
    assert masked.symbols()[8, 7] == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\r", "unknown kind"),
        (MBF[:-1], "should end at byte 8"),
        (MBF[:-2] + b"\0\0", "byte 6.*repeated"),
        (MBF[:-2].hex(" ") + " 04 00", "byte 6.*off the board"),
        (bytes([1, 1, 0, 1, 0, 0]), "all 1 cells"),
        ("**\n**", "all 4 cells"),
        ("hello\nworld", "no row"),
        ("*..o\n...*\n....", "line 1 .*'o'"),
        ("*...\n...*\n..,.\n....", "line 3"),
        ("*...\n..*\n....", "line 2 .*has 3 cells"),
        ("*,,.,.\n.,.,.,*\n.,.,.,.", "line 1.*missing"),
        ("*,#VALUE!,.,.\n.,.,.,*\n.,.,.,.", "line 1 is not a row"),
        ("ooo*\n..*.\n....", "line 1 is not a row"),
        ("..*.\n..*.\n..o", "line 3 is not a row"),
        ("# . . .\n. . * .\n. . . .", "line 1 is not a row"),
        ("01\n01\n00\n00", "ambiguous"),
        ("5x5\n" + TEXT, "line 1 gives the size"),
        ("4x3x7\n" + TEXT, "2 mines"),
        ("*2..\n...*\n....", "line 1, cell 2 says 2"),
        ("2 2\n* *\n. .", "ambiguous"),
        ("# grid: round\n" + TEXT, "line 1 names the grid"),
        ("4x3:0,0,u810", "on a mine"),
        ("4x3:4,0,u810", "off the board"),
        ("4x3:1,0,u81", "3 hex digits"),
        ("4x3:1,0,u8g0", "character 11"),
        ("999999x999999:1,0,u81", "hex digits"),
        ("9x9n10#1234", "random seed"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_file_is_refused_with_the_cause(load_content, content, cause):
    with pytest.raises(FormatError, match=cause):
        load_content(content)


def test_the_grid_is_the_file_s_or_the_caller_s_or_square(load_content):
    assert load_content(TEXT, grid="hex").grid == "hex"
    assert load_content("# grid: square\n" + TEXT, grid="hex").grid == "square"
    assert load_content(MBF, grid="hex").grid == "square"
    with pytest.raises(FormatError, match="fit a hex grid"):
        load_content("10\n*1\n11")


def test_exports_are_exact_and_refusals_write_nothing(tmp_path, backend):
    game = Game.from_mines(MINES, "square", backend=backend)
    game.save(tmp_path / "a.MBF")
    game.save(str(tmp_path / "a.txt"))
    assert (tmp_path / "a.MBF").read_bytes() == MBF
    assert (tmp_path / "a.txt").read_text() == "# grid: square\n" + TEXT
    for game, name, error, cause in [
        (Game.from_mines(MINES, "hex"), "b.mbf", ValueError, "MBF cannot hold a hex"),
        (Game.from_mines(np.eye(2, 256), "square"), "b.mbf", ValueError, "over 255"),
        (Game(), "b.txt", RuntimeError, "no layout"),
        (Game(), "b.png", ValueError, "must end in"),
    ]:
        with pytest.raises(error, match=cause):
            game.save(tmp_path / name)
    assert len(list(tmp_path.iterdir())) == 2


def test_fuzzed_files_open_or_raise_format_error(load_content):
    rng = np.random.default_rng(0)
    loaded = 0
    originals = [
        MBF,
        MBF.hex(" ").encode(),
        b"4x3:1,0,m810",
        b"# grid: hex\n4x3\n" + TEXT.encode(),
        b"* 1\n1 1",
    ]
    alphabet = list(b'0123489x:,;. *\n\t#mu"\0\xff\xc3')
    for turn in range(2500):
        data = bytearray(originals[turn % len(originals)])
        for _ in range(rng.integers(1, 4)):
            start = rng.integers(len(data) + 1)
            inserted = bytes(rng.choice(alphabet, rng.integers(3)).tolist())
            data[start : start + rng.integers(3)] = inserted
        with suppress(FormatError):
            board = load_content(bytes(data))
            if isinstance(board, Position) or board.status != Status.LOST:
                loaded += 1
    assert 100 < loaded < 2000


def test_the_command_line_converts_opens_and_refuses_contradictions(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.mbf").write_bytes(MBF)
    assert main(["convert", "a.mbf", "b.comb"]) == 0
    assert main(["convert", "b.comb"]) == 0
    assert capsys.readouterr().out == "# grid: square\n" + TEXT
    render = ["render", "c.png", "--size", "32x32", "b.comb", "--rows", "3", "--backend", "cpu"]
    assert main(render) == 0
    assert main(["solve", "a.mbf", "--guess", "--lives", "unlimited", "--backend", "cpu"]) == 0
    assert "Won 1," in capsys.readouterr().out
    for option in (
        "--grid hex",
        "--rows 4",
        "--mines 50%",
        "--seed 1",
        "--level expert",
        "--lives 2",
    ):
        assert main(["b.comb", "--text", *option.split()]) == 1
        assert f"{option} contradicts b.comb" in capsys.readouterr().err
