"""Where a command's `--json` goes: to a file, to a stream, or to standard output."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from gpucomb.cli.streams import require_stdout
from gpucomb.system.atomic_write import atomic_write, is_stream, require_replaceable


@contextmanager
def json_output(target: str | None) -> Iterator[Callable[..., None]]:
    """Yield a function that publishes a command's latest report.

    A file is replaced at each call. A stream gets only the last report, however the `with` ends.
    A caller that is about to end the process without leaving the `with` passes `is_last`.
    While the JSON has standard output, all else is printed to standard error.

    Args:
        target: The option as it was typed, so `-` is standard output and `./-` is a file. None
            publishes nothing. A target that cannot be written raises OSError at once.
    """
    if target is None:
        yield lambda *_, **__: None
        return
    path = Path(target)
    stream = None
    text = ""

    def publish(report: dict[str, Any], is_last: bool = False) -> None:
        nonlocal text
        text = json.dumps(report, indent=1) + "\n"
        if stream is None:
            with atomic_write(path) as draft:
                draft.write_text(text, encoding="utf-8")
        elif is_last:
            print(text, end="", file=stream, flush=True)

    with ExitStack() as cleanup:
        if target == "-" or _is_stdout(path):
            require_stdout("the JSON")
            stream = sys.stdout
            cleanup.enter_context(redirect_stdout(sys.stderr))
        elif is_stream(path):  # appending, since a descriptor such as /dev/stderr may lead to a log
            stream = cleanup.enter_context(path.open("a", encoding="utf-8"))
        else:
            require_replaceable(path)
        try:
            yield publish
        except BaseException:
            if stream:
                with suppress(OSError), cleanup:  # a broken pipe must not hide the first error
                    stream.write(text)
            raise
        if stream:
            stream.write(text)


def _is_stdout(path: Path) -> bool:
    with suppress(OSError):
        return sys.__stdout__ is not None and os.path.samestat(path.stat(), os.fstat(1))
    return False
