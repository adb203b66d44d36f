"""Playing Minesweeper in a terminal, or from a pipe."""

import re
import sys
from contextlib import nullcontext, suppress

from gpucomb import validate
from gpucomb.cli.terminal_autosave import TerminalAutosave
from gpucomb.errors import error_message
from gpucomb.grid import Cell
from gpucomb.mines import arguments, text
from gpucomb.mines.params import Status
from gpucomb.session.mines import ClickAction, Command, MinesSession
from gpucomb.symbols import Symbol
from gpucomb.system.progress_line import terminal_progress

_HELP = (
    "r ROW COLUMN reveals, f ROW COLUMN marks, c ROW COLUMN chords, v ROW COLUMN shows a cell, "
    "u undoes, n is a new game, q quits"
)
_ACTIONS = {"r": ClickAction.OPEN, "f": ClickAction.MARK, "c": ClickAction.CHORD}
_INTEGER = re.compile(r"-?[0-9]{1,20}(_[0-9]{1,20}){0,6}")
# The part of a large board that is shown.
_SHOWN_ROWS = 16
_SHOWN_COLUMNS = 30


def autosave_at_keyboard() -> TerminalAutosave | None:
    """Return an autosave if moves come from a keyboard. Those from a pipe leave no file."""
    return TerminalAutosave(_confirm) if sys.stdin.isatty() else None


def play_in_terminal(session: MinesSession, autosave: TerminalAutosave | None = None) -> None:
    """Read commands from standard input until it ends, or the player quits."""
    with autosave.keeping(session) if autosave else nullcontext(), suppress(EOFError):
        _Terminal(session, autosave).run()


def _confirm(question: str) -> bool:
    """Ask a question. It raises EOFError if nobody is there to answer."""
    print(f"{question} (y or n)")
    return _read_words() in (["y"], ["yes"])


def _read_words() -> list[str]:
    line = input("> " if sys.stdin.isatty() else "")
    return line.lstrip("\ufeff").lower().replace(",", " ").split()


class _Terminal:
    """Turns lines of text into a session's moves, and prints the board after each."""

    def __init__(self, session: MinesSession, autosave: TerminalAutosave | None) -> None:
        self._session = session
        self._autosave = autosave
        self._focus: Cell = 0, 0  # the middle of what is shown of a large board
        self._is_interactive = sys.stdin.isatty()
        if self._is_interactive:  # from a pipe, a question would take the next move as its answer
            session.confirm = _confirm

    def run(self) -> None:
        """Play until the player quits."""
        print(_HELP, text.LEGEND, sep="\n")
        self._print_board()
        while True:
            words = _read_words()
            try:
                with terminal_progress():
                    if words in (["q"], ["quit"]):
                        if self._autosave is None or self._autosave.leave(self._session):
                            return
                        continue
                    has_news = self._execute(words)
                    if has_news and self._autosave:
                        self._autosave.after_move(self._session)
            except (ValueError, IndexError, MemoryError) as error:
                print(error_message(error), file=sys.stderr)
            except KeyboardInterrupt:
                if not self._is_interactive:
                    raise
                print("\nStopped.", file=sys.stderr)
            else:
                if has_news:
                    self._print_board()

    def _execute(self, words: list[str]) -> bool:
        """Carry out a command, and tell whether there is anything new to show."""
        match words:
            case []:
                return False
            case ["h" | "help" | "?"]:
                print(_HELP, text.LEGEND, sep="\n")
                return False
            case ["u" | "undo"]:
                if not self._session.undo():
                    raise ValueError("there is nothing to undo")
            case ["n" | "new"]:
                if self._autosave is None or self._autosave.may_start_another(self._session):
                    self._session.new_game()
            case ["r" | "f" | "c" | "v" as command, row, column] if _are_integers(row, column):
                cell = validate.cell(self._session.state.shape, int(row), int(column))
                if command in _ACTIONS:
                    self._play(_ACTIONS[command], cell)
                self._focus = cell
            case _:
                raise ValueError(f"{' '.join(words)[:40]!r} is not a command: {_HELP}")
        return True

    def _play(self, action: ClickAction, cell: Cell) -> None:
        """Make a move. Where the window would do nothing in silence, this says why."""
        session = self._session
        shown = session.state.symbol_at(cell)
        if session.is_over:
            raise ValueError("the game is over: n is a new game, and q quits")
        if action is not ClickAction.CHORD and shown not in arguments.MARKS:
            raise ValueError(f"cell {cell} is open already")
        if action is ClickAction.OPEN and shown != Symbol.HIDDEN:
            raise ValueError(f"cell {cell} is marked: f goes on to its next mark, and then to none")
        counts_before = session.state.counts
        session.apply(Command(action, cell, session.now()))
        if action is ClickAction.CHORD and session.state.counts == counts_before:
            raise ValueError("nothing opened: a chord needs a number with that many flags by it")

    def _print_board(self) -> None:
        game = self._session.game
        rows = slice(0, game.rows)
        columns = slice(0, game.columns)
        print()
        if game.rows > text.MAX_ROWS or game.columns > text.MAX_COLUMNS:
            rows = _around(self._focus[0], _SHOWN_ROWS, game.rows)
            columns = _around(self._focus[1], _SHOWN_COLUMNS, game.columns)
            print(f"Part of {game.rows:,} x {game.columns:,} cells; {game.revealed:,} are open.")
        print(text.board_text(game.symbols(rows, columns), game.grid, rows.start, columns.start))
        if self._session.is_over:
            print("SUCCESS" if game.status == Status.WON else "FAILURE", flush=True)
        else:
            more = filter(None, (self._session.lives_text, self._session.seed_text))
            print(f"Mines left: {game.mines_left}.", *more, flush=True)


def _are_integers(*words: str) -> bool:
    return all(_INTEGER.fullmatch(word) for word in words)


def _around(middle: int, count: int, size: int) -> slice:
    """`count` of `size` rows or columns, as nearly centred on one of them as fits."""
    start = max(0, min(middle - count // 2, size - count))
    return slice(start, start + count)
