"""Handing an experiment's games to workers in chunks, through a `concurrent.futures.Executor`."""

import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import AbstractContextManager

from gpucomb.experiment.games import Experiment, Tally, auto_backend_name, play_chunk, seed_of
from gpucomb.system import progress

_CHUNKS_A_WORKER = 2  # one to play, and one to go on with at once
_SECONDS_A_CHUNK = 0.25  # long beside the cost of sending it, and short enough to lose
_GAMES_TO_FILL_A_CARD = 1 << 18
_SECONDS_BETWEEN_REPORTS = 0.1
_MAX_LOSSES = 4  # of one chunk. Dask's scheduler, by default, gives up at the same number.


class Workers(Executor):
    """An Executor that knows how many workers it has. A `with` ends it without finishing work."""

    def count(self) -> int:
        """How many calls can run at once, at present."""
        raise NotImplementedError

    def ask_each_machine(self, question: Callable[[], str]) -> list[Future[str]]:
        """Call a function on every machine that has a worker."""
        return [self.submit(question)]


def play_in_chunks(
    experiment: Experiment, open_workers: Callable[[], AbstractContextManager[Workers]]
) -> Tally:
    """Play every game once. Where a death breaks the Executor, a new one takes over its chunks."""
    chunks = _Chunks(experiment)
    while True:
        try:
            with open_workers() as workers:
                chunks.play_rest(workers)
            return chunks.tally
        except BrokenExecutor:
            chunks.note_loss()
            message = "a worker died, and the unfinished games are being played again"
            warnings.warn(message, RuntimeWarning, stacklevel=2)


class _Chunks:
    """Which games have been handed out, and the tally of those that have come back."""

    def __init__(self, experiment: Experiment) -> None:
        self.tally = Tally()
        self._experiment = experiment
        self._next_game = 0  # the first that is in no chunk yet
        self._unfinished: Counter[range] = Counter()  # how often each has been lost

    def play_rest(self, workers: Workers) -> None:
        """Play the unfinished chunks, and then all the games after them."""
        if self._experiment.backend == "auto":  # the two backends may guess differently
            answers = workers.ask_each_machine(auto_backend_name)
            while wait(answers, _SECONDS_BETWEEN_REPORTS).not_done:
                progress.report("Starting the workers", 0, 1)
            all_have_cards = {answer.result() for answer in answers} == {"cuda"}
            self._experiment = self._experiment._replace(
                backend="cuda" if all_have_cards else "cpu"
            )
        games = self._experiment.games
        in_flight: dict[Future[Tally], range] = {}

        def submit(chunk: range) -> None:
            in_flight[workers.submit(play_chunk, self._experiment, chunk)] = chunk

        for chunk in self._unfinished:
            submit(chunk)
        while self.tally.games < games:
            # Some go even to no workers, since a cluster may start them only when it has work.
            most_in_flight = _CHUNKS_A_WORKER * max(1, workers.count())
            while len(in_flight) < most_in_flight and self._next_game < games:
                submit(self._new_chunk(most_in_flight))
            progress.report("Playing", self.tally.games, games)
            for future in wait(in_flight, _SECONDS_BETWEEN_REPORTS, FIRST_COMPLETED).done:
                self.tally.add(future.result())
                del self._unfinished[in_flight.pop(future)]

    def note_loss(self) -> None:
        """Count a loss against each unfinished chunk, and raise RuntimeError at the limit."""
        self._unfinished.update(list(self._unfinished))
        suspects = [chunk for chunk, losses in self._unfinished.items() if losses >= _MAX_LOSSES]
        if suspects:
            first = seed_of(self._experiment.params, suspects[0][0])
            last = seed_of(self._experiment.params, suspects[-1][-1])
            raise RuntimeError(
                f"workers died {_MAX_LOSSES} times over the games of seeds {first} to {last}; "
                "they may be running out of memory, so try fewer of them"
            )

    def _new_chunk(self, most_in_flight: int) -> range:
        """The next games. Chunks start at one game, and shrink again so that all end together."""
        tally, experiment = self.tally, self._experiment
        by_time = int(_SECONDS_A_CHUNK * tally.games / tally.seconds) if tally.seconds else 1
        even_share = (self._experiment.games - self._next_game) // most_in_flight
        size = max(1, min(by_time, even_share, tally.games))
        if experiment.is_batched_on(experiment.backend):
            size = max(size, min(_GAMES_TO_FILL_A_CARD, experiment.games // most_in_flight))
        chunk = range(self._next_game, min(self._next_game + size, experiment.games))
        self._next_game = chunk.stop
        self._unfinished[chunk] = 0
        return chunk
