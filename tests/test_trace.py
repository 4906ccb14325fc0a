"""The Trace's schema: mypy checks each step's facts, and each kind of step has its sentences."""

import importlib
import pkgutil
import re
import shutil
import subprocess
import sys
from string import Formatter
from typing import get_args, get_type_hints

import pytest

from pipeline_core.engine import stages
from pipeline_core.paths import ROOT
from pipeline_core.recording import recorder  # noqa: F401  It imports every class of event.
from pipeline_core.text import LANGUAGES, catalogue
from pipeline_core.trace.events import Departure, Event

# The narration adds these to any event's own facts.
COMMON = {"who", "what", "taker", "journey", "first"}


def descendants(kind):
    return [found for child in kind.__subclasses__() for found in (child, *descendants(child))]


def kinds():
    """The key of each kind's sentence, and the facts that it may use."""
    for module in pkgutil.iter_modules(stages.__path__):
        importlib.import_module(f"{stages.__name__}.{module.name}")
    return [
        (f"{'journey' if issubclass(event, Departure) else 'step'}.{kind}", set(facts) | COMMON)
        for event in descendants(Event)
        for facts in [get_type_hints(event)]
        for kind in get_args(facts["kind"])
    ]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_kind_of_step_has_a_sentence_that_uses_only_its_facts(lang):
    keys = [key for key, _ in kinds()]
    assert len(keys) == len(set(keys)) > 80
    assert [key for key in keys if key not in catalogue(lang)] == []
    for key, facts in kinds():
        assert {
            name for _, name, _, _ in Formatter().parse(catalogue(lang)[key]) if name
        } <= facts, key


STEPS = """\
from pipeline_core.trace.events import Buffered
from pipeline_core.trace.trace import Step
Step(Buffered(kind="buffered", size=1), 1)
Step(Buffered(kind="buffered"), 1)
Step(Buffered(kind="buffered", size="one"), 1)
Step(Buffered(kind="buffered", size=1, pool=2), 1)
Step(Buffered(kind="started", size=1), 1)
"""


@pytest.mark.slow
def test_mypy_rejects_facts_that_do_not_fit_their_kind(tmp_path):
    # Only trace/ is on the path, which also shows that it needs nothing else of ours.
    shutil.copytree(ROOT / "pipeline_core" / "trace", tmp_path / "pipeline_core" / "trace")
    (tmp_path / "steps.py").write_text(STEPS)
    command = [sys.executable, "-m", "mypy", "--config-file=", "steps.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env={}).stdout
    assert re.findall(r"^(\S+): error", report, re.M) == [f"steps.py:{n}" for n in (4, 5, 6, 7)]
