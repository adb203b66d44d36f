"""`solve --jobs` and `--cluster`, on real processes and a real Dask cluster."""

import json
import logging
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from logging.handlers import BufferingHandler

import psutil
import pytest
from distributed import Client

from gpucomb import Batch, solve
from gpucomb.cli import main
from gpucomb.cli.solve import _results
from gpucomb.experiment import chunks, cluster
from gpucomb.experiment.games import Device, Experiment, Tally, play_chunk
from gpucomb.experiment.processes import Processes
from gpucomb.options.board import BoardOptions
from gpucomb.system import progress
from tests.experiment import sabotage
from tests.experiment.clusters import local_cluster
from tests.hardware import ROOT

pytestmark = pytest.mark.filterwarnings("default:.*worker")

# The seeds run past 2**64 - 1, and start again from 0.
BOARD = BoardOptions(level="beginner", start="safe", seed=2**64 - 10)
EXPERIMENT = Experiment(BOARD.shape, BOARD.params(), games=30, guess=True, backend="cpu")
COMMAND = f"solve --level beginner --start safe --seed {BOARD.seed} --guess --backend cpu".split()


@pytest.fixture(scope="module")
def dask():
    with local_cluster(workers=2, processes=True) as running:
        yield running


def solved(capsys, *options):
    assert main([*COMMAND, "--games", "30", "--json", "-", *options]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report.pop("seconds") * report.pop("games_per_second") == pytest.approx(30)
    return report


def refusal(capsys, *options):
    assert main([*COMMAND, "--games", "30", *options]) == 1
    out, err = capsys.readouterr()
    assert not out
    assert "Traceback" not in err
    return err.splitlines()[-1]


@contextmanager
def killing_midway(find_pid):
    """Kill a worker once some games are in. The block must last long enough for that."""
    killed = []

    def watcher(task, done, total):
        if done and not killed:
            killed.append(find_pid())
            os.kill(killed[0], signal.SIGKILL)

    with progress.watched_by(watcher):
        yield
    assert killed


def assert_is_serial_tally(tally):
    serial = play_chunk(EXPERIMENT, range(EXPERIMENT.games))
    tally.seconds = serial.seconds
    assert tally == serial


def test_the_report_is_that_of_a_serial_run(dask, capsys):
    serial = solved(capsys)
    assert 0 < serial["wins"] < 30
    assert solved(capsys, "--jobs", "2") == serial
    assert solved(capsys, "--cluster", dask.scheduler_address) == serial


def test_batches_on_a_card_give_the_same_results_in_any_chunks(unchecked):
    board = BoardOptions(rows=9, columns=9, mines=14, seed=2**64 - 10)
    experiment = Experiment(board.shape, board.params(), games=30, guess=True, backend="cuda")
    batch = Batch(30, 9, 9, 14, seed=board.seed, backend="cuda")
    guesses = solve(batch, guess=True).guesses.get().sum()
    whole, parts = play_chunk(experiment, range(30)), play_chunk(experiment, range(1))
    parts.add(play_chunk(experiment, range(1, 30)))
    for tally in (whole, parts):
        assert (tally.endings["won"], tally.guesses) == (batch.won.get().sum(), guesses)


@pytest.mark.parametrize(
    ("found", "used"), [("cuda cuda", "cuda"), ("cuda cpu", "cpu"), ("", "cpu")]
)
def test_auto_means_a_card_only_if_every_worker_has_one(found, used, monkeypatch):
    class Here(ThreadPoolExecutor, chunks.Workers):
        def count(self):
            return 1

        def ask_each_machine(self, _):
            return [self.submit(str, name) for name in found.split()]

    def play(experiment, chunk):
        return Tally(Counter(won=len(chunk)), Counter({experiment.backend: len(chunk)}))

    monkeypatch.setattr(chunks, "play_chunk", play)
    assert chunks.play_in_chunks(EXPERIMENT._replace(backend="auto"), Here).devices == {used: 30}


def test_a_cluster_s_workers_are_each_asked(dask):
    with cluster.open_cluster(dask.scheduler_address) as workers:
        answers = [each.result() for each in workers.ask_each_machine(os.getpid)]
    assert sorted(answers) == sorted(worker.pid for worker in dask.workers.values())


def test_the_test_s_cluster_listens_on_loopback_only(dask):
    processes = [psutil.Process(), *(psutil.Process(each.pid) for each in dask.workers.values())]
    sockets = [each for process in processes for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_a_killed_process_loses_no_game():
    others = set(multiprocessing.active_children())
    with (
        pytest.warns(RuntimeWarning, match="a worker died"),
        killing_midway(lambda: (set(multiprocessing.active_children()) - others).pop().pid),
    ):
        tally = chunks.play_in_chunks(EXPERIMENT, lambda: Processes(1))
    assert_is_serial_tally(tally)
    assert set(multiprocessing.active_children()) <= others


def test_a_killed_dask_worker_loses_no_game(dask):
    with killing_midway(lambda: dask.workers[0].pid):
        tally = chunks.play_in_chunks(
            EXPERIMENT, lambda: cluster.open_cluster(dask.scheduler_address)
        )
    assert_is_serial_tally(tally)


def test_games_that_kill_every_process_end_the_run(monkeypatch, capsys):
    monkeypatch.setattr(chunks, "play_chunk", sabotage.die)
    monkeypatch.setattr(chunks, "_MAX_LOSSES", 2)
    assert f"died 2 times over the games of seeds {BOARD.seed} to" in refusal(capsys, "--jobs", "1")


def test_games_that_kill_dask_workers_end_the_run(dask, monkeypatch, capsys):
    monkeypatch.setattr(chunks, "play_chunk", sabotage.die)
    monkeypatch.setattr(dask.scheduler, "allowed_failures", 0)
    assert "kept killing their workers" in refusal(capsys, "--cluster", dask.scheduler_address)


def test_work_in_flight_is_bounded():
    class Stuck(chunks.Workers):
        def count(self):
            return 3

        def submit(self, function, experiment, chunk):
            submitted.append(chunk)
            return Future()

    def stop_at_second_report(*_):
        reports.append(len(submitted))
        if len(reports) == 2:
            raise KeyboardInterrupt

    submitted, reports = [], []
    with pytest.raises(KeyboardInterrupt), progress.watched_by(stop_at_second_report):
        chunks.play_in_chunks(EXPERIMENT._replace(games=10**12), Stuck)
    assert reports == [6, 6]


@pytest.mark.parametrize("ending", ["Ctrl+C", "kill"])
def test_no_process_outlives_the_command(ending):
    command = [sys.executable, "-m", "gpucomb", *COMMAND, "--games", "1e12", "--jobs", "2"]
    with subprocess.Popen(
        command, cwd=ROOT, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as parent:
        try:
            assert parent.stderr.readline().startswith("Playing: 0%")
            assert len(psutil.Process(parent.pid).children()) >= 2
            if ending == "kill":
                parent.kill()
            else:
                os.killpg(parent.pid, signal.SIGINT)  # a terminal signals the workers too
            # The workers share this pipe, so it ends only when the last of them has.
            errors = parent.communicate(timeout=60)[1]
        finally:
            parent.kill()
    assert "Traceback" not in errors
    if ending == "Ctrl+C":
        assert (parent.returncode, errors.splitlines()[-1]) == (130, "gpucomb: stopped")


@pytest.mark.parametrize(
    ("missing", "words"),
    [("gpucomb.experiment.cluster", "has no gpucomb"), (None, "code")],
)
def test_a_worker_must_have_the_same_gpucomb(monkeypatch, missing, words):
    version = cluster.exact_version() if missing else "0.1.0 (code 00000000)"
    with local_cluster(1, processes=False) as threads, Client(threads) as client:
        if missing:  # the worker is a thread of this process
            monkeypatch.setitem(sys.modules, missing, None)
        error = client.submit(cluster._checked_caller(), version, b"").exception()
    assert words in str(error)
    assert "install the same one on every worker" in str(error)


def test_a_cluster_with_no_workers_is_waited_for():
    def add_a_worker(*_):
        with progress.watched_by(None):  # or the new worker's thread would inherit this watcher
            threads.scale(1)

    with local_cluster(0, processes=False) as threads, progress.watched_by(add_a_worker):
        address = threads.scheduler_address
        tally = chunks.play_in_chunks(EXPERIMENT, lambda: cluster.open_cluster(address))
    assert_is_serial_tally(tally)


def test_a_scheduler_that_goes_away_is_named_and_nothing_is_logged(monkeypatch):
    def close_the_cluster(task, done, total):
        if done:
            threads.close()

    log = BufferingHandler(capacity=1000)
    monkeypatch.setattr(logging.getLogger("distributed.client"), "handlers", [log])
    endless = EXPERIMENT._replace(games=10**12)
    with local_cluster(1, processes=False) as threads:
        address = threads.scheduler_address
        with (
            pytest.raises(ConnectionError, match=f"{address} went away"),
            progress.watched_by(close_the_cluster),
        ):
            chunks.play_in_chunks(endless, lambda: cluster.open_cluster(address))
    assert not log.buffer


def test_an_unreachable_scheduler_is_named(monkeypatch, capsys):
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 0.1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert f"reach a Dask scheduler at {address}" in refusal(capsys, "--cluster", address)


@pytest.mark.parametrize("address", ["", "4", "tcp://", "127.0.0.1", "127.0.0.1:99999", "a b:1"])
def test_a_malformed_address_is_refused(capsys, address):
    assert "must look like tcp://HOST:8786" in refusal(capsys, "--cluster", address)


def test_the_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert '".[cluster]"' in refusal(capsys, "--cluster", "127.0.0.1:8786")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--jobs 0", "from 1 to 1,024"),
        ("--jobs 1e9", "from 1 to 1,024"),
        ("--games 1e99", "from 1 to 1,000,000,000,000"),
        ("--jobs 2 --cluster 127.0.0.1:8786", "not allowed with argument --jobs"),
    ],
)
def test_a_bad_option_is_refused(capsys, options, words):
    with pytest.raises(SystemExit, match="2"):
        main(["solve", *options.split()])
    assert words in capsys.readouterr().err


def test_unlike_devices_are_all_reported():
    tally = play_chunk(EXPERIMENT, range(1))
    tally.devices[Device("cuda", "a card")] = 29
    report = _results(EXPERIMENT, tally, seconds=1)
    assert report["device"] == {"backend": "mixed", "name": "mixed"}
    assert [(each["backend"], each["games"]) for each in report["devices"]] == [
        ("cpu", 1),
        ("cuda", 29),
    ]
