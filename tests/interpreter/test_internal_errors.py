"""A crash of the simulator is reported as ours, and never as a refusal or the program's error."""

import inspect
import json

import pytest
from click.testing import CliRunner

from checks import fuzz
from checks.conformance import verdict
from checks.reference import Result
from pipeline_core import run
from pipeline_core.cli import main
from pipeline_core.engine.stages.shuffle import Shuffle
from pipeline_core.interpreter.exposed import exposed_classes
from pipeline_core.interpreter.signatures import declared
from pipeline_core.tf.data.dataset import Dataset
from pipeline_core.tf.names import all_exports

SHUFFLE = """\
import tensorflow as tf
print("before")
try:
    print(len(list(tf.data.Dataset.range(3).shuffle(2, seed=1))))
except Exception:
    print("caught")
"""
GRAPH = "import numpy as np, re, tensorflow.compat.v1 as tf; tf.disable_v2_behavior()\n"


@pytest.fixture(params=["__init__", "open"])
def broken(request, monkeypatch):
    """A fault where the stage is built, or where it runs."""
    monkeypatch.setattr(Shuffle, request.param, lambda *args, **kwargs: {}["lost"])


@pytest.mark.parametrize("record", [False, True])
def test_the_program_cannot_catch_it_and_its_output_is_kept(broken, record):
    result = run(SHUFFLE, record=record)
    assert (result.outcome, result.line, result.stdout) == ("internal_error", 4, "before\n")
    assert result.message.startswith("KeyError in pipeline_core.")


def test_the_command_exits_with_70(broken):
    result = CliRunner().invoke(main, ["run", "-", "--json"], SHUFFLE)
    assert (result.exit_code, json.loads(result.stdout)["outcome"]) == (70, "internal_error")
    assert "Batchscope itself failed" in CliRunner().invoke(main, ["run", "-"], SHUFFLE).stderr


def test_fuzzing_and_conformance_fail_on_it(broken):
    with pytest.raises(AssertionError, match="KeyError"):
        fuzz.check_program(SHUFFLE)
    assert verdict(SHUFFLE, run(SHUFFLE), Result("before\n3\n", "ok", None)) == "different"


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("tf.train.start_queue_runners(tf.Session(), 2)", "this int as coord"),
        ("tf.Session().run(tf.constant(1), [1])", "this list as feed_dict"),
        ("tf.train.Coordinator().join(['a'])", "this list as threads"),
        ("tf.train.batch(7, 2)", "where a list of tensors belongs"),
        ("tf.train.batch([7])", "batch_size"),
        ("np.arange(int)", "arange with these arguments"),
        ("tf.data.Dataset.from_tensors((1, 2, 3)).map(tf.square)", "on 3 components"),
        ("open('a', 5)", "this int as mode"),
    ],
)
def test_an_argument_that_is_not_simulated_is_refused_by_name(line, named):
    result = run(GRAPH + line)
    assert (result.outcome, result.line) == ("unsupported", 2)
    assert named in result.message


@pytest.mark.parametrize(
    ("line", "outcome"),
    [
        ("R.apply(R.apply)", "unsupported"),
        ("R.map(lambda x: tf.cond(x > 0, lambda: x, R.map))", "TypeError"),
        ("R.map(lambda x: tf.cond(x > 0, '', lambda: x))", "TypeError"),
        ("R.enumerate().filter(list)", "unsupported"),
        ("list(D.from_generator(R.map, tf.int32))", "InvalidArgumentError"),
        ("np.arange(2)[[]] = tf.constant('a')", "ValueError"),
        ("tf.compat.v1.Session(graph=tf.data).run(1)", "TypeError"),
        ("tf.queue.FIFOQueue(1, [tf.int32], names=[[]]).enqueue({'a': 1})", "unsupported"),
        ("def letters(): yield from 'ab'\nit = letters(); next(it); it.send(1)", "unsupported"),
    ],
)
def test_a_wrong_value_that_fails_only_later_is_no_crash(line, outcome):
    start = "import numpy as np, tensorflow as tf; D = tf.data.Dataset; R = D.range(3)\n"
    assert run(start + line).outcome == outcome


def test_every_signature_can_be_read():
    exports = all_exports()
    methods = [getattr(kind, name, None) for kind in exposed_classes() for name in kind.NAMES]
    functions = [f for f in (*exports.values(), *methods) if inspect.isfunction(f)]
    assert len([declared(function, Dataset) for function in functions]) > 300
