"""What the frameworks did, kept as text so that the tests can do without them."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from checks.reference import Result

FOLDER = Path(__file__).parents[1] / "tests" / "recordings"

_ENTRY = re.compile(
    r"^## (?P<name>[^\n]+)\n(?P<source>.*?)"
    r"^#> (?P<outcome>\w+)(?: at line (?P<line>\d+))?\n(?P<stdout>(?:#\|[^\n]*\n)*)",
    re.M | re.S,
)


class Recording(NamedTuple):
    source: str
    result: Result


def _lines(name: str, recording: Recording) -> Iterator[str]:
    source, result = recording
    yield f"## {name}\n{source}"
    yield f"#> {result.outcome}" + (f" at line {result.line}\n" if result.line else "\n")
    # The closing bar shows trailing spaces, and keeps editors from trimming them.
    yield from (f"#|{line}|\n" for line in result.stdout.split("\n"))


def write(group: str, recordings: Mapping[str, Recording]) -> None:
    FOLDER.mkdir(exist_ok=True)
    entries = ("".join(_lines(name, recording)) for name, recording in recordings.items())
    (FOLDER / f"{group}.txt").write_text("\n".join(entries), encoding="utf-8")


def read(group: str) -> dict[str, Recording]:
    recordings = {}
    for entry in _ENTRY.finditer((FOLDER / f"{group}.txt").read_text(encoding="utf-8")):
        stdout = "\n".join(line[2:-1] for line in entry["stdout"].split("\n")[:-1])
        result = Result(stdout, entry["outcome"], int(entry["line"]) if entry["line"] else None)
        recordings[entry["name"]] = Recording(entry["source"], result)
    return recordings
