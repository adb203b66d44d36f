"""A text is read rightly, or refused with its line and the cause."""

import io
from pathlib import Path

import numpy as np
import pytest

from gpucomb import FormatError, Game, Position, load
from gpucomb.compute.select import open_backend
from gpucomb.formats import dispatch, text_lines
from gpucomb.system import memory

INPUTS = Path(__file__).parent / "inputs"
DOTS = "*...\n...*\n....\n"
BITS = "1,0,0,0\n0,0,0,1\n0,0,0,0\n"


def short(value):
    return repr(value)[:30]


def facts(game):
    return game.grid, game.shape, np.argwhere(game.mine_mask()).tolist()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("grid-equals.txt", ("hex", (2, 3), [[0, 0]])),
        ("grid-no-hash.txt", ("hex", (2, 3), [[0, 0]])),
        ("pandas-header.csv", ("square", (2, 4), [[0, 1], [1, 3]])),
        ("judge-one-field.txt", ("square", (3, 5), [[0, 3], [2, 4]])),
        ("decimal-commas.csv", ("square", (2, 3), [[0, 1]])),
        ("grid-hexagons.txt", ("hex", (3, 4), [[0, 0], [1, 2]])),
        ("short-title.txt", ("square", (3, 4), [[0, 0], [1, 2]])),
        ("pttacg.txt", ("square", (3, 5), [[0, 3], [2, 4]])),
        ("layout-and-position.mine", ("square", (3, 5), [[0, 3], [2, 4]])),
    ],
)
def test_a_sample_gives_its_layout(name, expected):
    assert facts(load(INPUTS / name, backend="cpu")) == expected


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("note-last-row.txt", "line 3 is not a row.*'#'"),
        ("title-on-first-row.txt", "line 1 is not a row.*'B'"),
        ("dirty-cell.csv", "line 1 is not a row.*'a'"),
        ("minus-one.csv", "line 1 is not a row.*'-'"),
        ("blank-zeros.csv", "line 1 .*blanks"),
        ("blank-hidden-cells.csv", "line 1 .*blanks"),
        ("note-on-a-hidden-row.txt", "line 4 .*holds a whole row"),
        ("typo-in-a-hidden-row.txt", "line 3 .*but for one character"),
        ("labelled-rows.csv", "line 1 .*rows seem numbered"),
        ("row-of-words.csv", "line 3 .*a value for each column"),
        ("hex-in-the-title.txt", "line 1 speaks of hex.*# grid: hex"),
        ("hex-above-a-mine-file.txt", "line 1 names a hex grid"),
        ("two-boards.txt", "line 4 .*two boards"),
        ("judge-two-fields.txt", "line 5 .*two boards"),
        ("underline.txt", "line 1 is ambiguous"),
        ("ready-with-first.comb", "`first` is set, but `laid` is false"),
    ],
)
def test_a_sample_is_refused(name, cause):
    with pytest.raises(FormatError, match=cause):
        load(INPUTS / name, backend="cpu")


