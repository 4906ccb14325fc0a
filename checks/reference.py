"""Asks real TensorFlow and PyTorch, each of which lives in an environment of its own."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

ORACLE = Path(__file__).with_name("oracle.py")

Pythons = Mapping[str, Path]  # An interpreter for "tensorflow", and one for "torch".


@dataclass(frozen=True)
class Result:
    """What one run did, there or here."""

    stdout: str
    outcome: str
    line: int | None
    message: str = field(default="", compare=False)
    seconds: float = field(default=0, compare=False)  # From its first sleep to its last step.


def ask(pythons: Pythons, sources: Iterable[str], *options: str) -> dict[str, list[Result]]:
    """The runs of each source, in the framework that it imports. `options` are the oracle's."""
    results: dict[str, list[Result]] = {source: [] for source in sources}
    for framework in sorted(set(map(_framework, results))):
        own = [source for source in results if _framework(source) == framework]
        for source, result in _run(pythons[framework], own, f"--framework={framework}", *options):
            results[source].append(result)
    return results


def _framework(source: str) -> str:
    return "torch" if re.search(r"^(import|from) torch\b", source, re.M) else "tensorflow"


def _run(python: Path, sources: list[str], *options: str) -> Iterator[tuple[str, Result]]:
    with tempfile.TemporaryDirectory() as folder:
        files = {str(Path(folder).resolve() / f"p{n}.py"): text for n, text in enumerate(sources)}
        for name, source in files.items():
            Path(name).write_text(source, encoding="utf-8")
        # -P keeps the oracle's neighbours from shadowing the modules that a framework imports.
        command = [str(python), "-P", str(ORACLE), *options, *files]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{python} could not run the programs:\n{done.stderr[-2000:]}")
    for line in done.stdout.splitlines():
        fields = json.loads(line)
        yield files[fields.pop("program")], Result(**fields)
