"""Where `--json` and pictures go, and what `info --json` holds."""

import io
import json
import os
import subprocess
import sys
from contextlib import nullcontext

import pytest
from PIL import Image

from gpucomb import Game
from gpucomb.cli import main
from gpucomb.cli.json_output import json_output
from gpucomb.errors import BackendError, GraphicsError
from tests.hardware import PYTHON_WITH_CARD, ROOT, gpucomb, run
from tests.streams import read_fifo

NOISY_COMMAND = """
import sys
from gpucomb.cli.json_output import json_output
print("before")
with json_output(sys.argv[1]) as output:
    print("python")
    output({"step": 1})
print("after")
"""


def test_a_file_is_untouched_until_an_update_and_then_replaced_at_once(tmp_path):
    path = tmp_path / "a.json"
    path.write_text("old")
    with json_output(str(path)):
        pass
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    with json_output(str(path)) as output, path.open() as earlier_reader:
        for step in range(2):
            output({"step": step})
            assert json.loads(path.read_text()) == {"step": step}
        assert earlier_reader.read() == "old"


@pytest.mark.parametrize("target", ["missing/a.json", ".", ""])
@pytest.mark.parametrize("command", ["solve", "info"])
def test_a_bad_target_is_refused_before_any_work(tmp_path, monkeypatch, capsys, command, target):
    monkeypatch.chdir(tmp_path)
    assert main([command, "--json", target]) == 1
    out, err = capsys.readouterr()
    assert not out
    assert err.startswith(f"gpucomb: {target or '.'}: ")


@pytest.mark.parametrize("saved_as", ["a.comb", "a.txt", "a.mbf", "damaged.txt", "titled.txt"])
@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("solve --json", "my.comb"),
        ("info --json", "my.comb"),
        ("bench --json", "my.comb"),
        ("solve --video", "my.gif"),
        ("render", "my.png"),
        ("beams --png", "my.png"),
    ],
)
def test_no_report_or_picture_replaces_a_board(tmp_path, capsys, saved_as, command, name):
    texts = {"damaged.txt": "*..\n.<.\n...\n", "titled.txt": '{"my best"}\n*..\n...\n'}
    if saved_as in texts:
        (tmp_path / saved_as).write_text(texts[saved_as])
    else:
        game = Game(level="beginner", grid="square", backend="cpu")
        game.reveal(4, 4)
        game.save(tmp_path / saved_as)
    path = (tmp_path / saved_as).rename(tmp_path / name)
    before = path.read_bytes()
    assert main([*command.split(), str(path)]) == 1
    out, err = capsys.readouterr()
    assert not out
    assert f"{path} holds a board" in err
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "command", ["solve a.gif --json ./a.gif", "solve --video a.gif --json a.gif"]
)
def test_no_output_replaces_an_input_or_another_output(tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.gif").write_text("# a long note on this board\n" * 6000 + "*...\n....\n")
    assert main(command.split()) == 1
    assert "named twice" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["solve --games 9 --json", "render --size 64x48"])
def test_a_report_or_picture_replaces_an_earlier_one(tmp_path, command):
    for _ in range(2):
        assert main([*command.split(), str(tmp_path / "a.png"), "--backend", "cpu"]) == 0


@pytest.mark.parametrize(
    "words",
    [["analyse", "\x1b[2J.txt"], ["analyse", "a.txt"], ["--level", "\x1b[2J"], ["--\x1b[2J"]],
)
def test_control_characters_never_reach_the_terminal(tmp_path, words):
    (tmp_path / "a.txt").write_text("# # #\n# \x9b2J #\n# # #\n")
    done = gpucomb(*words, cwd=tmp_path)
    assert done.returncode != 0
    assert (done.stdout + done.stderr).replace("\n", "").isprintable()
    assert "\\x1b" in done.stderr or "\\x9b" in done.stderr


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_stream_gets_the_last_report_however_the_block_ends(tmp_path, interrupted):
    with (
        read_fifo(tmp_path / "fifo") as received,
        pytest.raises(KeyboardInterrupt) if interrupted else nullcontext(),
        json_output(str(tmp_path / "fifo")) as output,
    ):
        output({"step": 1})
        output({"step": 2})
        if interrupted:
            raise KeyboardInterrupt
    assert json.loads(received) == {"step": 2}


