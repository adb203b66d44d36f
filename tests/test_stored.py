"""What a release stored opens whole. The files in stored/ must never be rewritten.

Each folder there was written by one release, or by the first code to have a format version. Its
expected.json holds what that code then read back.
"""

import hashlib
import json
import pickle
import pickletools
import shutil
from pathlib import Path

import numpy as np
import pytest

from gpucomb import Batch, Beams, Game, Position, load
from gpucomb.compute.cpu.backend import CpuBackend

STORED = Path(__file__).parent / "stored"
FIRST_RELEASE = STORED / "991d8e0"
GAME_ATTRIBUTES = (
    "rows columns mines grid seed start lives elapsed status revealed exploded mines_left"
)


def game_facts(game):
    facts = {name: getattr(game, name) for name in GAME_ATTRIBUTES.split()}
    facts["symbols"] = hashlib.sha256(game.symbols().tobytes()).hexdigest()[:16]
    if game.status != "ready":
        facts["layout"] = hashlib.sha256(game.mine_mask().tobytes()).hexdigest()[:16]
    return facts


def beams_facts(puzzle):
    emitters = np.argwhere(puzzle.clues >= 0).tolist()
    directions = "up", "down", "left", "right"
    lengths = [[puzzle.length(*cell, direction) for direction in directions] for cell in emitters]
    return {"url": puzzle.url, "solved": puzzle.solved, "lengths": lengths}


def walk(game, facts):
    """The game as it stands, then after each undo to the start, then after each redo to the end."""
    states = [facts(game)]
    for step in (game.undo, game.redo):
        while step():
            states.append(facts(game))
    return states


def expected(folder, name):
    return json.loads((folder / "expected.json").read_text())[name]


@pytest.fixture
def released_home(home):
    shutil.copytree(FIRST_RELEASE / "home", home)


@pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/*.pickle")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_pickle_opens_with_its_history(path, unchecked):
    game = pickle.loads(path.read_bytes())
    facts = beams_facts if isinstance(game, Beams) else game_facts
    repickled = pickle.loads(pickle.dumps(game))
    assert walk(game, facts) == expected(path.parent, path.stem)
    assert walk(repickled, facts) == expected(path.parent, path.stem)


def test_a_game_opens_with_its_moves():
    folder = STORED / "pickle-v2"
    moves = [tuple(move) for move in expected(folder, "moves")]
    assert list(load(folder / "game-with-moves.comb").moves) == moves
    game = pickle.loads((folder / "game-with-moves.pickle").read_bytes())
    assert list(game.moves) == moves
    assert game.redo()
    assert len(game.moves) == len(moves) + 1


def test_a_game_from_before_moves_were_kept_has_none():
    assert (
        pickle.loads((FIRST_RELEASE / "game-lost-on-a-given-layout.pickle").read_bytes()).moves
        is None
    )


def batch_facts(batch):
    """What each game shows, now and after another move."""
    facts = [game_facts(batch.game(index)) for index in range(len(batch))]
    batch.reveal([19] * len(batch))
    return {"games": facts, "next": batch.symbols().tolist()}


@pytest.mark.parametrize("name", ["batch-v1", "batch-v2"])
def test_a_pickled_batch_opens(name):
    batch = pickle.loads((STORED / name / "batch.pkl").read_bytes())
    assert isinstance(batch, Batch)
    assert batch_facts(batch) == expected(STORED / name, "batch")


def test_a_position_opens_from_its_pickle_and_its_text():
    position = pickle.loads((STORED / "position-v1" / "position.pkl").read_bytes())
    assert position == Position([[1, 9, 10], [1, 11, 13]], 3, grid="hex")
    assert load(STORED / "position-v1" / "position.txt") == position


def test_settings_open(released_home):
    from gpucomb.storage.settings import Settings

    settings = Settings(pytest.fail)
    stored = {
        "theme": "flat",
        "unsure_marks": False,
        "reduced_motion": True,
        "width": 800,
        "height": 600,
        "level": "expert",
        "grid": "square",
        "start": "safe",
    }
    assert {name: settings[name] for name in stored} == stored


def test_records_open(released_home):
    from gpucomb.storage.records import best_times

    times = {kind: [game.milliseconds for game in best] for kind, best in best_times().items()}
    assert times == {
        ("comb", "hex", "opening"): [4500, 9250],
        ("beginner", "square", "opening"): [7000],
    }


def test_autosaves_resume(released_home):
    from gpucomb.storage.autosave import AutosaveFile

    mines = AutosaveFile(Game).resume(CpuBackend(), pytest.fail)
    assert game_facts(mines.game) == expected(FIRST_RELEASE, "autosave")
    assert mines.metadata["clicks"] == 2
    assert mines.metadata["ranked"] is True
    beams = AutosaveFile(Beams).resume(CpuBackend(), pytest.fail)
    assert beams_facts(beams.game) == expected(FIRST_RELEASE, "beams-autosave")


@pytest.mark.parametrize("name", ["game-playing-on-cuda", "beams"])
def test_a_pickle_names_no_private_class_and_a_later_one_is_refused(name, unchecked):
    game = pickle.loads((FIRST_RELEASE / f"{name}.pickle").read_bytes())
    operations = pickletools.genops(pickle.dumps(game, 2))
    names = [what for code, what, _ in operations if code.name == "GLOBAL" and "gpucomb" in what]
    assert names == [f"{type(game).__module__} {type(game).__name__}"]
    with pytest.raises(ValueError, match="newer gpucomb"):
        game.__setstate__(game.__getstate__() | {"version": 99})
