"""Fetches Pyodide and the wheels that it needs, with the user's own npm and pip, and keeps them."""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from pipeline_core.paths import asset


class BuildError(Exception):
    """The site cannot be built. The message says why, and what to do."""


class Pinned(NamedTuple):
    requirement: str  # As npm or pip takes it.
    sha256: str


_PINS = tomllib.loads(asset("live/pins.toml"))
PYODIDE = Pinned(**_PINS["pyodide"])
WHEELS = [Pinned(**wheel) for wheel in _PINS["wheels"]]


def cache_folder() -> Path:
    folder = Path(os.environ.get("BATCHSCOPE_CACHE") or user_cache_path("batchscope"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BuildError(
            f"Could not make the cache {folder}: {error.strerror}. Set BATCHSCOPE_CACHE to another."
        ) from None
    return folder


def node_tool(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise BuildError(f"--live needs {name}, which is not on PATH. Install Node.js 20 or later.")


def run_tool(command: list[str], purpose: str) -> None:
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        said = [line[:300] for line in done.stderr.strip().splitlines()[-8:]]
        raise BuildError("\n".join([f"Could not {purpose}. {Path(command[0]).name} said:", *said]))


def fetched(pinned: Pinned) -> bytes:
    """The file that was pinned, from the cache if it is there and whole."""
    kept = cache_folder() / pinned.sha256
    if kept.is_file() and sha256(data := kept.read_bytes()).hexdigest() == pinned.sha256:
        return data
    with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
        run_tool([*_command(pinned), folder], f"download {pinned.requirement}")
        for file in Path(folder).iterdir():
            if sha256(data := file.read_bytes()).hexdigest() == pinned.sha256:
                file.replace(kept)
                return data
    raise BuildError(
        f"The download of {pinned.requirement} has the wrong checksum, so it is not used. "
        "Check the registry or mirror in your npm and pip settings."
    )


def _command(pinned: Pinned) -> list[str]:
    """It lacks only its last argument, the folder to download into."""
    if pinned is PYODIDE:
        return [node_tool("npm"), "pack", pinned.requirement, "--pack-destination"]
    if not find_spec("pip"):
        raise BuildError(f"--live needs pip. Install it with: {sys.executable} -m ensurepip")
    target = [f"--platform={_PINS['platform']}", f"--python-version={_PINS['python']}"]
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    return [*pip, *target, pinned.requirement, "--dest"]
