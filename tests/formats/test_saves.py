import errno
import io
import json
import os
import tracemalloc
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from gpucomb import FormatError, Game, Symbol, load
from gpucomb.formats import comb, mines_save

FIXTURES = Path(__file__).parent / "fixtures"


def facts(game):
    names = "rows columns mines grid seed start lives elapsed status revealed exploded mines_left"
    return {name: getattr(game, name) for name in names.split()} | {"shown": str(game).splitlines()}


def played(backend, started=True):
    game = Game(9, 64 - 3, "17%", seed=2**64 - 1, lives=3, start="safe", backend=backend)
    game.mark([0, 8], [0, 60], Symbol.FLAG)
    game.mark(1, 1, Symbol.UNSURE)
    if started:
        game.reveal(4, np.arange(20, 28))
        game.elapsed = 12.345
    return game


@pytest.mark.parametrize("started", [False, True])
def test_a_save_is_the_same_from_both_backends_and_carries_on(tmp_path, monkeypatch, started):
    monkeypatch.setattr(mines_save, "_BLOCK_WORDS", 4)
    for name in ("cpu", "cuda"):
        played(name, started).save(tmp_path / f"{name}.comb")
    assert (tmp_path / "cpu.comb").read_bytes() == (tmp_path / "cuda.comb").read_bytes()
    for name in ("cpu", "cuda"):
        game, loaded = played("cpu", started), load(tmp_path / "cpu.comb", "square", name)
        assert (facts(loaded), loaded.undo()) == (facts(game), False)
        assert (loaded.reveal(7, 50), facts(loaded)) == (game.reveal(7, 50), facts(game))


@pytest.mark.parametrize("name", ["ready", "playing", "lost", "given", "wide"])
def test_version_1_opens_whole(backend, name):
    """These files must never be rewritten."""
    game = load(FIXTURES / f"v1-{name}.comb", backend=backend)
    expected = json.loads((FIXTURES / "v1.json").read_text())[name]
    assert facts(game) == expected["facts"]
    game.reveal(2, 2)
    assert np.flatnonzero(game.mine_mask()).tolist() == expected["mines"]


def test_any_damage_is_refused_with_its_place(tmp_path):
    data, path = (FIXTURES / "v1-playing.comb").read_bytes(), tmp_path / "damaged.comb"
    flipped = [
        data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :] for at in range(len(data))
    ]
    for damaged in [*flipped, *(data[:at] for at in range(len(data))), data + b"\0"]:
        path.write_bytes(damaged)
        with pytest.raises(FormatError, match=r"damaged\.comb: .*byte"):
            load(path, backend="cpu")


def crafted(path, blocks=None, **changes):
    with (FIXTURES / "v1-playing.comb").open("rb") as file:
        reader = comb.Reader(file)
        blocks = blocks or list(reader.blocks([72] * 3, "", 3))
    with path.open("wb") as file:
        comb.write(file, reader.header | changes, blocks)
    return path


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"rows": 10**6, "columns": 10**6}, "does not hold"),
        ({"rows": 10**40}, "does not hold"),
        ({"blocks": [bytes(9000)]}, "does not hold"),
        ({"blocks": [bytes(10**7)]}, "too large"),
        ({"blocks": [b"\xff" * 72] * 3}, "off the board"),
        ({"mines": 3}, "not what the header says"),
        ({"laid": False}, "open cells but no mines"),
        ({"rows": "9"}, "rows must be"),
        ({"elapsed": 10**400}, "header"),
        ({"elapsed": float("nan")}, "elapsed must be"),
        ({"kind": "chess"}, "chess"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_false_claim_is_refused_before_allocation(tmp_path, changes, cause):
    path = crafted(tmp_path / "a.comb", **changes)
    tracemalloc.start()
    try:
        with pytest.raises(FormatError, match=cause):
            load(path, backend="cpu")
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()


def test_a_newer_version_is_named(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(comb, "VERSION", 2)
        played("cpu").save(tmp_path / "a.comb")
    with pytest.raises(FormatError, match=r"version 2.*newer"):
        load(tmp_path / "a.comb")


def test_a_large_game_streams(tmp_path):
    game = Game(16_000, 16_000, 1000, seed=1, backend="cpu")
    game.mark(15_999, 15_999)
    tracemalloc.start()
    try:
        game.save(tmp_path / "a.comb")
        saving = tracemalloc.get_traced_memory()[1]
        loaded = load(tmp_path / "a.comb", backend="cpu")
        loading = tracemalloc.get_traced_memory()[1] - 16_000**2 // 2
    finally:
        tracemalloc.stop()
    assert (max(saving, loading) < 60e6, loaded.mines_left) == (True, 999)


@pytest.mark.parametrize("suffix", [".comb", ".txt", ".mbf"])
def test_a_failure_at_any_write_leaves_the_old_file_whole(tmp_path, monkeypatch, suffix):
    path, game = tmp_path / f"a{suffix}", Game(grid="square", seed=1, backend="cpu")
    game.reveal(3, 4)
    path.write_bytes(b"old")
    real_open, real_replace = Path.open, Path.replace
    for failing in count():
        steps = count()

        def step(steps=steps, failing=failing):
            assert path.read_bytes() == b"old"  # which is what a kill here would leave
            if next(steps) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")

        class File(io.FileIO):
            def write(self, data, step=step):
                step()
                return super().write(data)

        with monkeypatch.context() as patch:
            patch.setattr(
                Path,
                "open",
                lambda p, mode="r", **k: File(p, mode) if mode == "wb" else real_open(p, mode, **k),
            )
            patch.setattr(os, "fsync", lambda _, step=step: step())
            patch.setattr(Path, "replace", lambda p, to, step=step: step() or real_replace(p, to))
            try:
                game.save(path)
                break
            except OSError:
                assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
    assert failing >= 3
    assert (load(path, backend="cpu").mine_mask() == game.mine_mask()).all()
