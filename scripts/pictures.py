"""Makes the documentation's pictures: `python -m scripts.pictures [NAME ...]`.

It uses only gpucomb's public names, so it is an example of them too.
"""

import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from gpucomb import Beams, Game, Status, Symbol, picture, solve, solve_steps

FOLDER = Path(__file__).parents[1] / "docs" / "images"
STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}

Cell = tuple[int, int]


def save(image: NDArray[np.uint8], name: str) -> None:
    """Save a picture among the documentation's images."""
    Image.fromarray(image).save(FOLDER / name, optimize=True)


def board() -> None:
    """Draw the default board, half played. Only the command line draws a ripple."""
    game = Game(mines=40, seed=137)
    game.reveal(4, 5)
    mines = game.mine_mask()[:, :13]
    rows, columns = np.nonzero(mines)
    game.mark(rows, columns, Symbol.FLAG)
    game.reveal(*np.nonzero(~mines))
    game.mark(6, 16, Symbol.UNSURE)
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "board.comb")
        game.save(saved)
        render = [sys.executable, "-m", "gpucomb", "render", str(FOLDER / "board.png"), str(saved)]
        subprocess.run([*render, "--reveal", "3,17", "--time", "0.4"], check=True)


def marathon() -> None:
    """Draw a marathon that a script has partly cleared, from afar and from near its front."""
    game = Game(level="marathon", seed=1)
    game.reveal(512, 512)
    mines = game.mine_mask()
    down, across = np.mgrid[-512:512, -512:512]
    angle = np.arctan2(down, across)
    front = 290 + 70 * np.sin(3 * angle) + 40 * np.sin(7 * angle + 1)
    is_played = np.hypot(down, 0.8 * across) < front
    game.reveal(*np.nonzero(is_played & ~mines))
    slips = np.random.default_rng(0).choice(np.argwhere(is_played & mines), 90, replace=False)
    game.reveal(slips[:, 0], slips[:, 1])
    rows, columns = np.nonzero(is_played & mines & (game.symbols() == Symbol.HIDDEN))
    game.mark(rows, columns, Symbol.FLAG)

    slip_at_front = slips[slips[:, 1].argmax()].tolist()
    whole = picture(game, size=(560, 720))
    near = picture(game, size=(720, 720), center=slip_at_front, cells=36)
    save(np.hstack([whole, near]), "marathon.png")


def flood() -> None:
    """Draw one flood over a billion cells, near the percolation threshold."""
    game = Game(23_717, 42_164, "11.555%", seed=4)
    game.reveal(11_858, 21_082)
    print(repr(game))
    save(picture(game), "flood.png")


def solver() -> None:
    """Animate the solver's frontier as it spreads over a board."""
    game = Game(54, 126, "17%", seed=2)
    steps = (step for index, step in enumerate(solve_steps(game)) if index % 3 == 0)
    frames = [Image.fromarray(picture(step, size=(800, 450))) for step in steps]
    frames.append(Image.fromarray(picture(game, size=(800, 450))))
    # One palette for all frames, and no dithering, keep the GIF small.
    palette = frames[len(frames) // 2].quantize(128, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    pauses = [80] * len(rest) + [1500]  # in milliseconds
    first.save(FOLDER / "solver.gif", save_all=True, append_images=rest, duration=pauses, loop=0)


def beams() -> None:
    """Draw a Beams puzzle, with a beam to each cell that only one emitter can reach."""
    puzzle = Beams(8, 14, seed=3)
    clues = puzzle.clues
    ways: dict[Cell, list[tuple[int, int, str, int]]] = defaultdict(list)
    for row, column in np.argwhere(clues >= 0).tolist():
        for direction, (down, right) in STEPS.items():
            for length in range(1, clues[row, column] + 1):
                cell = row + length * down, column + length * right
                is_on_board = 0 <= cell[0] < clues.shape[0] and 0 <= cell[1] < clues.shape[1]
                if not is_on_board or clues[cell] >= 0:
                    break
                ways[cell].append((row, column, direction, length))
    for (row, column, direction, length), *others in ways.values():
        if not others and length > puzzle.length(row, column, direction):
            puzzle.stretch(row, column, direction, length)
    save(picture(puzzle), "beams.png")


def training() -> None:
    """Run the training example, and plot its win rate beside the solver's on the same games."""
    example = FOLDER.parents[1] / "examples" / "train.py"
    printed = subprocess.check_output([sys.executable, example], text=True)
    print(printed)
    lines = re.findall(r"([0-9,]+) steps: wins ([0-9.]+)%", printed)
    games = [Game(level="beginner", seed=10**9 + index) for index in range(500)]
    for game in games:
        game.reveal(2, 2)  # as the example does, since the first cell decides the layout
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
    makers = {maker.__name__: maker for maker in (board, marathon, flood, solver, beams, training)}
    for name in sys.argv[1:] or makers:
        makers[name]()
