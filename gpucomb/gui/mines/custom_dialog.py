"""The dialog for a custom board. It checks the board, and tells its memory, before it starts."""

from collections.abc import Callable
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

from gpucomb import validate
from gpucomb.compute.tiling import board_bytes
from gpucomb.grid import GRIDS
from gpucomb.memory import format_bytes
from gpucomb.mines import arguments
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.params import STARTS
from gpucomb.session import parsing
from gpucomb.session.options import BoardOptions


class CustomBoard(QDialog):
    def __init__(self, parent: QWidget, game: Game) -> None:
        super().__init__(parent)
        self.setWindowTitle("Custom board")
        self.options: BoardOptions | None = None
        self._free = state_of(game).backend.free_bytes()
        values = {"Rows": game.rows, "Columns": game.columns, "Mines": game.mines}
        values_ = values | {"Lives": game.lives or "unlimited", "Seed": ""}
        self.fields = {name: QLineEdit(str(value)) for name, value in values_.items()}
        self.fields["Seed"].setPlaceholderText("random")
        self.fields["Mines"].setToolTip("A count, or a density such as 18%")
        self._grid, self._start, self.verdict = QComboBox(), QComboBox(), QLabel()
        self.verdict.setTextFormat(Qt.TextFormat.PlainText)
        self.verdict.setWordWrap(True)
        self.verdict.setMinimumSize(380, 54)
        kinds = QDialogButtonBox.StandardButton
        buttons, form = QDialogButtonBox(kinds.Ok | kinds.Cancel), QFormLayout(self)
        self._ok = buttons.button(kinds.Ok)
        for name, field in self.fields.items():
            form.addRow("Mines, or %" if name == "Mines" else name, field)
            field.textChanged.connect(self._check)
        start = "opening" if game.seed is None else game.start
        for name, box, choices, now in (
            ("Grid", self._grid, GRIDS, game.grid),
            ("Start", self._start, STARTS, start),
        ):
            box.addItems(choices)
            box.setCurrentText(now)
            box.currentTextChanged.connect(self._check)
            form.addRow(name, box)
        form.addRow(self.verdict)
        form.addRow(buttons)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._check()

    def _check(self) -> None:
        self.options = None
        try:
            options = self._read()
            shape, size = options.shape, board_bytes(options.shape)
            mines = arguments.mine_count(options.mines, shape.cells)
            validate.seed(options.seed)
        except ValueError as error:
            self.verdict.setText(f"{error}.")
        else:
            memory = (
                f"It needs {format_bytes(size)} of memory, and {format_bytes(self._free)} is free"
            )
            self.verdict.setText(f"{shape.cells:,} cells, with {mines:,} mines. {memory}.")
            self.options = options if size <= self._free else None
        self._ok.setEnabled(self.options is not None)

    def _read(self) -> BoardOptions:
        def field(name: str, read: Callable[[str], Any]) -> Any:
            try:
                return read(self.fields[name].text().strip())
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None

        return BoardOptions(
            grid=self._grid.currentText(),
            rows=field("Rows", parsing.positive),
            columns=field("Columns", parsing.positive),
            mines=field("Mines", parsing.mines),
            seed=field("Seed", lambda text: parsing.whole(text) if text else None),
            start=self._start.currentText(),
            lives=field("Lives", parsing.lives),
        )
