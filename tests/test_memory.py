import cupy
import pytest

from gpucomb import Game
from gpucomb.system import memory


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/pod/box",
            {"pod/memory.max": 300, "pod/memory.current": 250, "pod/box/memory.max": "max"},
        ),
        (
            "4:memory:/far/away",
            {"memory/memory.limit_in_bytes": 300, "memory/memory.usage_in_bytes": 250},
        ),
    ],
)
def test_a_container_s_limit_is_respected(tmp_path, monkeypatch, membership, files):
    for name, megabytes in files.items():
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{megabytes}{'000000' * (megabytes != 'max')}\n")
        path.with_name("memory.stat").write_text(
            "inactive_file 1000000\ntotal_inactive_file 1000000"
        )
    (tmp_path / "cgroup").write_text(membership)
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "cgroup")
    with pytest.raises(MemoryError, match="only 51 MB is free on the host"):
        Game(20_000, 20_000, backend="cpu")


def test_a_copy_that_cannot_fit_is_refused(backend, monkeypatch):
    game = Game(5000, 5000, backend=backend)
    monkeypatch.setattr(memory, "free_on_host", lambda: 10**6)
    with pytest.raises(MemoryError, match="5,000 x 5,000 cells needs 25 MB, but only 1 MB"):
        game.symbols()


def test_the_limit_of_cupy_s_pool_is_respected():
    pool = cupy.get_default_memory_pool()
    pool.set_limit(size=10**8)
    try:
        with pytest.raises(MemoryError, match="free on card 0"):
            Game(20_000, 20_000, backend="cuda")
    finally:
        pool.set_limit(size=0)
