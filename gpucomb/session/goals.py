"""The near goals of a large board: the run of clean sectors, and what a sitting has cleared."""

from typing import NamedTuple


class Standing(NamedTuple):
    """The counts that the goals follow."""

    clean: int  # sectors
    scarred: int
    exploded: int  # mines
    revealed: int  # cells


class Goals:
    """Follows one game through one sitting. The run and its best go on from one to the next."""

    def __init__(self, run: int = 0, best_run: int = 0) -> None:
        self.run = run  # of clean sectors, since a mine last exploded
        self.best_run = best_run
        self._first: Standing | None = None
        self._last = Standing(0, 0, 0, 0)

    def follow(self, now: Standing) -> str | None:
        """Take note of how the game stands, and return a notice if there is news."""
        last, self._last = self._last, now
        if self._first is None:
            self._first = now
            return None
        gained = now.clean - last.clean  # which an undo makes negative
        if now.exploded > last.exploded:
            ended, self.run = self.run, 0
            return "A mine has scarred this sector." + f" That ends a run of {ended:,}." * (
                ended > 1
            )
        if now.exploded < last.exploded:
            return "The undo has taken a scar away. The score says that undo was used."
        self.run = max(0, self.run + gained)
        is_best = self.run > self.best_run
        self.best_run = max(self.best_run, self.run)
        if gained > 0:
            sectors = "A sector" if gained == 1 else f"{gained:,} sectors"
            run = f" That is {self.run:,} in a row{', your best yet' * is_best}." * (self.run > 1)
            return f"{sectors} turned gold.{run}"
        return "A scarred sector is cleared." if now.scarred > last.scarred else None

    def __str__(self) -> str:
        first, last = self._first or self._last, self._last
        sectors = max(0, last.clean + last.scarred - first.clean - first.scarred)
        cells = max(0, last.revealed - first.revealed)
        return (
            f"Clean sectors in a row: {self.run:,}. Your best run: {self.best_run:,}.\n"
            f"This sitting: {sectors:,} sector{'s' * (sectors != 1)} cleared, "
            f"and {cells:,} cells opened."
        )
