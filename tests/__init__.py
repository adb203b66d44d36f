"""The tests, and settings that shorten the start of each of the many programs that they run."""

import os
import sys
from pathlib import Path

# scripts/setup.sh compiles no package, and containers often set PYTHONDONTWRITEBYTECODE. Every
# program would then compile NumPy and VisPy again, so the bytecode is kept in a folder of ours.
if sys.dont_write_bytecode:
    sys.dont_write_bytecode = False
    sys.pycache_prefix = sys.pycache_prefix or str(Path(__file__).parents[1] / "build" / "pycache")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = sys.pycache_prefix

# OpenBLAS's threads spin for a while after NumPy or SciPy is imported, though they get no work.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