@pytest.mark.parametrize("rows", [DOTS, BITS, "*111\n111*\n0011\n"], ids=short)
def test_what_is_plainly_no_row_is_passed_over(load_content, rows):
    expected = ("square", (3, 4), [[0, 0], [1, 3]])
    for title in (
        *(
            "Easy",
            "Level 10",
            "In 2024",
            "Loading...",
            "* = mine, . = safe",
            "** Mines **",
            "Box 1",
            "My best board",
            "# A comment",
            "Field #1:",
        ),
        *("2027-01-02", "12:30:05", "#1", "```"),
        "Grid: beginner",
        "From https://example.org/?b=53&m=201",
    ):
        assert facts(load_content(f"{title}\n{rows}")) == expected, title
        assert facts(load_content(f"{rows}{title}")) == expected, title
    for head in ("Title\n----", "Title\n====", "0,1,2,3", "1 2 3 4", "A,B,C,D", "3 4"):
        assert facts(load_content(f"{head}\n{rows}")) == expected, head
    assert facts(load_content(rows.replace("\n", "\n\n"))) == expected


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        (DOTS, ["Row 1: .*..", "....last", "[.*..]", "> ....", "..o. (edge)", "oo-o", "# *..."]),
        (DOTS, ["oooo", "----", "====", "####", "____", "..*...o."]),
        (BITS, ["0,1,0,0,note", "[0, 1, 0, 0]", "0,about 1,0,0", "mine,mine,mine,0", "9,9,9,9"]),
        (BITS, ["-1,-1,-1,0", "NaN,NaN,NaN,NaN", "10,20,30,40", ",0,1,0,0"]),
        (BITS, ["1.0,0.0,mine,0.0"]),
        (BITS.replace(",", " "), ["0 about 1 0 0", "Board 0 0 1 0"]),
        (BITS.replace(",", ""), ["0100 # last", "01o", "####"]),
        ("##1\n##1\n111\n", ["000 <- here", "Top: ##F", "#o#"]),
        ("# # 1 0\n# # 2 0\n# # 2 0\n", ["# [#] 2 0 <- here", "# f 2 0 <- here", "# # 2 <- here"]),
        (DOTS, ["row 4: . . * .", "..* <- stuck here"]),
        (BITS, ["0,1,o,0,typo here", "0,1,,0,note"]),
    ],
    ids=short,
)
def test_what_could_be_a_first_or_last_row_is_refused(load_content, rows, lines):
    for line in lines:
        with pytest.raises(FormatError, match=r"line [12] "):
            load_content(f"{line}\n{rows}")
        with pytest.raises(FormatError, match="line 4 "):
            load_content(f"{rows}{line}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"{DOTS}\n{DOTS}*...", "line 5 .*two boards"),
        (f"{DOTS}# next\n{DOTS}", "line 5 .*two boards"),
        (f"{DOTS}Board two\n{DOTS}", "line 4 .*two boards"),
        (f"{DOTS}\n\n{DOTS}".replace("\n", "\n\n"), "two boards"),
        ("*1  \n11  ", "line 1 .*blanks"),
        ("\t1\t*\n\t1\t1", "line 1 .*blanks"),
        ("* 1   1 *\n1 1   1 1", "line 1 .*blanks"),
        ("* 1\n1 1\n    1 1\n    1 *", "line 1 .*blanks"),
        ("*1\n11\n  11\n  1*", "line 1 .*blanks"),
        ("#10\n010\n000", "line 1 is ambiguous"),
        ("#2\n0,1\n0,0", "line 1 is ambiguous"),
        ("*.\n..\n.oo", "line 3 is not a row"),
        ("*,1,*\n1,1,1\n,,", "line 1 .*blanks"),
        (",0,1,2\n0,0,1,0\n1,0,0,0", "line 1 heads the columns"),
        ("grid: hex\ngrid = square\n" + DOTS, "line 2 names a square grid"),
        ("0;-1;-1;0;-1;0;0\n######", "line 1 is not a row"),
        ("001#\n012#\n01##\n##", "line 4 .*2 cells"),
        ("1,#,#,1,0\n2,#,#,1,0\n3,#,#,1,0", "line 1 .*numbered"),
        (f"# grid: 6\n{DOTS}", "names the grid '6'"),
        (f"Triangle grid\n{DOTS}", "speaks of triangle"),
        ("b=53&m=20", "3 digits"),
        ("b=53&m=2w1", "character 2 .*'w'"),
        ("b=530&m=201", "the link's b"),
        ("b=22&m=1", "off the board"),
        ("?b=53&m=201 ?b=53&m=202", "2 links"),
    ],
    ids=short,
)
def test_other_doubts_are_refused(load_content, content, cause):
    with pytest.raises(FormatError, match=cause):
        load_content(content)


def test_ordinary_titles_are_passed_over(load_content):
    dates = "02-01-2027", "1/2/27", "2027-01-02T12:30:00Z", "Saved 2027-01-02, 12:30"
    names = "3BV: 12", "# v2", "Max", "Q1", "2nd", "Board (v2)", "board #123", "Beginner (9x9)"
    for title in (*dates, *names, "Game (#1)", "From Max, 10/10"):
        assert load_content(f"{title}\n*....\n.....").shape == (2, 5), title


def test_what_only_resembles_those_doubts_is_read(load_content):
    assert load_content("#10\n########\n*....\n.....").shape == (2, 5)
    assert load_content('"0,0","1,0","0,0"\n"0,0","0,0","0,0"').shape == (2, 3)
    assert load_content("1,0,0,\n0,0,0,").shape == (2, 3)
    assert load_content("*   1   1   *\n1   1   1   1").shape == (2, 4)
    assert repr(load_content("#10\n110\n000")).startswith("<Position 3 x 3")


