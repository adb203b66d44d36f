"""`gpucomb bench`: its outputs and its exit status. The work is in gpucomb/bench/."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from gpucomb import validate
from gpucomb.bench import watchdog
from gpucomb.bench.comparison import comparison_lines, read_report
from gpucomb.bench.one_device import bench_device, describe_problem
from gpucomb.bench.options import BenchOptions
from gpucomb.bench.plot import plot_report, require_plotting
from gpucomb.bench.report import (
    DEGRADED,
    FAULTY,
    INCOMPLETE,
    PASSED,
    Document,
    Publish,
    new_document,
    worst,
)
from gpucomb.bench.several_cards import bench_cards, names_several
from gpucomb.cli.json_output import json_output
from gpucomb.errors import printable, tell
from gpucomb.system.atomic_write import is_stream, require_replaceable
from gpucomb.system.progress_line import terminal_progress
from gpucomb.system.versions import versions

_STATUSES = {PASSED: 0, INCOMPLETE: 1, FAULTY: 3, DEGRADED: 4}


def run_bench(
    options: BenchOptions, json_target: str | None, compare: Path | None, plot: Path | None
) -> int:
    """Time each kind of work, or burn in. Return the exit status, which is 0 only for a pass."""
    options.check()
    earlier = read_report(compare) if compare else None  # before --json can replace it
    if plot:
        require_plotting()
        if not is_stream(plot):
            validate.require_png(plot)
            require_replaceable(plot)
    report = new_document(versions())
    try:
        with _exiting_on_signals(), json_output(json_target) as publish_json:

            def publish(latest: Document) -> None:
                report.update(latest)
                publish_json(report)

            def end_hung_run(problem: str) -> None:
                verdict = worst([report["verdict"], INCOMPLETE])
                publish_json(report | {"verdict": verdict, "problem": problem}, is_last=True)
                for finding in report["health"]:
                    tell(finding["cause"])
                tell(problem)
                os._exit(_STATUSES[verdict])  # since the thread that waits cannot be stopped

            # Replace any earlier report now. If CUDA cannot start, no old pass must remain.
            publish({"cards": []} if names_several(options.board.backend) else {})
            try:
                _run(options, publish, end_hung_run)
                if earlier:
                    print(
                        "", *map(printable, comparison_lines(earlier, report)), sep="\n", flush=True
                    )
                if plot:
                    plot_report(report, plot)
            except BaseException as error:
                verdict = worst([report["verdict"], INCOMPLETE])
                publish({"verdict": verdict, "passed": False, "problem": describe_problem(error)})
                raise
    except BaseException as error:
        if report["verdict"] in (FAULTY, DEGRADED):  # that matters more than how the run ended
            tell(describe_problem(error))
        elif isinstance(error, BrokenPipeError):  # `main` would exit with 0 for this
            raise OSError("the output was closed before the run had ended") from error
        else:
            raise
    return _STATUSES[report["verdict"]]


def _run(options: BenchOptions, publish: Publish, on_hang: Callable[[str], None]) -> None:
    if names_several(options.board.backend):
        bench_cards(options, publish)
    else:
        may_hang = options.board.backend != "cpu"
        with (
            terminal_progress(logged=False),
            watchdog.watching(on_hang) if may_hang else nullcontext(),
        ):
            bench_device(options, publish)


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Turn a scheduler's SIGTERM, or a lost terminal, into an exception that ends the report."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    # A signal that is being ignored is left alone, or nohup would not work.
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
