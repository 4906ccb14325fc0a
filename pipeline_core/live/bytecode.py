"""Compiles archives of modules. It runs in Pyodide, whose bytecode differs from the host's.

A browser that had to compile them itself would take three times as long to start.
"""

import marshal
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from zipfile import ZipFile, ZipInfo

_NEED_DOCSTRINGS = ("pyodide/", "_pyodide/")
_HEADER = MAGIC_NUMBER + bytes(12)  # Its other fields describe a source file, which is left out.


def compile_archives(folder: str) -> None:
    """In each zip file of the folder, replaces every .py file with a .pyc file."""
    for path in Path(folder).glob("*.zip"):
        with ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        with ZipFile(path, "w") as archive:
            for name, data in files.items():
                if name.endswith(".py"):
                    level = 0 if name.startswith(_NEED_DOCSTRINGS) else 2
                    code = compile(data, name, "exec", dont_inherit=True, optimize=level)
                    name, data = f"{name}c", _HEADER + marshal.dumps(code)
                archive.writestr(ZipInfo(name), data)
