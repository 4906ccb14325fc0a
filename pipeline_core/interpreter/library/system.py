"""`open`, `os` and their kin, on the run's own file system and an empty environment."""

import errno
import io
import os
import posixpath
from collections.abc import Callable
from typing import Any, Self

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.files import Files
from pipeline_core.interpreter.attributes import Private, allow
from pipeline_core.interpreter.calls import consuming, deep, members, natives, ours
from pipeline_core.interpreter.exposed import Module
from pipeline_core.interpreter.faults import Opaque, own, real
from pipeline_core.interpreter.iteration import Lazy
from pipeline_core.interpreter.library.methods import check_codec
from pipeline_core.interpreter.machine import check_use, machine

_SETTLING_SLEEP = 0.1  # Seconds in which other threads do all that they can.
_SETTLING_TICKS = 5_000


def _on_names(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    check_use("edit_path", *args)
    return deep(function, *args, **kwargs)


def _on_disk(action: Callable[..., Any]) -> Callable[..., Any]:
    """The file system's errors are those of a real one."""

    def act(path: Any, /, *args: Any, **kwargs: Any) -> Any:
        check_use("open_path", path)
        path = os.fspath(path) if isinstance(path, os.PathLike) else path
        if not isinstance(path, str | bytes) or len(path) > 1000 or b"\0" in os.fsencode(path):
            raise Unsupported("this as the name of a file")
        files = machine().world.files
        machine().spend(10 + len(files) + len(files.folders))
        try:
            return ours(action, files, path, *args, **kwargs)
        except OSError as error:
            own(error)
            raise

    return act


def _error(code: int, path: str) -> OSError:
    return OSError(code, os.strerror(code), path)


class _Appender(io.RawIOBase):
    """Under Python's own buffers, so that text reaches the file exactly when it really would."""

    def __init__(self, files: Files, path: str) -> None:
        self._files, self._path, self._machine = files, path, machine()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self._path in self._files:
            contents = self._files[self._path]
            self._machine.steps -= len(contents) // 4096
            self._files.write(self._path, contents + bytes(data))
        return len(data)


class File(Lazy):
    def __init__(self, stream: Any, name: str, mode: str) -> None:
        super().__init__(stream)
        self.name, self.mode, self._stream = name, mode, stream
        self.leaves_no_trace = "r" in mode

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stream.close()


@_on_disk
def open_file(
    files: Files,
    path: str,
    mode: str = "r",
    *,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
) -> File:
    if not isinstance(mode, str):
        raise Unsupported(f"this {type(mode).__name__} as mode of open")
    if mode[:1] not in tuple("rwax") or mode[1:] not in ("", "t", "b"):
        raise Unsupported(f"the file mode {mode}")
    check_codec(encoding, errors)
    stream: Any
    if mode[0] == "r":
        stream = io.BufferedReader(io.BytesIO(files.read(path)))
    else:
        if mode[0] == "x" and files.exists(path):
            raise _error(errno.EEXIST, path)
        files.write(path, files.get(path, b"") if mode[0] == "a" else b"")
        stream = io.BufferedWriter(_Appender(files, path))
    machine().spend(200)  # For its buffer.
    if "b" not in mode:
        stream = real(io.TextIOWrapper, stream, encoding or "utf-8", errors, newline)
    elif (encoding, errors, newline) != (None, None, None):
        raise Unsupported("an encoding or a newline for a binary file")
    return File(stream, path, mode)


def _reading(method: Any, /, *args: Any) -> Any:
    machine().reserve(max([size for size in args if isinstance(size, int)], default=0))
    result = real(method, *args)
    machine().spend(len(result) if isinstance(result, list) else 0)
    return result


allow([File], {"name mode closed": None, "read readline readlines": _reading})
allow([File], {"write close flush": deep, "writelines": consuming})


@_on_disk
def _makedirs(files: Files, path: str, mode: int = 0, exist_ok: bool = False) -> None:
    if path in files or (files.is_folder(path) and not exist_ok):
        raise _error(errno.EEXIST, path)
    files.make_folders(path)


@_on_disk
def _mkdir(files: Files, path: str, mode: int = 0) -> None:
    if not files.is_folder(posixpath.dirname(path.rstrip("/")) or "."):
        raise _error(errno.ENOENT, path)
    _makedirs(path)


@_on_disk
def _getsize(files: Files, path: str) -> int:
    if files.is_folder(path):
        raise Unsupported("the size of a folder, which depends on the disk")
    return len(files.read(path))


@_on_disk
def _remove(files: Files, path: str) -> None:
    if path not in files:
        raise _error(errno.EISDIR if files.is_folder(path) else errno.ENOENT, path)
    del files[path]


@_on_disk
def _rmtree(files: Files, path: str, ignore_errors: bool = False) -> None:
    if {".", ".."} & {*path.removeprefix("./").split("/")} or not path.strip("./"):
        raise Unsupported("removing this folder")
    if not files.is_folder(path):
        if ignore_errors:
            return
        raise _error(errno.ENOTDIR if path in files else errno.ENOENT, path)
    top = os.fsencode(posixpath.normpath(path)) + b"/"
    for name in [name for name in files if name.startswith(top)]:
        del files[name]
    files.folders = {name: None for name in files.folders if not (name + b"/").startswith(top)}


def _by_chance(names: list[bytes], like: str) -> list[Any]:
    """A disk lists a folder in no fixed order."""
    return machine().arrange([*(map(os.fsdecode, names) if isinstance(like, str) else names)])


@_on_disk
def _glob(files: Files, pattern: str, *, include_hidden: bool = False) -> list[str]:
    shown = os.fsencode(pattern).count(b"/.") + os.fsencode(pattern).startswith(b".")
    machine().spend(len(files.folders) * len(files) // 8)
    names = [n for n in files.glob(pattern) if include_hidden or (b"/" + n).count(b"/.") <= shown]
    if not names:
        files.note_missing(pattern)
    return _by_chance(names, pattern)


def _mkdtemp(suffix: str = "", prefix: str = "tmp") -> str:
    names = machine().random_names
    names.append(f"q7_{len(names):05x}")
    path = f"/tmp/{prefix}{names[-1]}{suffix}"
    _mkdir(path)
    return path


class TemporaryDirectory(Opaque):
    def __init__(self) -> None:
        self.name = _mkdtemp()

    def __enter__(self) -> str:
        return self.name

    def __exit__(self, *error: object) -> None:
        self.cleanup()

    def cleanup(self) -> None:
        _rmtree(self.name, ignore_errors=True)


class _Stream(Opaque):
    def __init__(self, shown: bool) -> None:
        self._shown = shown

    def write(self, text: str, /) -> int:
        if not isinstance(text, str):
            raise own(TypeError(f"write() argument must be str, not {type(text).__name__}"))
        if self._shown:
            machine().write(text)
        return len(text)

    def flush(self) -> None:
        pass


def _sleep(seconds: float, /) -> None:
    if seconds < 0:
        raise own(ValueError("sleep length must be non-negative"))
    world = machine().world
    for _ in range(_SETTLING_TICKS if seconds >= _SETTLING_SLEEP else 0):
        if not any(not thread.done and thread.ready(world) for thread in world.threads[1:]):
            break
        world.tick()
    machine().pay_for_moves()


def _environment() -> dict[str, str]:
    return {}


def _own_method(method: Any, /, *args: Any) -> Any:
    return method(*args)


allow([TemporaryDirectory], {"name": None, "cleanup": _own_method})
allow([_Stream], {"write flush": _own_method})

_listdir = _on_disk(lambda files, path: _by_chance(files.listing(path), path))
_PATH = Module(
    "os.path",
    members(posixpath, {"basename dirname isabs join normpath split splitext": _on_names})
    | natives(exists=_on_disk(Files.exists), isdir=_on_disk(Files.is_folder))
    | natives(isfile=_on_disk(Files.__contains__))
    | natives(getsize=_getsize)
    | {"sep": "/"},
)
OS = Module(
    "os",
    natives(makedirs=_makedirs, mkdir=_mkdir, remove=_remove, listdir=lambda p=".": _listdir(p))
    | natives(getenv=lambda key, default=None: machine().private(_environment).get(key, default))
    | {"path": _PATH, "sep": "/", "linesep": "\n", "environ": Private(_environment)},
)
GLOB = Module("glob", natives(glob=_glob))
SHUTIL = Module("shutil", natives(rmtree=_rmtree))
TEMPFILE = Module(
    "tempfile",
    natives(mkdtemp=_mkdtemp, gettempdir=lambda: "/tmp", TemporaryDirectory=TemporaryDirectory),
)
TIME = Module("time", natives(sleep=_sleep))
SYS = Module("sys", {"stdout": _Stream(True), "stderr": _Stream(False), "maxsize": 2**63 - 1})

ORDERED_BY_CHANCE = (list, tuple, OS.members["listdir"])
