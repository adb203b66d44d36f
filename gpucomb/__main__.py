"""`python -m gpucomb`."""

import sys

from gpucomb.cli import main

if __name__ == "__main__":
    sys.exit(main())
