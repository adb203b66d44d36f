"""Playing in a terminal, or from a pipe."""

import io
import re
import sys

from gpucomb import validate
from gpucomb.grid import Cell, Shape
from gpucomb.mines import arguments, text
from gpucomb.mines.params import Status
from gpucomb.progress_line import terminal_progress
from gpucomb.session.mines import MinesSession
from gpucomb.symbols import Symbol

_HELP = (
    "r ROW COLUMN reveals, f ROW COLUMN marks, c ROW COLUMN chords, v ROW COLUMN shows a cell, "
    "u undoes, n is a new game, q quits"
)
# The part of a large board that is shown.
_ROWS, _COLUMNS = 16, 30


def play_in_terminal(table: MinesSession) -> None:
    if sys.stdin is None:
        raise ValueError("there is no standard input to read moves from")
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    _Terminal(table).run()


class _Terminal:
    def __init__(self, table: MinesSession) -> None:
        self._table, self._game = table, table.game
        self._shape = Shape(self._game.grid, self._game.rows, self._game.columns)
        self._focus: Cell = 0, 0
        self._typed = sys.stdin.isatty()

    def run(self) -> None:
        print(_HELP, text.LEGEND, sep="\n")
        self._show()
        while (words := self._read()) not in (["q"], ["quit"]):
            try:
                with terminal_progress():
                    changed = self._obey(words)
            except (ValueError, IndexError, MemoryError) as error:
                print(error, file=sys.stderr)
            except KeyboardInterrupt:
                if not self._typed:
                    raise
                print("\nStopped.", file=sys.stderr)
            else:
                if changed:
                    self._show()

    def _read(self) -> list[str]:
        try:
            line = input("> " if self._typed else "")
        except EOFError:
            return ["q"]
        return line.lstrip("\ufeff").lower().replace(",", " ").split()

    def _obey(self, words: list[str]) -> bool:
        """Carry out a command, and tell whether there is anything new to show."""
        match words:
            case []:
                return False
            case ["h" | "help" | "?"]:
                print(_HELP, text.LEGEND, sep="\n")
                return False
            case ["u" | "undo"]:
                if not self._table.undo():
                    raise ValueError("there is nothing to undo")
            case ["n" | "new"]:
                self._table.new_game()
            case ["r" | "f" | "c" | "v" as command, row, column] if _are_numbers(row, column):
                cell = validate.cell(self._shape, int(row), int(column))
                if command != "v":
                    self._play(command, cell)
                self._focus = cell
            case _:
                raise ValueError(f"{' '.join(words)[:40]!r} is not a command: {_HELP}")
        return True

    def _play(self, command: str, cell: Cell) -> None:
        game, shown = self._game, self._table.symbol_at(cell)
        if self._table.is_over:
            raise ValueError("the game is over: n is a new game, and q quits")
        if command == "c":
            before = game.revealed, game.exploded
            game.chord(*cell)
            if (game.revealed, game.exploded) == before:
                raise ValueError(
                    "nothing opened: a chord needs a number with that many flags by it"
                )
        elif shown not in arguments.MARKS:
            raise ValueError(f"cell {cell} is open already")
        elif command == "f":
            game.mark(*cell)
        elif shown == Symbol.HIDDEN:
            game.reveal(*cell)
        else:
            raise ValueError(f"cell {cell} is marked: f goes on to its next mark, and then to none")

    def _show(self) -> None:
        game = self._game
        rows, columns = slice(0, game.rows), slice(0, game.columns)
        print()
        if game.rows > text.MOST_ROWS or game.columns > text.MOST_COLUMNS:
            rows = _around(self._focus[0], _ROWS, game.rows)
            columns = _around(self._focus[1], _COLUMNS, game.columns)
            print(f"Part of {game.rows:,} x {game.columns:,} cells; {game.revealed:,} are open.")
        print(text.board_text(game.symbols(rows, columns), game.grid, rows.start, columns.start))
        if self._table.is_over:
            print("SUCCESS" if game.status == Status.WON else "FAILURE", flush=True)
        else:
            print(f"Mines left: {game.mines_left}.", self._table.terms, flush=True)


def _are_numbers(*words: str) -> bool:
    return all(re.fullmatch(r"-?[0-9]{1,20}(_[0-9]{1,20}){0,6}", word) for word in words)


def _around(middle: int, count: int, size: int) -> slice:
    start = max(0, min(middle - count // 2, size - count))
    return slice(start, start + count)
