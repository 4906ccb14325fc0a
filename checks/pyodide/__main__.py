"""Runs every preset and recorded program natively and under Pyodide, and fails on a difference."""

import difflib
import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import click

from checks import corpus, recordings
from checks.conformance import RECORDINGS
from checks.pyodide import numpy_calls, observe
from checks.pyodide.browser import pyodide
from pipeline_core.charts.runs import CHARTS
from pipeline_core.engine.messages import message_class
from pipeline_core.engine.tfrecord_format import frame
from pipeline_core.lessons import mixing, playground
from pipeline_core.lessons.guides import guide_of
from pipeline_core.lessons.links import LESSONS, ROUTES
from pipeline_core.lessons.presets import presets
from pipeline_core.lessons.questions import QUESTIONS
from pipeline_core.text import LANGUAGES, Text

_GENERATED = 200
_AT_ONCE = 100  # A call into the browser costs more than most cases.
# Python itself has reworded these since 3.11, so they differ between two native versions as well.
_REWORDED = {
    r"integer (division or )?modulo by zero|float (floor )?division by zero": "division by zero",
    r"max\(\) arg is an empty sequence": "max() iterable argument is empty",
    r"cannot use '\w+' as a dict key \((.*?)\)": r"\1",
    r"\w+ is not in list": "list.index(x): x not in list",
    "is not a container or iterable": "is not iterable",
    r"OrderedDict\([\[{].*": "OrderedDict(…",
}
# Their numbers pass 32 bits: Chance picks an unseeded generator's seed from 2**31.
_BEYOND_32_BITS = {
    "unseeded_numpy": "print(np.random.rand(2), np.random.default_rng().permutation(4))",
    "unseeded_random": "print(random.random(), random.Random().randrange(9))",
    "unseeded_tensorflow": "print(tf.random.uniform([2]))",
    "unseeded_torch": "import torch\nprint(torch.rand(2), torch.randint(2**40, (2,)), *torch.utils"
    ".data.DataLoader(range(4), 2, True, num_workers=2))",
    "long_shard": "print(tf.data.Dataset.range(2**40).shard(2, 1).cardinality())",
    "long_window": "print(tf.data.Dataset.range(2**40).window(2).cardinality())",
    "long_slice": "with tf.Graph().as_default():\n"
    "    print(tf.compat.v1.placeholder(tf.int32, [2**40])[1:].shape)",
    "long_reading": "model.fit(tf.data.Dataset.range(2**40).shard(2, 1).window(2).batch(3))",
}
_IMPORTS = "import random\nimport numpy as np\nimport tensorflow as tf\n"


class Case(NamedTuple):
    name: str
    function: str  # Of `observe`.
    argument: str


def cases() -> Iterator[Case]:
    programs = {n: one.source for g in RECORDINGS for n, one in recordings.read(g).items()}
    programs |= corpus.whole(*(path.name for path in corpus.PROGRAMS.iterdir() if path.is_dir()))
    programs |= corpus.generated(_GENERATED, seed=1)
    yield from (Case(name, "program", source) for name, source in programs.items())
    for name, line in _BEYOND_32_BITS.items():
        pasted = playground.with_program(playground.LESSON.link(), _IMPORTS + line)
        yield Case(f"wide/{name}", "program", pasted.program)
        yield Case(f"wide/{name}/screen", "screen", str(pasted))
    yield from (Case(f"numpy/{n}", "output", s) for n, s in numpy_calls.programs().items())
    links = [*presets(Text("en")), *map(playground.LESSON.preset, playground.LESSON.presets)]
    for lesson in ROUTES["tour"], *LESSONS.values():
        links += [part.link(lesson) for part in guide_of(lesson.route)]
    for link in dict.fromkeys(links):
        for lang in LANGUAGES:
            address = f"{link}{'&' if link.query else '?'}lang={lang}"
            yield Case(f"screen/{address[:80]}", "screen", address)
    for request in _jobs():
        yield Case(f"job/{request['name']}/{request['address']}", "job", json.dumps(request))


def _jobs() -> Iterator[Mapping[str, object]]:
    """Searches are left out unless they are small, since a slower Python gets less far."""
    sizes = [str(mixing.LESSON.preset(name)) for name in mixing.LESSON.presets]
    sizes += ["mixing?n=3000000&classes=70000&shards=900&cycle_length=800&stored=at_random"]
    yield from ({"name": "mixing", "address": address} for address in sizes)
    yield from ({"name": "advice", "address": address} for address in sizes[:2])
    yield from ({"name": "quiz", "address": route} for route in QUESTIONS)
    yield from ({"name": name, "address": "queue_runners?shuffle=true"} for name in CHARTS)
    yield {"name": "count", "address": "batch_join?enqueue_many=true"}
    yield {"name": "qr", "address": "shuffle", "fields": [("url", "shuffle.html?n=8")]}
    example = message_class("Example")
    labels = ({"label": {"int64_list": {"value": [n // 20]}}} for n in range(60))
    data = b"".join(frame(example(features={"feature": f}).SerializeToString()) for f in labels)
    records = {"train": data.hex(), "cut.gz": gzip.compress(data[:-3]).hex()}
    yield {"name": "mixing", "address": "mixing?upload=true&batch_size=4", "files": records}


def _natively(chosen: list[Case]) -> list[str]:
    return [observe.observed(case.function, case.argument) for case in chosen]


def _in_pyodide(chosen: list[Case]) -> Iterator[str]:
    with pyodide() as run_python:
        run_python(Path(observe.__file__).read_text(encoding="utf-8"))
        run_python("import json")
        for start in range(0, len(chosen), _AT_ONCE):
            calls = [case[1:] for case in chosen[start : start + _AT_ONCE]]
            yield from json.loads(run_python(f"json.dumps([observed(*c) for c in {calls!a}])"))


def _same(there: str, here: str) -> bool:
    if there.startswith("Traceback"):
        return False
    reworded = there, here
    for old, new in _REWORDED.items():
        reworded = re.sub(old, new, reworded[0]), re.sub(old, new, reworded[1])
    # Words of another length also change how much each step of the Trace has printed.
    uncounted = [re.sub(r"printed=\d+", "", text) for text in reworded]
    return there == here or (reworded != (there, here) and uncounted[0] == uncounted[1])


@click.command(help=__doc__)
@click.option("--only", default="", help="Only the cases whose names match this pattern.")
def main(only: str) -> None:
    chosen = [case for case in cases() if re.search(only, case.name)]
    with ThreadPoolExecutor() as threads:
        native = threads.submit(_natively, chosen)
        results = list(zip(chosen, list(_in_pyodide(chosen)), native.result(), strict=True))
    different = [(case, there, here) for case, there, here in results if not _same(there, here)]
    for case, there, here in different:
        lines = difflib.unified_diff(here.split("\n"), there.split("\n"), "native", "Pyodide", n=0)
        click.echo("\n".join([f"\n{case.name}", *(line[:200] for line in islice(lines, 2, 20))]))
    kinds = Counter(case.function for case in chosen)
    click.echo(f"Compared {dict(kinds)}: {len(different)} different.")
    if different or not chosen:
        raise SystemExit(1)


main()
