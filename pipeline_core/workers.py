"""Runs slow or untrusted work in other processes, so that the server stays responsive.

`multiprocessing` would not do: its children import `__main__`, which under Streamlit is a page.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import LifoQueue
from typing import Any, TypeVar

from pipeline_core.progress import Progress

MAX_BYTES = 1536 * 2**20  # Of writable memory, for one worker.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

T = TypeVar("T")
_Process = subprocess.Popen[bytes]


class WorkerError(Exception):
    """The work gave no result. The argument says why:

    - "exhausted": it ran out of time or memory.
    - "killed": something else ended its process.
    - "crashed": our own code raised an error, whose traceback is in the server's log.
    """

    @property
    def key(self) -> str:
        return f"problem.{self}"


class Pool:
    """At most `size` processes. They start when first needed, and are used again."""

    def __init__(self, size: int, seconds: int, niceness: int) -> None:
        self.seconds, self._niceness = seconds, niceness
        self._idle: LifoQueue[_Process | None] = LifoQueue()
        for _ in range(size):
            self._idle.put(None)

    def call(
        self,
        function: Callable[..., T],
        *args: object,
        progress: Progress | None = None,
        on_turn: Progress | None = None,
    ) -> T:
        """The function's result or its ValueError. It gets `progress` too, if that is given.
        That, or else `on_turn`, is first called when a process is free, and may raise."""
        idle, keep = self._idle.get(), None
        try:
            process = idle if idle and idle.poll() is None else self._start()
            if first_report := progress or on_turn:  # Its visitor may have left during the wait.
                keep = process
                first_report(0)
                keep = None
            late = threading.Event()
            timer = threading.Timer(self.seconds, _stop, (process, late))
            timer.daemon = True
            timer.start()
            try:
                kind, value = _ask(process, (function, args, progress is not None), progress)
                keep = process
            except (EOFError, OSError, pickle.UnpicklingError):
                raise WorkerError("exhausted" if late.is_set() else "killed") from None
            finally:  # `progress` also ends the work, by raising when the visitor has left.
                timer.cancel()
                if keep is None:
                    process.kill()
                    process.communicate()
        finally:
            self._idle.put(keep)
        if kind == "raise":
            raise value
        return value  # type: ignore[no-any-return]

    @property
    def busy(self) -> bool:
        return self._idle.empty()

    def _start(self) -> _Process:
        home = str(Path(__file__).parents[1])
        code = (
            f"import sys; sys.path.insert(0, {home!r}); "
            f"from {__name__} import serve; serve({self._niceness})"
        )
        # NumPy would reserve memory for a thread on every core.
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        pipe = subprocess.PIPE
        return subprocess.Popen(
            [sys.executable, "-Pc", code], stdin=pipe, stdout=pipe, env=environment
        )


def _stop(process: _Process, late: threading.Event) -> None:
    late.set()
    process.kill()


def _ask(process: _Process, job: object, progress: Progress | None) -> tuple[str, Any]:
    assert process.stdin and process.stdout
    pickle.dump(job, process.stdin)
    process.stdin.flush()
    while True:
        kind, value = pickle.load(process.stdout)
        if kind != "progress":
            return kind, value
        if progress:
            progress(value)


def serve(niceness: int) -> None:
    """The main loop of a worker. It answers jobs until the server goes away."""
    if sys.platform != "win32":
        import resource

        os.nice(niceness)
        # A limit on the address space would stop vl-convert, which reserves far more than it uses.
        with suppress(ValueError):  # macOS has no such limit.
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    # Garbage is collected after a job, when it costs half as much and nobody waits for it.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    jobs, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr

    def send(kind: str, value: object) -> None:
        answers.write(pickle.dumps((kind, value)))
        answers.flush()

    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            function, args, reports = pickle.load(jobs)
            extra = {"progress": lambda share: send("progress", share)} if reports else {}
            try:
                send("return", function(*args, **extra))
            except ValueError as error:
                send("raise", error)
            except MemoryError:
                send("raise", WorkerError("exhausted"))
            except Exception:
                traceback.print_exc()
                send("raise", WorkerError("crashed"))
            del args  # They may hold a visitor's files.
            gc.collect(0)


# Separate pools, so that slow work never makes quick work wait.
LESSONS = Pool(size=2, seconds=60, niceness=0)  # A class needs more than the server's one core.
PROGRAMS = Pool(size=2, seconds=30, niceness=5)  # For a visitor's own code and files.
LONG_JOBS = Pool(size=2, seconds=180, niceness=15)  # For searches, uploads and sweeps.
EXPORTS = Pool(size=2, seconds=180, niceness=15)  # One that has drawn a chart keeps 650 MB for it.
IDLE_JOBS = Pool(size=1, seconds=30, niceness=19)  # For work that nobody has asked for.
