"""Asks real TensorFlow, which lives in an environment of its own."""

import json
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

ORACLE = Path(__file__).with_name("oracle.py")


@dataclass(frozen=True)
class Result:
    """What one run did, there or here."""

    stdout: str
    outcome: str
    line: int | None
    message: str = field(default="", compare=False)
    seconds: float = field(default=0, compare=False)  # From its first sleep to its last step.


def ask(python: Path, sources: Iterable[str], *options: str) -> dict[str, list[Result]]:
    """The runs of each source. `options` are those of the oracle."""
    results: dict[str, list[Result]] = {source: [] for source in sources}
    if not results:
        return results
    with tempfile.TemporaryDirectory() as folder:
        files = {str(Path(folder).resolve() / f"p{n}.py"): text for n, text in enumerate(results)}
        for name, source in files.items():
            Path(name).write_text(source, encoding="utf-8")
        # -P keeps the oracle's neighbours from shadowing the modules that TensorFlow imports.
        command = [str(python), "-P", str(ORACLE), *options, *files]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{python} could not run TensorFlow:\n{done.stderr[-2000:]}")
    for line in done.stdout.splitlines():
        fields = json.loads(line)
        source = files[fields.pop("program")]
        results[source].append(Result(**fields))
    return results
