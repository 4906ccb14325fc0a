"""Searches and long programs, against TensorFlow from process start."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from checks import corpus
from checks.app import BATCHSCOPE
from checks.bench.commands import cost, in_tensorflow
from checks.bench.figure import Figure

_MNIST = """\
import tensorflow as tf
for batch in tf.data.Dataset.range(60000).shuffle(60000).batch(256):
    pass
print(batch.shape)
"""


def counts(tensorflow: str) -> Iterator[Figure]:
    for name, source in corpus.whole("counts").items():
        ours = cost([*BATCHSCOPE, "outcomes", f"{corpus.PROGRAMS / name}.py.txt"], runs=3)
        theirs = in_tensorflow(tensorflow, source, 1)
        detail = f"{ours.seconds:.1f} s against {theirs.seconds:.1f} s"
        yield Figure(f"{name[:38]}: runs of TF", ours.seconds / theirs.seconds, detail, most=2)


def large(tensorflow: str) -> Iterator[Figure]:
    theirs = in_tensorflow(tensorflow, _MNIST)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "program.py")).write_text(_MNIST, encoding="utf-8")
        # An export records the run and draws its stage, as the page does.
        for name, command in ("run", ["run"]), ("page", ["export", "-o", "page.svg"]):
            ours = cost([*BATCHSCOPE, *command, str(file)])
            detail = f"{ours.seconds:.1f} s against {theirs.seconds:.1f} s"
            title = f"60,000 examples, {name}: share of TensorFlow's time"
            yield Figure(title, ours.seconds / theirs.seconds, detail, most=1)
