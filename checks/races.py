"""Runs racy programs many times in TensorFlow. The simulator must call no result impossible."""

from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from checks.reference import ask
from pipeline_core.analysis.explain import explain
from pipeline_core.lessons import mixing
from pipeline_core.program.run import Program

_SECONDS = 5


def verdicts(python: Path, programs: dict[str, str], runs: int) -> Iterator[tuple[str, str, str]]:
    """The name, the verdict and the output, for each distinct output of each program."""
    results = ask(python, programs.values(), f"--repeat={runs}")
    for name, source in programs.items():
        # A stalled machine can look like a hang.
        for stdout in Counter(r.stdout for r in results[source] if r.outcome != "hang"):
            yield name, explain(Program(source), stdout, _SECONDS).verdict, stdout


def whole_orders(python: Path) -> Iterator[tuple[str, bool]]:
    """Does the order behind /mixing equal TensorFlow's, from the first example to the last?"""
    links = [
        mixing.LESSON.preset("imagenet").changed(shuffle_shards=True, cycle_length=16),
        mixing.LESSON.link(n=60_001, shards=7, cycle_length=3, buffer_size=10**6, seed=0),
        mixing.LESSON.link(n=1000, shards=30, cycle_length=50, shuffle_shards=True, buffer_size=1),
    ]
    digest = (
        "import hashlib, numpy as np\n"
        "print(hashlib.sha256(np.concatenate(list(dataset.as_numpy_iterator()))).hexdigest())\n"
    )
    sources = {link: link.program.rpartition("print(")[0] + digest for link in links}
    results = ask(python, sources.values())
    for link, source in sources.items():
        ours = sha256(mixing.pipeline(link.values).order().tobytes()).hexdigest()
        yield str(link), results[source][0].stdout.endswith(f"{ours}\n")
