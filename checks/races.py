"""Runs racy programs many times for real. The simulator must find runs that match them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256

from checks.reference import Pythons, ask
from pipeline_core.lessons import mixing
from pipeline_core.search.explain import explain
from pipeline_core.simulation import Program

_SECONDS = 5
MAX_UNDECIDED = 0.05  # Of the distinct outputs. Deciding nothing must not pass.


def verdicts(
    pythons: Pythons, programs: dict[str, str], runs: int
) -> Iterator[tuple[str, str, str]]:
    """The name, the verdict and the output, for each distinct output of each program."""
    results = ask(pythons, programs.values(), f"--repeat={runs}")
    for name, source in programs.items():
        # A stalled machine can look like a hang, but not in every run.
        ended = [result for result in results[source] if result.outcome != "hang"]
        for stdout in Counter(result.stdout for result in ended or results[source]):
            yield name, explain(Program(source).for_search(), stdout, _SECONDS).verdict, stdout


def failures(names: Iterable[str], found: Sequence[tuple[str, str, str]]) -> list[str]:
    said = [
        f"called impossible: {n}\n{out}" for n, verdict, out in found if verdict == "impossible"
    ]
    explained = {name for name, verdict, _ in found if verdict == "possible"}
    said += [f"no output was explained: {name}" for name in names if name not in explained]
    if sum(verdict == "undecided" for _, verdict, _ in found) > MAX_UNDECIDED * len(found):
        said.append(f"more than {MAX_UNDECIDED:.0%} of the racy outputs were undecided")
    return said


def whole_orders(pythons: Pythons) -> Iterator[tuple[str, bool]]:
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
    # TensorFlow may idle for seconds at the end of a long loop, which is no hang.
    results = ask(pythons, sources.values(), "--patience=60")
    for link, source in sources.items():
        ours = sha256(mixing.pipeline(link.values).order().tobytes()).hexdigest()
        yield str(link), results[source][0].stdout.endswith(f"{ours}\n")
