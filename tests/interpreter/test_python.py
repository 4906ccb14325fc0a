"""The interpreter against CPython itself, which only tests may hand a program to."""

import contextlib
import io
import os
import traceback
from random import Random

import pytest

from checks import corpus
from checks.pipelines import python
from pipeline_core import run

CASES = {name: text for name, text in corpus.cases().items() if name.startswith("python/")}


def cpython(source):
    output, outcome, line = io.StringIO(), "ok", None
    try:
        with contextlib.redirect_stdout(output):
            exec(compile(source, "<program>", "exec"), {"__name__": "__main__"})
    except Exception as error:
        outcome, line = type(error).__name__, traceback.extract_tb(error.__traceback__)[1].lineno
    return output.getvalue(), outcome, line


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", dict(os.environ))


@pytest.mark.parametrize("name", CASES)
def test_a_program_does_what_cpython_does(name):
    result = run(CASES[name])
    assert (result.stdout, result.outcome, result.line) == cpython(CASES[name]), result.message
    assert not result.racy


@pytest.mark.filterwarnings("ignore")
def test_random_programs_do_what_cpython_does():
    sources = [python.program(Random(seed)) for seed in range(200)]
    results = {source: run(source) for source in sources}
    answered = {s: r for s, r in results.items() if r.outcome != "unsupported" and not r.racy}
    assert len(answered) > 180
    for source, result in answered.items():
        assert (result.stdout, result.outcome, result.line) == cpython(source), source
