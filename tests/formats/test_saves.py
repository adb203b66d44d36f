"""Saves of Minesweeper as a .comb: round trips, old files, damage and failed writes."""

import errno
import io
import json
import os
import sys
import tracemalloc
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from gpucomb import FormatError, Game, Symbol, load
from gpucomb.formats import comb, mines_save
from gpucomb.system import progress
from tests.hardware import ROOT, run

FIXTURES = Path(__file__).parent / "fixtures"


def facts(game):
    """Collect all that a save must keep, in the form that fixtures/v1.json has."""
    names = "rows columns mines grid seed start lives elapsed status revealed exploded mines_left"
    values = {name: getattr(game, name) for name in names.split()}
    values["shown"] = str(game).splitlines()
    return values


def marked_game(backend, started=True):
    """Make a game with both kinds of mark, a little narrower than one word."""
    game = Game(9, 64 - 3, "17%", seed=2**64 - 1, lives=3, start="safe", backend=backend)
    game.mark([0, 8], [0, 60], Symbol.FLAG)
    game.mark(1, 1, Symbol.UNSURE)
    if started:
        game.reveal(4, np.arange(20, 28))
        game.elapsed = 12.345
    return game


@pytest.mark.parametrize("started", [False, True])
def test_a_save_is_the_same_from_both_backends_and_carries_on(tmp_path, monkeypatch, started):
    monkeypatch.setattr(mines_save, "_CHUNK_WORDS", 4)
    for name in ("cpu", "cuda"):
        marked_game(name, started).save(tmp_path / f"{name}.comb")
    assert (tmp_path / "cpu.comb").read_bytes() == (tmp_path / "cuda.comb").read_bytes()
    for name in ("cpu", "cuda"):
        game = marked_game("cpu", started)
        loaded = load(tmp_path / "cpu.comb", "square", name)
        assert facts(loaded) == facts(game)
        assert not loaded.undo()
        assert loaded.reveal(7, 50) == game.reveal(7, 50)
        assert facts(loaded) == facts(game)


@pytest.mark.parametrize("name", ["ready", "playing", "lost", "given", "wide"])
@pytest.mark.parametrize("version", [1, 2])
def test_every_version_opens_whole(backend, version, name):
    """These files must never be rewritten. Those of one name hold the same game."""
    game = load(FIXTURES / f"v{version}-{name}.comb", backend=backend)
    expected = json.loads((FIXTURES / "v1.json").read_text())[name]
    assert facts(game) == expected["facts"]
    game.reveal(2, 2)
    assert np.flatnonzero(game.mine_mask()).tolist() == expected["mines"]


@pytest.mark.parametrize("version", [1, 2])
def test_any_damage_is_refused_with_its_place(tmp_path, version):
    data = (FIXTURES / f"v{version}-playing.comb").read_bytes()
    path = tmp_path / "damaged.comb"
    damaged_files = [data + b"\0"]
    for offset in range(len(data)):
        flipped = bytearray(data)
        flipped[offset] ^= 1 << (offset % 8)
        damaged_files.append(flipped)
        damaged_files.append(data[:offset])
    for damaged in damaged_files:
        path.write_bytes(damaged)
        with pytest.raises(FormatError, match=r"damaged\.comb: .*byte"):
            load(path, backend="cpu")


