"""The dialog for a custom board. It checks the board, and tells its memory, before it starts."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLabel,
    QLineEdit,
    QWidget,
)

from gpucomb.grid import GRIDS
from gpucomb.mines.levels import DEFAULT_LEVEL, LEVELS, MARATHON, level_of
from gpucomb.mines.no_guess import Outlook, no_guess_outlook
from gpucomb.mines.params import STARTS
from gpucomb.mines.state import GameState
from gpucomb.options import parsing
from gpucomb.options.board import BoardOptions
from gpucomb.system.memory import format_bytes

_BUTTON = QDialogButtonBox.StandardButton
_FIELDS: dict[str, Callable[[str], object]] = {  # each option that is typed, and its parser
    "rows": parsing.positive,
    "columns": parsing.positive,
    "mines": parsing.mines,
    "lives": parsing.lives,
    "seed": lambda text: parsing.whole(text) if text else None,
}
_NO_GUESS_LIMIT = "The limit is about 30%, and lower on a narrow board."
_OUTLOOKS = {
    Outlook.LIKELY_TO_SUCCEED: "",
    Outlook.LIKELY_TO_FAIL: "With so many mines, a no-guess board will probably not be found. "
    f"{_NO_GUESS_LIMIT} A game in progress is kept.",
    Outlook.REFUSED: f"A no-guess board cannot have so many mines. {_NO_GUESS_LIMIT}",
}


class CustomBoardDialog(QDialog):
    """Asks for a custom board.

    The fields start as `last`, the `entries` of the last custom board, or else like the `current`
    game. `options` holds what has been typed, or None while that cannot be played.
    """

    def __init__(self, parent: QWidget, current: GameState, last: Mapping[str, object]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Custom board")
        self.options: BoardOptions | None = None
        # The board in hand is freed first, if the new one needs its room.
        self._backend = current.backend
        self._free_bytes = self._backend.free_bytes() + self._backend.bytes_for_board(current.shape)

        entries = _entries_like(current)
        entries |= {name: text for name, text in last.items() if isinstance(text, str)}
        entries["seed"] = ""

        self._form = QFormLayout(self)
        self._fields = {name: QLineEdit(entries[name], maxLength=100) for name in _FIELDS}
        for name, field in self._fields.items():
            field.textChanged.connect(self._check)
            self._form.addRow("Mines, or %" if name == "mines" else name.capitalize(), field)
        self._fields["mines"].setToolTip("A count, or a density such as 18%")
        self._fields["seed"].setPlaceholderText("random")
        self._grid = self._add_choice("Grid", GRIDS, entries["grid"])
        self._start = self._add_choice("Start", STARTS, entries["start"])

        self.summary = QLabel()
        self.summary.setTextFormat(Qt.TextFormat.PlainText)
        self.summary.setWordWrap(True)
        self.summary.setMinimumSize(400, 5 * self.fontMetrics().lineSpacing())
        self._form.addRow(self.summary)

        buttons = QDialogButtonBox(_BUTTON.Ok | _BUTTON.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._ok = buttons.button(_BUTTON.Ok)
        self._form.addRow(buttons)
        self._check()

    @property
    def entries(self) -> dict[str, str]:
        """What the fields hold, but for the seed, which would only repeat a board."""
        typed = {name: field.text() for name, field in self._fields.items() if name != "seed"}
        return typed | {"grid": self._grid.currentText(), "start": self._start.currentText()}

    def _add_choice(self, label: str, choices: Iterable[str], value: str) -> QComboBox:
        box = QComboBox()
        box.addItems(list(choices))
        box.setCurrentText(value)
        box.currentTextChanged.connect(self._check)
        self._form.addRow(label, box)
        return box

    def _check(self) -> None:
        """Say what the fields come to, and allow OK only if that can be played."""
        self.options = None
        try:
            options = self._read()
            mines = options.params().mines
        except ValueError as error:
            self.summary.setText(f"{error}.")
        else:
            size = self._backend.bytes_for_board(options.shape)
            outlook = Outlook.LIKELY_TO_SUCCEED
            if options.start == "no-guess":
                outlook = no_guess_outlook(options.shape, mines)
            self.summary.setText(
                f"{options.shape.cells:,} cells, with {mines:,} mines. It needs "
                f"{format_bytes(size)} of memory, and {format_bytes(self._free_bytes)} is free.\n"
                f"{_OUTLOOKS[outlook]}"
            )
            if size <= self._free_bytes and outlook is not Outlook.REFUSED:
                self.options = options
        self._ok.setEnabled(self.options is not None)

    def _read(self) -> BoardOptions:
        values: dict[str, Any] = self.entries
        for name, parse in _FIELDS.items():
            try:
                values[name] = parse(self._fields[name].text().strip())
            except ValueError as error:
                raise ValueError(f"{name.capitalize()}: {error}") from None
        return BoardOptions(**values)


def _entries_like(state: GameState) -> dict[str, str]:
    """The fields for a board like this one. The marathon passes on nothing but its grid."""
    options = BoardOptions.like(state)
    if level_of(state.shape, state.params.mines) == MARATHON:
        rows, columns, mines = LEVELS[DEFAULT_LEVEL]
        options = options._replace(
            rows=rows, columns=columns, mines=mines, start="opening", lives=1
        )
    return {name: str(value) for name, value in options._asdict().items()}
