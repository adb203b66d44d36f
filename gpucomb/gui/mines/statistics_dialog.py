"""The statistics of the games played, for one level, grid and start at a time."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QVBoxLayout, QWidget

from gpucomb.gui.mines.figure_row import FigureRow
from gpucomb.gui.mines.times_plot import TimesPlot
from gpucomb.storage.records import Category, all_results, by_category
from gpucomb.storage.statistics import Statistics

# Fusion outlines an empty box in a darker shade of the window's colour, which cannot be seen.
_VISIBLE_BOX = "QCheckBox::indicator:unchecked { border: 1px solid #66708f; }"


class StatisticsPage(QWidget):
    """A choice of level, grid and start, above their figures and a plot of their times."""

    def __init__(self, current: Category) -> None:
        super().__init__()
        self._groups = {current: [], **by_category(all_results())}
        self._kinds = sorted(self._groups)
        self.chooser = QComboBox()
        self.chooser.addItems(list(map(str, self._kinds)))
        self.chooser.setCurrentIndex(self._kinds.index(current))
        self.with_unranked = QCheckBox()
        self.with_unranked.setStyleSheet(_VISIBLE_BOX)
        self.figures = FigureRow(len(Statistics.of([]).figures))
        self.plot = TimesPlot()

        choices = QHBoxLayout()
        choices.addWidget(self.chooser, 1)
        choices.addWidget(self.with_unranked)
        layout = QVBoxLayout(self)
        layout.setSpacing(14)
        layout.addLayout(choices)
        layout.addWidget(self.figures)
        layout.addWidget(self.plot, 1)
        self.chooser.currentIndexChanged.connect(self._show_choice)
        self.with_unranked.toggled.connect(self._show_choice)
        self._show_choice()

    def _show_choice(self) -> None:
        played = self._groups[self._kinds[self.chooser.currentIndex()]]
        ranked = [result for result in played if result.ranked]
        self.with_unranked.setText(f"Include &unranked games ({len(played) - len(ranked):,})")
        results = played if self.with_unranked.isChecked() else ranked
        self.figures.show_figures(Statistics.of(results).figures)
        self.plot.show_results(results)
