"""The dialog for a custom board. It checks the board, and tells its memory, before it starts."""

from collections.abc import Callable, Iterable
from typing import TypeVar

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
from gpucomb.memory import format_bytes
from gpucomb.mines.params import STARTS
from gpucomb.mines.state import GameState
from gpucomb.session import parsing
from gpucomb.session.options import BoardOptions

Value = TypeVar("Value")

_BUTTON = QDialogButtonBox.StandardButton


class CustomBoardDialog(QDialog):
    """Starts from the game in hand. `options` is what has been typed, while that is playable."""

    def __init__(self, parent: QWidget, current: GameState) -> None:
        super().__init__(parent)
        self.setWindowTitle("Custom board")
        self.options: BoardOptions | None = None
        # The board in hand is freed before the new one is made.
        self._backend = current.backend
        self._free_bytes = self._backend.free_bytes() + self._backend.bytes_for_board(current.shape)

        self._form = QFormLayout(self)
        self._rows = self._add_field("Rows", current.shape.rows)
        self._columns = self._add_field("Columns", current.shape.columns)
        self._mines = self._add_field("Mines, or %", current.params.mines)
        self._mines.setToolTip("A count, or a density such as 18%")
        self._lives = self._add_field("Lives", current.params.lives or "unlimited")
        self._seed = self._add_field("Seed", "")
        self._seed.setPlaceholderText("random")
        self._grid = self._add_choice("Grid", GRIDS, current.shape.grid)
        self._start = self._add_choice("Start", STARTS, current.params.next_start)

        self.summary = QLabel()
        self.summary.setTextFormat(Qt.TextFormat.PlainText)
        self.summary.setWordWrap(True)
        self.summary.setMinimumSize(380, 54)
        self._form.addRow(self.summary)

        buttons = QDialogButtonBox(_BUTTON.Ok | _BUTTON.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._ok = buttons.button(_BUTTON.Ok)
        self._form.addRow(buttons)
        self._check()

    def _add_field(self, label: str, value: object) -> QLineEdit:
        field = QLineEdit(str(value))
        field.textChanged.connect(self._check)
        self._form.addRow(label, field)
        return field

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
            self.summary.setText(
                f"{options.shape.cells:,} cells, with {mines:,} mines. It needs "
                f"{format_bytes(size)} of memory, and {format_bytes(self._free_bytes)} is free."
            )
            if size <= self._free_bytes:
                self.options = options
        self._ok.setEnabled(self.options is not None)

    def _read(self) -> BoardOptions:
        has_seed = bool(self._seed.text().strip())
        return BoardOptions(
            grid=self._grid.currentText(),
            rows=_parse("Rows", self._rows, parsing.positive),
            columns=_parse("Columns", self._columns, parsing.positive),
            mines=_parse("Mines", self._mines, parsing.mines),
            seed=_parse("Seed", self._seed, parsing.whole) if has_seed else None,
            start=self._start.currentText(),
            lives=_parse("Lives", self._lives, parsing.lives),
        )


def _parse(name: str, field: QLineEdit, parse: Callable[[str], Value]) -> Value:
    try:
        return parse(field.text().strip())
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
