"""`open`, `os`, `sys` and the like, on the run's own files and an empty environment."""

import io
import os
import posixpath
from collections.abc import Callable
from typing import Any, Self

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.files import Files, os_error
from pipeline_core.interpreter.attributes import PerRun, allow
from pipeline_core.interpreter.calls import (
    consuming,
    guarded_members,
    measuring,
    natives,
    self_guarded,
    unguarded,
)
from pipeline_core.interpreter.execution import check_use, execution
from pipeline_core.interpreter.exposed import Module
from pipeline_core.interpreter.iteration import MeteredIterator
from pipeline_core.interpreter.library.methods import check_codec
from pipeline_core.interpreter.program_errors import Unprintable, as_program_error, call_real


def _editing_path(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    check_use("edit_path", *args)
    return measuring(function, *args, **kwargs)


def _on_disk(action: Callable[..., Any]) -> Callable[..., Any]:
    """Pass the run's files and a checked path to `action`, whose OSErrors are the real ones."""

    def act(path: Any, /, *args: Any, **kwargs: Any) -> Any:
        check_use("open_path", path)
        path = os.fspath(path) if isinstance(path, os.PathLike) else path
        if not isinstance(path, str | bytes) or len(path) > 1000 or b"\0" in os.fsencode(path):
            raise Unsupported("this as the name of a file")
        files = execution().world.files
        execution().spend(10 + len(files) + len(files.folders))
        try:
            return self_guarded(action, files, path, *args, **kwargs)
        except OSError as error:
            as_program_error(error)
            raise

    return act


class _Appender(io.RawIOBase):
    """Sits below Python's own buffers, so that text reaches the file when it really would."""

    def __init__(self, files: Files, path: str) -> None:
        self._files, self._path, self._execution = files, path, execution()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self._path in self._files:
            contents = self._files[self._path]
            self._execution.steps -= len(contents) // 4096
            self._files.write(self._path, contents + bytes(data))
        return len(data)


class File(MeteredIterator):
    def __init__(self, stream: Any, name: str, mode: str) -> None:
        super().__init__(stream)
        self.name, self.mode, self._stream = name, mode, stream
        self.exit_is_optional = "r" in mode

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
            raise os_error(FileExistsError, path)
        files.write(path, files.get(path, b"") if mode[0] == "a" else b"")
        stream = io.BufferedWriter(_Appender(files, path))
    execution().spend(200)  # This pays for the stream's buffer.
    if "b" not in mode:
        stream = call_real(io.TextIOWrapper, stream, encoding or "utf-8", errors, newline)
    elif (encoding, errors, newline) != (None, None, None):
        raise Unsupported("an encoding or a newline for a binary file")
    return File(stream, path, mode)


def _reading(method: Any, /, *args: Any) -> Any:
    execution().reserve(max([size for size in args if isinstance(size, int)], default=0))
    result = call_real(method, *args)
    execution().spend(len(result) if isinstance(result, list) else 0)
    return result


allow([File], {"name mode closed": None, "read readline readlines": _reading})
allow([File], {"write close flush": measuring, "writelines": consuming})


@_on_disk
def _makedirs(files: Files, path: str, mode: int = 0, exist_ok: bool = False) -> None:
    if path in files or (files.is_folder(path) and not exist_ok):
        raise os_error(FileExistsError, path)
    files.make_folders(path)


@_on_disk
def _mkdir(files: Files, path: str, mode: int = 0) -> None:
    if not files.is_folder(posixpath.dirname(path.rstrip("/")) or "."):
        raise os_error(FileNotFoundError, path)
    _makedirs(path)


@_on_disk
def _getsize(files: Files, path: str) -> int:
    if files.is_folder(path):
        raise Unsupported("the size of a folder, which depends on the disk")
    return len(files.read(path))


@_on_disk
def _remove(files: Files, path: str) -> None:
    if path not in files:
        raise os_error(IsADirectoryError if files.is_folder(path) else FileNotFoundError, path)
    del files[path]


@_on_disk
def _rmtree(files: Files, path: str, ignore_errors: bool = False) -> None:
    if {".", ".."} & {*path.removeprefix("./").split("/")} or not path.strip("./"):
        raise Unsupported("removing this folder")
    if not files.is_folder(path):
        if ignore_errors:
            return
        raise os_error(NotADirectoryError if path in files else FileNotFoundError, path)
    top = os.fsencode(posixpath.normpath(path)) + b"/"
    for name in [name for name in files if name.startswith(top)]:
        del files[name]
    files.folders = {name: None for name in files.folders if not (name + b"/").startswith(top)}


def _in_listing_order(names: list[bytes], like: str) -> list[Any]:
    """A disk lists a folder in no fixed order."""
    return execution().shuffled([*(map(os.fsdecode, names) if isinstance(like, str) else names)])


@_on_disk
def _glob(files: Files, pattern: str, *, include_hidden: bool = False) -> list[str]:
    shown = os.fsencode(pattern).count(b"/.") + os.fsencode(pattern).startswith(b".")
    execution().spend(len(files.folders) * len(files) // 8)
    names = [n for n in files.glob(pattern) if include_hidden or (b"/" + n).count(b"/.") <= shown]
    if not names:
        files.note_missing(pattern)
    return _in_listing_order(names, pattern)


def _mkdtemp(suffix: str = "", prefix: str = "tmp") -> str:
    names = execution().temporary_names
    names.append(f"q7_{len(names):05x}")
    path = f"/tmp/{prefix}{names[-1]}{suffix}"
    _mkdir(path)
    return path


class TemporaryDirectory(Unprintable):
    def __init__(self) -> None:
        self.name = _mkdtemp()

    def __enter__(self) -> str:
        return self.name

    def __exit__(self, *error: object) -> None:
        self.cleanup()

    def cleanup(self) -> None:
        _rmtree(self.name, ignore_errors=True)


class _Stream(Unprintable):
    def __init__(self, shown: bool) -> None:
        self._shown = shown

    def write(self, text: str, /) -> int:
        if not isinstance(text, str):
            raise as_program_error(
                TypeError(f"write() argument must be str, not {type(text).__name__}")
            )
        if self._shown:
            execution().write(text)
        return len(text)

    def flush(self) -> None:
        pass


def _environment() -> dict[str, str]:
    return {}


allow([TemporaryDirectory], {"name": None, "cleanup": unguarded})
allow([_Stream], {"write flush": unguarded})

_listdir = _on_disk(lambda files, path: _in_listing_order(files.listing(path), path))
_PATH = Module(
    "os.path",
    guarded_members(
        posixpath, {"basename dirname isabs join normpath split splitext": _editing_path}
    )
    | natives(exists=_on_disk(Files.exists), isdir=_on_disk(Files.is_folder))
    | natives(isfile=_on_disk(Files.__contains__))
    | natives(getsize=_getsize)
    | {"sep": "/"},
)
OS = Module(
    "os",
    natives(makedirs=_makedirs, mkdir=_mkdir, remove=_remove, listdir=lambda p=".": _listdir(p))
    | natives(getenv=lambda key, default=None: execution().per_run(_environment).get(key, default))
    | {"path": _PATH, "sep": "/", "linesep": "\n", "environ": PerRun(_environment)},
)
GLOB = Module("glob", natives(glob=_glob))
SHUTIL = Module("shutil", natives(rmtree=_rmtree))
TEMPFILE = Module(
    "tempfile",
    natives(mkdtemp=_mkdtemp, gettempdir=lambda: "/tmp", TemporaryDirectory=TemporaryDirectory),
)
SYS = Module("sys", {"stdout": _Stream(True), "stderr": _Stream(False), "maxsize": 2**63 - 1})
