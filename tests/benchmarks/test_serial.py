"""The serial baseline, which must do the same work to be a fair one."""

import numpy as np

from benchmarks import serial


def test_the_serial_baseline_lays_the_right_mines():
    layout = serial.shuffled(rows=30, columns=40, mines=500, row=5, column=5, seed=1)
    assert layout.sum() == 500
    assert layout[4:7, 4:7].sum() == 0
    assert np.array_equal(serial.counted(layout, serial.steps_for("hex")) >= serial.MINE, layout)