def test_a_stream_gets_nothing_without_a_report(tmp_path):
    with read_fifo(tmp_path / "fifo") as received, json_output(str(tmp_path / "fifo")):
        pass
    assert not received


@pytest.mark.parametrize("fails", [False, True])
def test_a_broken_pipe_is_raised_but_never_hides_the_block_s_error(fails):
    reader, writer = os.pipe()

    def command():
        with json_output(f"/dev/fd/{writer}") as output:
            output({})
            os.close(reader)
            if fails:
                raise ValueError("a wrong result")

    with os.fdopen(writer, "wb"), pytest.raises(ValueError if fails else BrokenPipeError):
        command()


@pytest.mark.parametrize("target", ["-", "/dev/fd/1", "{path}"])
def test_all_else_goes_to_stderr_while_the_json_has_stdout(tmp_path, target):
    path = tmp_path / "out"
    command = [sys.executable, "-c", NOISY_COMMAND, target.format(path=path)]
    with path.open("w") as out:
        done = subprocess.run(command, cwd=ROOT, stdout=out, stderr=subprocess.PIPE, check=True)
    assert path.read_text() == 'before\n{\n "step": 1\n}\nafter\n'
    assert done.stderr.split() == [b"python"]


def test_a_dash_is_stdout_unless_it_is_typed_as_a_path(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["solve", "--backend", "cpu", "--json", "-"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["games"] == 1
    assert "win rate" in err
    assert not list(tmp_path.iterdir())
    assert main(["solve", "--backend", "cpu", "--json", "./-"]) == 0
    assert "win rate" in capsys.readouterr().out
    assert json.loads((tmp_path / "-").read_text())["games"] == 1


@pytest.mark.parametrize("command", ["render --size 64x48", "beams --difficulty 4 --png"])
def test_a_picture_is_written_to_a_fifo(tmp_path, command):
    with read_fifo(tmp_path / "fifo") as received:
        done = gpucomb(*command.split(), tmp_path / "fifo", "--backend", "cpu")
    assert done.returncode == 0, done.stderr
    assert Image.open(io.BytesIO(received)).convert("L").getbbox()


def test_info_gives_values_and_the_same_keys_whatever_the_machine_has(monkeypatch, capsys):
    done = run(*PYTHON_WITH_CARD, "-m", "gpucomb", "info", "--json", "-")
    for line in ("Card 0 ", "Window        none, because", "Backend       cuda:0"):
        assert line in done.stderr
    full = json.loads(done.stdout)
    card = full["cards"][0]
    major, minor = card["compute_capability"]
    assert full["schema"] == 1
    assert f"{card['name']}, sm_{major}{minor}, {card['total_bytes'] / 1e9:.1f} GB" in done.stderr
    assert f"for CUDA {full['driver_cuda']}" in done.stderr
    assert "Pictures      OpenGL {opengl} on {renderer}".format(**full["pictures"]) in done.stderr
    assert full["pictures"]["interop"] in ("zero-copy", "copy")
    assert (full["backend"]["name"], full["backend"]["card"]) == ("cuda", 0)
    assert 0 < full["backend"]["free_bytes"] <= card["total_bytes"]

    def no_cuda(*_):
        raise BackendError("no CUDA")

    def no_opengl(*_):
        raise GraphicsError("no OpenGL")

    for name in ("describe_cards", "open_card"):
        monkeypatch.setattr(f"gpucomb.cli.info.discovery.{name}", no_cuda)
    for name in ("hidden_canvas", "offscreen_canvas"):
        monkeypatch.setattr(f"gpucomb.cli.info.{name}", no_opengl)
    assert main(["info", "--json", "-"]) == 0
    bare = json.loads(capsys.readouterr().out)
    assert bare.keys() == full.keys()
    for part in ("window", "pictures", "backend"):
        assert bare[part].keys() == full[part].keys()
    assert bare["cards"] == []
    assert (bare["pictures"]["available"], bare["pictures"]["why_not"]) == (False, "no OpenGL")
    assert (bare["backend"]["name"], bare["backend"]["why_not_cuda"]) == ("cpu", "no CUDA")
