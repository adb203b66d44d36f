"""Makes the documentation's pictures: `python -m scripts.pictures [NAME ...]`."""

import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from gpucomb import Beams, Game, Status, Symbol, solve
from gpucomb.beams.hints import beam_hint
from gpucomb.beams.logic import DIRECTIONS
from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.render.beams.scene import BeamsScene
from gpucomb.render.beams.view import BeamsView
from gpucomb.render.gl.headless import headless_canvas
from gpucomb.render.mines.scene import MinesScene
from gpucomb.render.mines.view import MinesView
from gpucomb.render.quality import FULL
from gpucomb.render.themes import NEON
from gpucomb.solver.play import Solver

FOLDER = Path(__file__).parents[1] / "docs" / "images"


def save(view: MinesView, name: str) -> None:
    """Draw a view of Minesweeper, and save it among the documentation's images."""
    with headless_canvas() as canvas, closing(MinesScene(canvas, view)) as scene:
        Image.fromarray(scene.picture(0)).save(FOLDER / name, optimize=True)


def board() -> None:
    """Draw the default board, half played, with one ripple."""
    game = Game(mines=40, seed=137)
    game.reveal(4, 5)
    mines = game.mine_mask()[:, :13]
    rows, columns = np.nonzero(mines)
    game.mark(rows, columns, Symbol.FLAG)
    game.reveal(*np.nonzero(~mines))
    game.mark(5, 14, Symbol.UNSURE)
    view = MinesView(game, NEON, FULL, (1280, 720))
    view.ripples.add(np.array(view.camera.shape.centre(3, 17)), -0.4)
    save(view, "board.png")


def flood() -> None:
    """Draw one flood over a billion cells, near the percolation threshold."""
    game = Game(23_717, 42_164, "11.555%", seed=4)
    game.reveal(11_858, 21_082)
    print(repr(game))
    save(MinesView(game, NEON, FULL, (1280, 720)), "flood.png")


def solver() -> None:
    """Animate the solver's frontier as it spreads over a board."""
    game = Game(54, 126, "17%", seed=2)
    view = MinesView(game, NEON, FULL, (800, 450))
    view.show_frontier = True
    player = Solver(game, guess=False)
    frames = []
    with headless_canvas() as canvas, closing(MinesScene(canvas, view)) as scene:
        more = True
        while more:
            more = player.advance(rounds=1, steps=4)
            frames.append(Image.fromarray(scene.picture(0)))
    # One palette for all frames, and no dithering, keep the GIF small.
    palette = frames[len(frames) // 2].quantize(96)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    pauses = [80] * len(rest) + [1500]  # in milliseconds
    first.save(FOLDER / "solver.gif", save_all=True, append_images=rest, duration=pauses, loop=0)


def beams() -> None:
    """Draw a Beams puzzle that is partly solved."""
    puzzle = Beams(8, 14, seed=3)
    for _ in range(58):
        hint = beam_hint(puzzle)
        if hint:
            emitter, direction = hint.beam
            puzzle.stretch(*emitter, DIRECTIONS[direction], hint.length)
    view = BeamsView(puzzle, NEON, FULL, (1280, 720))
    with headless_canvas() as canvas, closing(BeamsScene(canvas, view, CpuBackend())) as scene:
        Image.fromarray(scene.picture(0)).save(FOLDER / "beams.png", optimize=True)


def training() -> None:
    """Run the training example, and plot its win rate beside the solver's on the same games."""
    example = FOLDER.parents[1] / "examples" / "train.py"
    printed = subprocess.check_output([sys.executable, example], text=True)
    print(printed)
    lines = re.findall(r"([0-9,]+) steps: wins ([0-9.]+)%", printed)
    games = [Game(level="beginner", seed=10**9 + index) for index in range(500)]
    for game in games:
        solve(game, guess=True)
    solver_wins = 100 * np.mean([game.status == Status.WON for game in games])

    figure = Figure(figsize=(6.4, 3.2), layout="constrained")
    axes = figure.add_subplot(xlabel="steps of training", ylabel="games won, %", ylim=(0, 100))
    axes.set_xscale("symlog", linthresh=10**4, linscale=0.4)
    steps = [int(count.replace(",", "")) for count, _ in lines]
    axes.plot(steps, [float(rate) for _, rate in lines], marker="o", clip_on=False)
    axes.axhline(solver_wins, color="grey", linestyle="dashed")
    axes.set_xlim(left=0)
    axes.grid(alpha=0.3)
    figure.savefig(FOLDER / "training.png", dpi=100)


if __name__ == "__main__":
    makers = {maker.__name__: maker for maker in (board, flood, solver, beams, training)}
    for name in sys.argv[1:] or makers:
        makers[name]()
