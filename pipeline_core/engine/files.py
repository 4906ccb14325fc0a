"""The file system of one run. It lives in memory, and fails with the errors of a real one."""

import os
import posixpath
import re
from collections.abc import Iterator, MutableMapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from pipeline_core.engine.errors import Limit, Unsupported
from pipeline_core.engine.limits import MAX_FILES, MAX_GIVEN, check_size

Name = str | bytes

_ALWAYS = (b".", b"..", b"/", b"/tmp")
_SHORTCUT = re.compile(rb"/(\.{0,2})(?=/|$)")
# Python's own numbers and words for these depend on the system that it runs on.
_ON_LINUX: dict[type[OSError], tuple[int, str]] = {
    FileNotFoundError: (2, "No such file or directory"),
    FileExistsError: (17, "File exists"),
    NotADirectoryError: (20, "Not a directory"),
    IsADirectoryError: (21, "Is a directory"),
}


def normal(name: Name) -> bytes:
    """One spelling for `a/b`, `./a//b` and `a/c/../b`."""
    return posixpath.normpath(os.fsencode(name)) if name else b""


def _parent(path: bytes) -> bytes:
    return posixpath.dirname(path) or b"."


def os_error(kind: type[OSError], name: Name) -> OSError:
    return kind(*_ON_LINUX[kind], name)


@dataclass(eq=False)
class Files(MutableMapping[Name, bytes]):
    """File contents by name. Assigning makes the folders too, which `write` does not."""

    contents: dict[bytes, bytes] = field(default_factory=dict)
    folders: dict[bytes, None] = field(default_factory=lambda: dict.fromkeys(_ALWAYS))
    missing: list[bytes] = field(default_factory=list, compare=False)  # Names that were not found.
    seen: set[bytes] = field(default_factory=set, compare=False)  # Files that were found or listed.
    size: int = field(default=0, compare=False)

    def __getitem__(self, name: Name) -> bytes:
        return self.contents[normal(name)]

    def __contains__(self, name: object) -> bool:
        if not isinstance(name, Name):
            return False
        self.seen.update(found := self.contents.keys() & {self._path(name)})
        return bool(found)

    def __setitem__(self, name: Name, data: bytes) -> None:
        self.make_folders(_parent(normal(name)))
        self.write(name, data)

    def __delitem__(self, name: Name) -> None:
        self.size -= len(self.contents.pop(normal(name)))

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.contents)

    def __len__(self) -> int:
        return len(self.contents)

    def give(self, name: Name, data: bytes) -> None:
        """A file that is there before the program starts."""
        self[normal(name)] = b""
        self.contents[normal(name)] = data
        if sum(map(len, self.contents.values())) > MAX_GIVEN:
            raise Limit(f"a program can be given {MAX_GIVEN // 2**20} MB of files in all")

    def is_folder(self, name: Name) -> bool:
        return self._path(name) in self.folders

    def exists(self, name: Name) -> bool:
        return name in self or self.is_folder(name)

    def note_missing(self, name: Name) -> None:
        if os.fsencode(name) not in self.missing and len(self.missing) < MAX_FILES:
            self.missing.append(os.fsencode(name))

    def read(self, name: Name) -> bytes:
        """Raises OSError, and notes a name that is missing."""
        if self.is_folder(name):
            raise os_error(IsADirectoryError, name)
        if name not in self:
            self.note_missing(name)
            raise os_error(FileNotFoundError, name)
        return self[name]

    def write(self, name: Name, data: bytes) -> None:
        """Raises OSError if the folder is missing."""
        path = self._path(name)
        if path in self.folders:
            raise os_error(IsADirectoryError, name)
        if not path or _parent(path) not in self.folders:
            raise os_error(NotADirectoryError if _parent(path) in self else FileNotFoundError, name)
        if os.fsencode(name).endswith(b"/"):
            raise Unsupported("a file whose name ends with /")
        self._check_count()
        size = self.size + len(data) - len(self.contents.get(path, b""))
        check_size(size)
        self.contents[path], self.size = data, size

    def make_folders(self, name: Name) -> None:
        path = self._path(name)
        if not path or path in self.contents:
            raise os_error(FileExistsError if path else FileNotFoundError, name)
        while path not in self.folders:
            if path in self.contents:
                raise os_error(NotADirectoryError, name)
            self._check_count()
            self.folders[path] = None
            path = _parent(path)

    def listing(self, name: Name) -> list[bytes]:
        """The names in a folder, sorted. A real disk gives them in no fixed order."""
        folder = normal(name)
        if folder not in self.folders:
            raise os_error(NotADirectoryError if name in self else FileNotFoundError, name)
        paths = [path for path in (*self.contents, *self.folders) if path not in _ALWAYS]
        self.seen.update(inside := [path for path in paths if _parent(path) == folder])
        return sorted(map(posixpath.basename, inside))

    def glob(self, pattern: Name) -> list[bytes]:
        """Sorted matches, with folders spelled as in the pattern. No wildcard crosses a `/`."""
        found, matched = [b""], False
        for level, part in enumerate(os.fsencode(pattern).split(b"/")):
            wild = any(wildcard in part for wildcard in b"*?[")
            matched |= wild
            if level:
                folders = [path for path in found if self.is_folder(path or b"/")]
                # As in Python, doubled slashes last only until the first wildcard.
                found = [(path.rstrip(b"/") if matched else path) + b"/" for path in folders]
            if not wild:
                found = [path + part for path in found]
                continue
            found = [
                path + entry
                for path in found
                for entry in self.listing(path or b".")
                if fnmatchcase(entry, part)
            ]
        return sorted(path for path in found if self.exists(path))

    def _path(self, name: Name) -> bytes:
        """A real disk follows a name part by part, so `normal` holds only through real folders."""
        spelled = os.fsencode(name)
        for dots in _SHORTCUT.finditer(spelled):
            before = normal(spelled[: dots.start()] or b"/")
            if before in self.contents or (dots[1] == b".." and before not in self.folders):
                raise Unsupported("a path that leads through something other than a folder")
        if spelled.startswith(b"file://"):
            raise Unsupported("a path that begins with file://")
        return normal(name)

    def _check_count(self) -> None:
        if len(self.contents) + len(self.folders) > MAX_FILES:
            raise Limit(f"the program made more than {MAX_FILES:,} files and folders")