def write_altered_save(path, chunks=None, **changes):
    """Write a fixture with other chunks or header fields, under checksums that are right."""
    with (FIXTURES / "v1-playing.comb").open("rb") as file:
        reader = comb.Reader(file)
        chunks = chunks or list(reader.chunks([72] * 3, task="", total=3))
    with path.open("wb") as file:
        comb.write(file, reader.header | changes, chunks)
    return path


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"rows": 10**6, "columns": 10**6}, "does not hold"),
        ({"rows": 10**40}, "does not hold"),
        ({"chunks": [bytes(9000)]}, "does not hold"),
        ({"chunks": [bytes(10**7)]}, "too large"),
        ({"chunks": [b"\xff" * 72] * 3}, "off the board"),
        ({"moves": 1}, "cut short"),
        ({"moves": "all"}, "moves must be"),
        ({"mines": 3}, "not what the header says"),
        ({"laid": False}, "open cells but no mines"),
        ({"first": [4, 20]}, "`first` is set, but `start` is 'safe'"),
        ({"seed": None}, "a given layout has no seed"),
        ({"rows": "9"}, "rows must be"),
        ({"elapsed": 10**400}, "header"),
        ({"elapsed": float("nan")}, "elapsed must be"),
        ({"kind": "chess"}, "chess"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_false_claim_is_refused_before_allocation(tmp_path, changes, cause):
    path = write_altered_save(tmp_path / "a.comb", **changes)
    tracemalloc.start()
    try:
        with pytest.raises(FormatError, match=cause):
            load(path, backend="cpu")
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()


def test_a_no_guess_start_on_a_mine_is_refused(tmp_path):
    first = np.argwhere(load(FIXTURES / "v1-playing.comb", backend="cpu").mine_mask())[-1].tolist()
    path = write_altered_save(tmp_path / "a.comb", start="no-guess", first=first)
    with pytest.raises(FormatError, match="`first` is on a mine"):
        load(path, backend="cpu")


def test_a_save_with_moves_opens(tmp_path):
    with (FIXTURES / "v2-playing.comb").open("rb") as file:
        planes = list(comb.Reader(file).chunks([72] * 3, task="", total=3))
    path = write_altered_save(tmp_path / "a.comb", [*planes, bytes(2 * 25)], moves=2)
    assert facts(load(path, backend="cpu")) == facts(load(FIXTURES / "v2-playing.comb"))


def test_the_progress_of_loading_counts_the_moves(tmp_path, monkeypatch):
    monkeypatch.setattr(mines_save, "_CHUNK_MOVES", 2)
    game = Game(backend="cpu")
    for _ in range(9):
        game.mark(0, 0)
    game.save(tmp_path / "a.comb")
    shares = []
    with progress.watched_by(lambda _, done, total: shares.append(done / total)):
        assert len(load(tmp_path / "a.comb", backend="cpu").moves) == 9
    assert 0.8 < max(shares) < 1


def test_a_game_can_be_saved_as_python_exits(tmp_path):
    code = "import atexit, gpucomb; game = gpucomb.Game(seed=7, backend='cpu');"
    code += "atexit.register(game.save, 'a.comb')"
    assert run(sys.executable, "-c", code, cwd=tmp_path, PYTHONPATH=str(ROOT)).stderr == ""
    assert load(tmp_path / "a.comb", backend="cpu").seed == 7


def test_a_newer_version_is_named(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(comb, "VERSION", 3)
        marked_game("cpu").save(tmp_path / "a.comb")
    with pytest.raises(FormatError, match=r"version 3.*newer"):
        load(tmp_path / "a.comb")


def test_a_large_game_streams(tmp_path):
    game = Game(16_000, 16_000, 1000, seed=1, backend="cpu")
    game.mark(15_999, 15_999)
    tracemalloc.start()
    try:
        game.save(tmp_path / "a.comb")
        saving = tracemalloc.get_traced_memory()[1]
        loaded = load(tmp_path / "a.comb", backend="cpu")
        board_bytes = 16_000**2 // 2
        loading = tracemalloc.get_traced_memory()[1] - board_bytes
    finally:
        tracemalloc.stop()
    assert saving < 60e6
    assert loading < 60e6
    assert loaded.mines_left == 999


def call_before_each_disk_operation(patch, callback):
    """Make every write, fsync and rename call this function first."""
    real_open = Path.open
    real_replace = Path.replace

    class WatchedFile(io.FileIO):
        def write(self, data):
            callback()
            return super().write(data)

    def watched_open(path, mode="r", **options):
        if mode == "wb":
            return WatchedFile(path, mode)
        return real_open(path, mode, **options)

    def watched_replace(path, target):
        callback()
        return real_replace(path, target)

    patch.setattr(Path, "open", watched_open)
    patch.setattr(Path, "replace", watched_replace)
    patch.setattr(os, "fsync", lambda _: callback())


@pytest.mark.parametrize("suffix", [".comb", ".txt", ".mbf"])
def test_a_failure_at_any_write_leaves_the_old_file_whole(tmp_path, monkeypatch, suffix):
    path = tmp_path / f"a{suffix}"
    game = Game(grid="square", seed=1, backend="cpu")
    game.reveal(3, 4)
    path.write_bytes(b"old")
    for failing in count():
        operations = count()

        def check_and_maybe_fail(operations=operations, failing=failing):
            assert path.read_bytes() == b"old"  # which is what a kill here would leave
            if next(operations) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            call_before_each_disk_operation(patch, check_and_maybe_fail)
            try:
                game.save(path)
                break
            except OSError:
                assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
    assert failing >= 3
    assert (load(path, backend="cpu").mine_mask() == game.mine_mask()).all()
