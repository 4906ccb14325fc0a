"""What real TensorFlow and PyTorch did, in checks/programs and tests/recordings."""

import json

import pytest

from checks import corpus, recordings
from checks.agreement import agrees
from checks.conformance import RECORDINGS
from pipeline_core import run
from pipeline_core.checking.findings import examine
from pipeline_core.diagnosis.notes import problems
from pipeline_core.search.explain import explain
from pipeline_core.search.outcomes import outcomes
from pipeline_core.simulation import Program
from pipeline_core.text import Text

UNHURRIED = 600
RECORDED = {name: one for group in RECORDINGS for name, one in recordings.read(group).items()}


def each(*kinds):
    programs = corpus.whole(*kinds)
    return pytest.mark.parametrize(("name", "source"), programs.items(), ids=list(programs))


def beside(name, suffix):
    return (corpus.PROGRAMS / f"{name}{suffix}").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", RECORDED)
def test_a_recorded_program_agrees(name):
    source, real = RECORDED[name]
    assert agrees(source, run(source, record=True), real)


def test_every_preset_and_case_is_recorded_as_it_stands():
    current = corpus.shown() | corpus.cases()
    stale = [n for n, s in current.items() if n not in RECORDED or RECORDED[n].source != s]
    assert stale == [], "rerun python -m checks.conformance with --record"


@each("exact", "torch")
def test_exact(name, source):
    for seed in (0, 1):
        result = run(source, schedule_seed=seed, record=bool(seed))
        assert (result.outcome, result.stdout) == ("ok", beside(name, ".out"))


@each("corners")
def test_a_corner_is_exact_or_refused(name, source):
    result, real = run(source), beside(name, ".out")
    assert real.startswith(result.stdout)
    assert result.outcome == "unsupported" or (result.outcome, result.stdout) == ("ok", real)


def test_only_the_programs_with_a_flaw_are_warned_of_it():
    warned = [
        name
        for name, source in corpus.whole("exact").items()
        if examine(source, {})[0] or list(problems(run(source, record=True), Text("en")))
    ]
    assert [name.removeprefix("exact/") for name in warned] == [
        "cache_after_shuffle_freezes",
        "real_error_shows_only_at_join",
        "shuffle_then_split_leaks",
        "transform_result_thrown_away",
    ]


def test_a_zip_that_names_no_labels_gets_a_hint():
    _, hints = examine(corpus.whole("exact")["exact/zip_after_shuffle_breaks_pairs"], {})
    assert [hint.code for hint in hints] == ["unpaired_labels"]


@pytest.mark.slow
@each("mistakes")
def test_mistakes(name, source):
    wanted, result = json.loads(beside(name, ".json")), run(source, record=True)
    assert {field: getattr(result, field) for field in wanted} == wanted
    for lang in ("en", "zh"):
        assert str(wanted["line"]) in next(problems(result, Text(lang))).title


@pytest.mark.slow
@each("racy")
def test_racy(name, source):
    for stdout in json.loads(beside(name, ".outs.json")):
        found = explain(Program(source), stdout, UNHURRIED)
        assert run(source, schedule=found.schedule).stdout == stdout


@pytest.mark.slow
@each("counts")
def test_counts(name, source):
    wanted, found = json.loads(beside(name, ".json")), outcomes(Program(source), UNHURRIED)
    assert (found.complete, len(found.outputs)) == (True, wanted["count"])
    assert set(wanted["seen"]) <= {outcome.stdout for outcome in found.outputs}
    last = found.outputs[-1]
    assert run(source, schedule=last.schedule).stdout == last.stdout
    assert explain(Program(source), last.stdout * 2, UNHURRIED).verdict == "impossible"
