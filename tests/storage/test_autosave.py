import pytest

from gpucomb import Game
from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.formats import comb
from gpucomb.storage.autosave import AutosaveFile
from tests.session.players import ScriptedSession


def test_two_windows_lose_neither_game(home):
    sessions = [ScriptedSession(), ScriptedSession(grid="square")]
    files = [AutosaveFile(Game), AutosaveFile(Game)]
    for session, file in zip(sessions, files, strict=True):
        session.click((3, 4))
        file.store(session)
    assert AutosaveFile(Game).resume(CpuBackend(), pytest.fail) is None

    for file in files:
        file.release()
    (home / "autosaves" / "broken.comb").write_text("broken")
    warnings = []
    resumed = [file.resume(CpuBackend(), warnings.append) for file in files]
    assert {str(opened.game) for opened in resumed} == {str(each.game) for each in sessions}
    assert resumed[0].metadata.items() >= sessions[0].metadata.items()
    (warning,) = warnings
    assert "set aside" in warning

    sessions[0].win(1)
    files[0].store(sessions[0])
    assert len(list(home.glob("autosaves/*.comb"))) == 1


@pytest.mark.parametrize(
    ("version", "header"), [(3, {}), (2, {"kind": "chess"}), (2, {"kind": "mines", "grid": "cube"})]
)
def test_a_later_release_s_autosave_is_kept_and_not_called_damaged(
    home, monkeypatch, version, header
):
    path = home / "autosaves" / "later.comb"
    path.parent.mkdir(parents=True)
    with monkeypatch.context() as patch, path.open("wb") as file:
        patch.setattr(comb, "VERSION", version)
        comb.write(file, header, [])
    warnings = []
    assert AutosaveFile(Game).resume(CpuBackend(), warnings.append) is None
    assert list(path.parent.iterdir()) == [path]
    (warning,) = warnings
    assert "newer gpucomb" in warning
    assert "is damaged" not in warning


def test_a_damaged_version_number_is_not_taken_for_a_later_release(home):
    path = home / "autosaves" / "damaged.comb"
    path.parent.mkdir(parents=True)
    Game(backend="cpu").save(path)
    data = bytearray(path.read_bytes())
    data[8] = 3
    path.write_bytes(data)
    warnings = []
    AutosaveFile(Game).resume(CpuBackend(), warnings.append)
    assert "set aside" in warnings[0]
