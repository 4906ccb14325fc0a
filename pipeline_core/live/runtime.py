"""The files with which a browser runs this package: Pyodide, the libraries and our own code."""

import gzip
import io
import json
import re
import tarfile
import tempfile
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from pipeline_core.live.downloads import PYODIDE, WHEELS, cache_folder, fetched, node_tool, run_tool
from pipeline_core.paths import ASSETS
from pipeline_core.progress import Progress

Files = dict[str, bytes]

_PACKAGE = Path(__file__).parents[1]
_OF_PYODIDE = "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm"
_UNUSED_STANDARD = re.compile(
    r"(_pyrepl|dbm|multiprocessing|sqlite3|unittest|venv|wsgiref|xml/(dom|etree)|xmlrpc)/"
    r"|email/(mime|_header_value_parser|headerregistry|contentmanager)|http/(cookie|server)"
    r"|encodings/(cp(?!1252|437)|euc|iso|koi|mac|shift)"
    r"|(_pydatetime|_pyio|argparse|bdb|configparser|doctest|ftplib|imaplib|mailbox|optparse|pdb"
    r"|pickletools|plistlib|poplib|profile|pstats|pydoc|smtplib|socketserver|trace|wave)\.py"
)
_UNUSED_OF_WHEELS = re.compile(
    r"numpy/(.*/)?(tests|f2py|fft|testing|_pyinstaller|_examples|include|polynomial)/"
    r"|numpy/(_core|random)/lib/|numpy/.*_tests\.|.*\.(pyi|pxd|typed)$|[^/]*\.dist-info/"
    r"|numpy/(linalg/.*\.so$|ma/mrecords|lib/recfunctions)|pygments/cmdline|segno/(cli|helpers)"
    r"|google/protobuf/(json_format|(?!descriptor_pb2).*_pb2)"
    r"|pygments/(lexers|formatters|styles)/(?!(__init__|_mapping|python|html|default)\.py)"
)
# NumPy imports these, but nothing here needs linear algebra or the docstrings.
_EMPTIED = dict.fromkeys(("numpy/linalg/_umath_linalg.py", "numpy/_core/_add_newdocs.py"), b"")
_UNUSED_OF_OURS = re.compile(
    r"(cli|ui|documents|_app)/|export/(?!__init__|options)|live/(?!__init__|worker)"
)
_READ_BY_THE_CORE = "text/*/*.toml", "stage.css"
_LICENCE = re.compile(r"[^/]*\.dist-info/(.*/)?LICENSE")
_PYODIDE_LICENCE = (
    b"Pyodide is under the Mozilla Public License 2.0, and its source is at "
    b"https://github.com/pyodide/pyodide. It contains Python, which is under the PSF License: "
    b"https://docs.python.org/3/license.html\n"
)


def files(progress: Progress) -> Files:
    """Raises BuildError. A `.bin` file is compressed with gzip, since a plain host does not."""
    with tarfile.open(fileobj=io.BytesIO(fetched(PYODIDE))) as package:
        opened = {member.name: package.extractfile(member) for member in package}
        pyodide = {Path(name).name: file.read() for name, file in opened.items() if file}
    libraries: Files = {}
    for number, wheel in enumerate(WHEELS, 1):
        progress(number / (len(WHEELS) + 3))
        libraries |= _unzipped(fetched(wheel))
    standard = _unzipped(pyodide["python_stdlib.zip"])
    archives = {
        "python_stdlib.zip": _zipped(_without(_UNUSED_STANDARD, standard)),
        "libraries.zip": _zipped(_without(_UNUSED_OF_WHEELS, libraries) | _EMPTIED),
        "batchscope.zip": _zipped(_own_files()),
    }
    found = _compiled(archives, pyodide) | {name: pyodide[name] for name in _OF_PYODIDE}
    # The lock file lists packages on another host, none of which is used.
    lock = json.loads(pyodide["pyodide-lock.json"]) | {"packages": {}}
    licences = [b"%s\n\n%s" % (n.encode(), libraries[n]) for n in libraries if _LICENCE.match(n)]
    found["pyodide-lock.json"] = json.dumps(lock).encode()
    packed = {f"{name}.bin": gzip.compress(data, mtime=0) for name, data in found.items()}
    return packed | {"licences.txt": b"\n\n".join([_PYODIDE_LICENCE, *licences])}


def _own_files() -> Files:
    """They are laid out as in a checkout."""
    modules = {path.relative_to(_PACKAGE).as_posix(): path for path in _PACKAGE.rglob("*.py")}
    paths = {f"pipeline_core/{n}": p for n, p in modules.items() if not _UNUSED_OF_OURS.match(n)}
    for pattern in _READ_BY_THE_CORE:
        paths |= {f"assets/{p.relative_to(ASSETS).as_posix()}": p for p in ASSETS.glob(pattern)}
    paths["google_crc32c.py"] = _PACKAGE / "live" / "crc32c.py"
    return {name: path.read_bytes() for name, path in paths.items()}


def _without(unused: re.Pattern[str], contents: Files) -> Files:
    return {name: data for name, data in contents.items() if not unused.match(name)}


def _unzipped(data: bytes) -> Files:
    with ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name[-1] != "/"}


def _zipped(contents: Files) -> bytes:
    with ZipFile(data := io.BytesIO(), "w") as archive:
        for name in sorted(contents):
            archive.writestr(ZipInfo(name), contents[name])
    return data.getvalue()


def _compiled(archives: Files, pyodide: Files) -> Files:
    """Compiling takes most of a build's time, so its results are cached too."""
    compiler = (_PACKAGE / "live" / "bytecode.py").read_bytes()
    script = ASSETS / "live" / "compile.mjs"
    tools = PYODIDE.sha256.encode() + compiler + script.read_bytes()
    kept = {n: cache_folder() / sha256(tools + data).hexdigest() for n, data in archives.items()}
    if new := {name: data for name, data in archives.items() if not kept[name].is_file()}:
        with tempfile.TemporaryDirectory(dir=cache_folder()) as folder:
            Path(folder, "package").mkdir()
            inputs = {f"package/{name}": data for name, data in pyodide.items()}
            for name, data in (inputs | new | {"bytecode.py": compiler}).items():
                Path(folder, name).write_bytes(data)
            run_tool([node_tool("node"), str(script), folder], "compile Python for the browser")
            for name in new:
                Path(folder, name).replace(kept[name])
    return {name: path.read_bytes() for name, path in kept.items()}
