"""The engine runs with only the packages that the README names for a server."""

import re
import sys

from tests.hardware import ROOT, run

CODE = """
import sys

class Refuser:
    def find_spec(self, name, path, target=None):
        allowed = {"gpucomb", *sys.stdlib_module_names, *sys.argv[2:]}
        if name.partition(".")[0] not in allowed and not name.startswith("_sysconfigdata"):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Refuser())
import gpucomb
from gpucomb.cli import main

game = gpucomb.Game(level="beginner")
gpucomb.solve(game)
game.save(sys.argv[1])
assert str(gpucomb.load(sys.argv[1])) == str(game)
gpucomb.Batch(2).reveal([0, 1])
assert main(["bench", "--backend", "cpu", "--rows", "64", "--columns", "64"]) == 0
"""


def test_the_engine_needs_only_what_the_readme_names(tmp_path):
    names = re.search(r"--no-deps \. && pip install (.*)", (ROOT / "README.md").read_text())[1]
    done = run(
        sys.executable, "-c", CODE, tmp_path / "a.comb", *names.replace("pillow", "PIL").split()
    )
    assert done.returncode == 0, done.stderr
    assert "Skipped: frames" in done.stdout
