"""Runs programs on real TensorFlow or PyTorch, and prints what each did as one line of JSON.

    .venv-tf/bin/python checks/oracle.py [--repeat N] PROGRAM.py ...
    .venv-torch/bin/python checks/oracle.py --framework torch PROGRAM.py ...

This file runs under the framework's interpreter, so it imports nothing of the project.
"""

import argparse
import importlib
import io
import json
import os
import runpy
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FrameType
from typing import NoReturn

GLANCE = 0.05  # Seconds between two looks at a running program.
DEADLINE = 120  # For a program that keeps busy for ever.
AT_ONCE = 4  # A program that hangs needs no core.


def module_line(frames: Iterable[tuple[FrameType, int]], program: Path) -> int | None:
    for frame, line in frames:
        if (frame.f_code.co_filename, frame.f_code.co_name) == (str(program), "<module>"):
            return line
    return None


class Sleeps:
    """Stands in for time.sleep, to time a program and to tell its sleeps from a hang."""

    def __init__(self) -> None:
        self._sleep = time.sleep
        self._first_began: float | None = None
        self.seconds = 0.0  # From the first sleep until the main thread's last has ended.
        self.latest_end = 0.0

    def __call__(self, seconds: float) -> None:
        # Coordinator.join polls, and that is no cost of the program's.
        if sys._getframe(1).f_code.co_filename.endswith(("coordinator.py", "oracle.py")):
            return self._sleep(seconds)
        began = self._first_began = self._first_began or time.monotonic()
        if isinstance(seconds, int | float):
            self.latest_end = max(self.latest_end, time.monotonic() + seconds)
        self._sleep(seconds)
        if threading.current_thread() is threading.main_thread():
            self.seconds = time.monotonic() - began
        return None


def wait_until_idle(patience: float, sleeps: Sleeps) -> None:
    """Counts its own turns, not the clock, so a busy machine cannot pass for a hang."""
    idle = 0
    while idle * GLANCE < patience:
        before, began = time.process_time() - time.thread_time(), time.monotonic()
        time.sleep(GLANCE)
        worked = time.process_time() - time.thread_time() - before
        idle = idle + 1 if worked < GLANCE / 50 and sleeps.latest_end < began else 0


def run_child(program: Path, folder: Path, patience: float) -> NoReturn:
    stdout, once = io.StringIO(), threading.Lock()
    main, sleeps = threading.get_ident(), Sleeps()
    time.sleep = sleeps  # type: ignore[assignment]

    def finish(outcome: str, line: int | None, message: str = "") -> NoReturn:
        once.acquire()
        result = {"stdout": stdout.getvalue(), "outcome": outcome, "line": line, "message": message}
        (folder / "result.json").write_text(json.dumps(result | {"seconds": sleeps.seconds}))
        os._exit(0)  # Blocked queue runners would keep the process alive.

    def watch() -> None:
        wait_until_idle(patience, sleeps)
        finish("hang", module_line(traceback.walk_stack(sys._current_frames()[main]), program))

    signal.alarm(DEADLINE)
    (folder / "work").mkdir()
    os.chdir(folder / "work")
    tempfile.tempdir = str(folder)  # Autograph leaves files behind.
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    sys.stdout = stdout
    threading.Thread(target=watch, daemon=True).start()
    try:
        runpy.run_path(str(program), run_name="__main__")  # Autograph needs a real file.
    except BaseException as error:
        line = module_line(traceback.walk_tb(error.__traceback__), program)
        if line is None and isinstance(error, SyntaxError):
            line = error.lineno
        finish(type(error).__name__, line, str(error))
    finish("ok", None)


def run_all(programs: list[Path], patience: float, root: Path) -> None:
    running: dict[int, tuple[Path, Path]] = {}

    def report_one() -> None:
        pid, status = os.wait()
        program, folder = running.pop(pid)
        result = {"stdout": "", "outcome": "crash", "line": None, "message": f"status {status}"}
        if status == 0:
            result = json.loads((folder / "result.json").read_text())
        print(json.dumps({"program": str(program), **result}), flush=True)

    for program in programs:
        if len(running) == AT_ONCE:
            report_one()
        folder = Path(tempfile.mkdtemp(dir=root))
        if (pid := os.fork()) == 0:
            run_child(program, folder, patience)
        running[pid] = program, folder
    while running:
        report_one()


def main() -> None:
    parser = argparse.ArgumentParser(description="Run programs on a real framework.")
    parser.add_argument("--framework", choices=["tensorflow", "torch"], default="tensorflow")
    parser.add_argument("programs", nargs="+", type=Path)
    parser.add_argument("--repeat", type=int, default=1, help="runs of each program")
    # Coordinator.join sleeps a second at a time.
    parser.add_argument("--patience", type=float, default=1.5, help="idle seconds that are a hang")
    args = parser.parse_args()
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # Only the import is shared. It starts no runtime, so each fork is a fresh framework.
    importlib.import_module(args.framework)

    with tempfile.TemporaryDirectory() as root:
        programs = [program.resolve() for program in args.programs] * args.repeat
        run_all(programs, args.patience, Path(root))


if __name__ == "__main__":
    main()