def test_what_a_text_says_of_its_grid_is_obeyed_or_refused(load_content):
    for line in (
        "Hex grid",
        "grid=hexagonal",
        "Level 3, grid: hex",
        "# Grid: HEX\nWas square once",
    ):
        assert load_content(f"{line}\n{DOTS}").grid == "hex"
    assert load_content(f"Hex board\n{DOTS}", grid="hex").grid == "hex"
    printed = str(Position([[1, 9], [9, 9]], grid="square"))
    for board in (printed, "4x3:u810", "?b=53&m=201"):
        for line in ("# grid: hex", "On hexagons"):
            with pytest.raises(FormatError, match=r"line 1 .*hex"):
                load_content(f"{line}\n{board}")
    with pytest.raises(FormatError, match="line 1 speaks of square"):
        load_content(f"Square board\n{DOTS}", grid="hex")
    with pytest.raises(FormatError, match="line 1 names the grid 'triangles'"):
        load_content(f"Grid: triangles\n{DOTS}")


def test_a_size_settles_a_gap_and_a_closing_line(load_content):
    assert load_content(f"6 4\n{DOTS}\n{DOTS}").shape == (6, 4)
    assert load_content("3 2\n*.\n..\n..\n0 0").shape == (3, 2)
    assert load_content("3 2\n0 1\n1 0\n0 0").shape == (3, 2)


@pytest.mark.parametrize(
    ("size", "shape"), [("1", (9, 9)), ("2", (16, 16)), ("3", (16, 30)), ("1203", (3, 12))]
)
def test_a_link_gives_its_layout(load_content, size, shape):
    mines = np.random.default_rng(0).random(shape) < 0.3
    bits = "".join(map(str, mines.ravel().astype(int))) + "0" * (-mines.size % 5)
    digits = "".join(np.base_repr(int(bits[at : at + 5], 2), 32) for at in range(0, len(bits), 5))
    game = load_content(f"Try this:\n<https://example.org/#/edit?m={digits.lower()}&b={size}>.")
    assert (game.mine_mask() == mines).all()


@pytest.mark.parametrize(
    "content",
    [b"*rmv\0\1\0\0\x10\x20" * 9, b"\x11MVF" + bytes(40), b"\x04\x03\x00\x01" * 9, "dead beef"],
    ids=short,
)
def test_a_file_of_another_kind_is_told_what_we_read(load_content, content):
    with pytest.raises(FormatError, match=r"gpucomb reads \.comb.*replays named") as caught:
        load_content(content)
    assert "MBF header" not in str(caught.value)


class Pipe(io.RawIOBase):
    """Gives some bytes and then others for ever, but fails a reader that takes too many."""

    def __init__(self, start, repeated=b""):
        self.pending = start
        self.repeated = repeated * (1 + (1 << 16) // max(1, len(repeated)))
        self.taken = 0

    def readable(self):
        return True

    def readinto(self, buffer):
        self.pending = self.pending or self.repeated
        count = min(len(buffer), len(self.pending))
        buffer[:count], self.pending = self.pending[:count], self.pending[count:]
        self.taken += count
        assert self.taken < 20e6
        return count


def open_pipe(*content):
    return dispatch.open_stream(io.BufferedReader(Pipe(*content)), "pipe", open_backend("cpu"))[0]


@pytest.mark.parametrize(
    "repeated",
    [b"INFO all is well\n", b"INFO all is well\n...\n", b"\n", b"# note\n", b"word ", b"a", b","],
)
def test_an_endless_pipe_of_anything_but_rows_is_refused(repeated):
    with pytest.raises(FormatError, match=r"pipe: by line .*2,000,000 characters"):
        open_pipe(DOTS.encode(), repeated)


def test_endless_rows_and_an_endless_save_stop_before_memory_runs_out(monkeypatch):
    monkeypatch.setattr(memory, "free_on_host", lambda: 20_000_000)
    save = (INPUTS.parent / "fixtures" / "v1-playing.comb").read_bytes()
    assert open_pipe(save).shape == (9, 61)
    for start, repeated in [(b"", b"*...\n"), (b"", b"."), (save, b"\0")]:
        with pytest.raises(MemoryError, match="reading this"):
            open_pipe(start, repeated)


def test_no_limit_refuses_a_long_board(monkeypatch):
    monkeypatch.setattr(text_lines, "BLOCK_SIZE", 1000)
    monkeypatch.setattr(text_lines, "MAX_CHARACTERS_WITHOUT_ROW", 3000)
    for text, shape in [
        ("*" + "." * 9999, (1, 10_000)),
        ("*\n" + "# a row\n.\n\n" * 999, (1000, 1)),
        ("1.000e+00 " + "0.000e+00 " * 999, (1, 1000)),
        ("200x200:u" + "a0" * 5000, (200, 200)),
    ]:
        game = dispatch.open_text(text, open_backend("cpu"))
        assert isinstance(game, Game)
        assert game.shape == shape
