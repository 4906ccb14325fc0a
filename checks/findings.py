"""Confirms each kind of finding in its framework: the mistake shows, and after its fix does not.

python -m checks.findings .venv-tf/bin/python .venv-torch/bin/python
"""

import sys
import tomllib
from pathlib import Path
from typing import NamedTuple

from checks.reference import Pythons, ask
from pipeline_core.checking.findings import examine

_OPENING = "import numpy as np\nimport tensorflow as tf\nD = tf.data.Dataset\n"


class Trial(NamedTuple):
    name: str
    source: str
    shows: bool  # What it must print.


def programs() -> dict[str, tuple[str, str]]:
    """By name, the code of the finding or "sound", and the program."""
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    setups = tables.pop("setups")
    return {
        f"{code}.{name}": (code, _OPENING * ("{torch}" not in text) + text.format_map(setups))
        for code, table in tables.items()
        for name, text in table.items()
    }


def trials() -> list[Trial]:
    found = []
    for name, (code, source) in programs().items():
        found.append(Trial(name, source, code != "sound"))
        if code != "sound":
            fixes = [finding.fixed for finding in examine(source, {})[0] if finding.code == code]
            found.append(Trial(f"{name}, mended", next(filter(None, fixes), source), False))
    return found


def failures(pythons: Pythons) -> list[str]:
    wanted = trials()
    results = ask(pythons, [trial.source for trial in wanted])
    return [
        f"{trial.name} must print {trial.shows}: {result.stdout!r} {result.message[-200:]}"
        for trial in wanted
        for result in results[trial.source]
        if (result.outcome, result.stdout.split()[-1:]) != ("ok", [str(trial.shows)])
    ]


if __name__ == "__main__":
    given = dict(zip(("tensorflow", "torch"), map(Path, sys.argv[1:]), strict=True))
    sys.exit("\n".join(failures(given)) or 0)
