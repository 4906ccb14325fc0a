"""`pathlib`, on the run's own file system."""

import os
from pathlib import PurePosixPath
from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.attributes import allow
from pipeline_core.interpreter.calls import guarded, self_guarded
from pipeline_core.interpreter.exposed import Module
from pipeline_core.interpreter.iteration import metered
from pipeline_core.interpreter.library.operating_system import GLOB, OS, open_file
from pipeline_core.interpreter.program_errors import Unprintable, call_real

_OS, _OS_PATH = OS.members, OS.members["path"].members


class Path(Unprintable):
    """Wraps a pure path, which cannot reach the real disk."""

    def __init__(self, *parts: Any) -> None:
        if sum(len(call_real(os.fspath, part)) + 1 for part in parts) > 1000:
            raise Unsupported("a path of this length")
        self._pure = pure = call_real(PurePosixPath, *parts)
        self.name, self.stem, self.suffix = pure.name, pure.stem, pure.suffix
        self.parts = pure.parts

    def __fspath__(self) -> str:
        return str(self._pure)

    __str__ = as_posix = __fspath__

    def __repr__(self) -> str:
        return f"PosixPath({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Path) and self.parts == other.parts

    def __hash__(self) -> int:
        raise Unsupported("a path as a key; use str(path)")

    def __lt__(self, other: "Path") -> bool:
        return bool(self._pure < other._pure)

    def __le__(self, other: "Path") -> bool:
        return bool(self._pure <= other._pure)

    def __rtruediv__(self, first: Any) -> "Path":
        return Path(first, self)

    def joinpath(self, *parts: Any) -> "Path":
        return Path(self, *parts)

    __truediv__ = joinpath

    @property
    def parent(self) -> "Path":
        return Path(self._pure.parent)

    def exists(self) -> Any:
        return _OS_PATH["exists"](self)

    def is_dir(self) -> Any:
        return _OS_PATH["isdir"](self)

    def is_file(self) -> Any:
        return _OS_PATH["isfile"](self)

    def mkdir(self, *, parents: bool = False, exist_ok: bool = False) -> None:
        if not (exist_ok and self.is_dir()):
            _OS["makedirs" if parents else "mkdir"](self)

    def unlink(self) -> None:
        _OS["remove"](self)

    def iterdir(self) -> Any:
        return metered(iter([self / name for name in _OS["listdir"](self)]))

    def glob(self, pattern: str) -> Any:
        if "**" in pattern or {"", "."} & {*pattern.split("/")} or set(str(self)) & {*"*?["}:
            raise Unsupported("this pattern for Path.glob")
        return metered(map(Path, GLOB.members["glob"](self / pattern, include_hidden=True)))

    def open(self, mode: str = "r", **options: Any) -> Any:
        return open_file(self, mode, **options)

    def read_text(self, encoding: str | None = None) -> Any:
        return call_real(self.open(encoding=encoding).read)

    def read_bytes(self) -> Any:
        return self.open("rb").read()

    def write_text(self, data: str, encoding: str | None = None) -> Any:
        with self.open("w", encoding=encoding) as file:
            return call_real(file.write, data)

    def write_bytes(self, data: bytes) -> Any:
        with self.open("wb") as file:
            return call_real(file.write, data)


_METHODS = (
    "as_posix exists glob is_dir is_file iterdir joinpath mkdir open read_bytes read_text unlink "
    "write_bytes write_text"
)


allow([Path], {"name parent parts stem suffix": None, _METHODS: self_guarded})
PATHLIB = Module("pathlib", {"Path": guarded(Path, self_guarded)})
