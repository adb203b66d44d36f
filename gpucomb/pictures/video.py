"""A video of the solver at work, through imageio."""

import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from gpucomb import memory, progress
from gpucomb.atomic_write import atomic_write, is_stream, require_replaceable
from gpucomb.errors import require_extra
from gpucomb.mines.game import Game, state_of
from gpucomb.pictures.drawing import Image, drawing
from gpucomb.pictures.picture import framed_view
from gpucomb.solver.play import Report
from gpucomb.solver.steps import Steps

# By suffix. A GIF is smaller, since all its frames are held in memory until it is written.
_SIZES = {".gif": (800, 450), ".mp4": (1280, 720)}
_LAST_FRAME_SECONDS = 2
_GIF_BYTES_A_PIXEL = 3  # to hold a frame, and again to encode it
_FRAMES_BETWEEN_CHECKS = 50  # of the free memory


def check_video_path(path: Path) -> None:
    """Raise an error now, and not after the game, if this video could not be written."""
    if path.suffix.lower() not in _SIZES:
        raise ValueError(f"a video's name must end in .gif or .mp4, and {str(path)!r} does not")
    require_extra("imageio.v2", "video", "a video")
    if path.suffix.lower() == ".mp4":
        require_extra("imageio_ffmpeg", "video", "an MP4 video")
    if not is_stream(path):
        require_replaceable(path)


def solve_on_video(path: Path, theme: str, game: Game, guess: bool) -> Report:
    """Do what `solve` does, and write a frame for each step, and a still of the end."""
    size = _SIZES[path.suffix.lower()]
    view = framed_view(game, size, theme)
    steps = Steps(game, guess)
    safe_cells = game.rows * game.columns - game.mines
    with (
        drawing(view, state_of(game).backend) as draw,
        _video_file(path, steps.frames_a_second) as add_frame,
    ):
        add_frame(draw(0))
        view.show_frontier = True
        remaining = iter(steps)
        while True:
            # The step is inside too, or its own reports would hide how far the game has got.
            with progress.part_of("Filming the solver", game.revealed, safe_cells):
                if next(remaining, None) is None:
                    break
                add_frame(draw(0))
        view.show_frontier = False
        last = draw(0)
        for _ in range(_LAST_FRAME_SECONDS * steps.frames_a_second):
            add_frame(last)
    return steps.report


@contextmanager
def _video_file(path: Path, frames_a_second: int) -> Iterator[Callable[[Image], None]]:
    """Yield a function that adds a frame. The file appears only if the `with` ends well."""
    suffix = path.suffix.lower()
    open_writer = _gif_writer if suffix == ".gif" else _mp4_writer
    # imageio goes by a file's suffix, and seeks in it, so it cannot write to a draft or a pipe.
    with tempfile.TemporaryDirectory() as folder:
        encoded = Path(folder, f"video{suffix}")
        with open_writer(encoded, frames_a_second) as add_frame:
            yield add_frame
            progress.report("Writing the video", 0, 1)
        with atomic_write(path) as draft, encoded.open("rb") as source, draft.open("wb") as target:
            shutil.copyfileobj(source, target)


@contextmanager
def _mp4_writer(path: Path, frames_a_second: int) -> Iterator[Callable[[Image], None]]:
    import imageio.v2 as imageio

    options: dict[str, Any] = {"fps": frames_a_second, "format": "FFMPEG", "quality": 7}
    with closing(imageio.get_writer(path, **options)) as writer:
        yield writer.append_data


@contextmanager
def _gif_writer(path: Path, frames_a_second: int) -> Iterator[Callable[[Image], None]]:
    """imageio gets the frames only at the end: it would encode all that it had after Ctrl+C too."""
    import imageio.v2 as imageio

    frames: deque[Image] = deque()

    def add_frame(frame: Image) -> None:
        frames.append(frame)
        if len(frames) % _FRAMES_BETWEEN_CHECKS == 0:
            pixels = frame.size // 3
            # Encoding needs as much again for each frame so far, and the next ones need both.
            frames_worth = len(frames) + 2 * _FRAMES_BETWEEN_CHECKS
            what = f"a GIF of over {len(frames):,} frames (an MP4 needs none)"
            memory.require_on_host(frames_worth * _GIF_BYTES_A_PIXEL * pixels, what)

    yield add_frame
    with closing(imageio.get_writer(path, duration=1000 / frames_a_second, loop=0)) as writer:
        while frames:
            writer.append_data(frames.popleft())
