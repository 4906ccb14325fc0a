import tomllib
from pathlib import Path

import pytest

from checks.findings import programs
from pipeline_core.checking.evidence import evidence
from pipeline_core.checking.findings import examine
from pipeline_core.interpreter.outline import outline
from pipeline_core.lessons.links import parse_link
from pipeline_core.simulation import run
from pipeline_core.text import LANGUAGES, Text
from tests.picture.test_leaks import GRAPH, MISTAKES, READ

PASTED = tomllib.loads(Path(__file__).with_name("pasted.toml").read_text(encoding="utf-8"))
CASES = {name: (case["findings"], case["program"]) for name, case in PASTED.items()}
CASES |= {name: ([code] * (code != "sound"), text) for name, (code, text) in programs().items()}
OPENING = "import tensorflow as tf; D = tf.data.Dataset; R = D.range\n"


def codes(source):
    return sorted({finding.code for finding in examine(source, {})[0]})


@pytest.mark.parametrize("name", CASES)
def test_a_program_has_its_findings_and_each_fix_removes_only_its_own(name):
    wanted, source = CASES[name]
    assert codes(source) == wanted
    findings, doubts = examine(source, {})
    for finding in findings:
        assert codes(finding.fixed) == [code for code in wanted if code != finding.code]
    for remark in findings + doubts:
        assert all(remark.title(Text(lang)) != remark.advice(Text(lang)) for lang in LANGUAGES)
        assert not remark.lesson or parse_link(remark.lesson).program


@pytest.mark.parametrize("name", CASES)
def test_findings_stay_when_the_parsed_text_leaves_its_cache_before_the_reading(name):
    source = CASES[name][1]
    before = examine(source, {})
    outline.cache_clear()
    assert examine(source, {}) == before


@pytest.mark.parametrize("name", [name for name in CASES if CASES[name][0]])
def test_a_finding_has_an_example_at_a_step_of_the_run_that_it_names(name):
    source = CASES[name][1]
    for finding in examine(source, {})[0]:
        shown = evidence(source, finding, Text("en"), {}, 3)
        options = {"schedule_seed": shown.schedule_seed, "pipeline": shown.pipeline}
        result = run(source, size="small", record=True, **options)
        arrived = [d for d in result.deliveries if d.step == shown.example.step]
        chips = {chip for delivery in arrived for column in delivery.columns for chip in column}
        cells = [cell for row in shown.before for batch in row.batches for cell in batch]
        assert chips & {chip for cell in cells if cell.marked for chip in cell.text.split()}


@pytest.mark.parametrize(("cause", "code", "mistake", "mended"), MISTAKES)
def test_the_leaks_of_a_run_are_found_in_its_structure(cause, code, mistake, mended):
    reader = GRAPH if cause == "unseeded" else READ
    wrong, right = (
        f"{OPENING}{reader}\n{code.format(x)}\nread(a); read(b)" for x in (mistake, mended)
    )
    [finding] = examine(wrong, {})[0]
    assert finding.code == ("overlapping_shards" if "shard" in code else "leaking_split")
    assert codes(finding.fixed) == codes(right) == []


@pytest.mark.parametrize(
    "code",
    [
        "ds = R(10); first = ds.take(5); rest = ds.skip(3); list(first); list(rest)",
        "ds = R(4).repeat(3); list(ds.take(5)); list(ds.skip(7)); list(ds)",
        "ds = R(9).repeat(2); list(ds.shard(2, 0)); list(ds.shard(2, 1))",
        "ds = R(10); list(ds.shuffle(10).take(3)); list(ds.shuffle(10).take(5)); list(ds.skip(4))",
        "ds = R(9); train = ds.take(8); train_eval = ds.take(2); list(train); list(train_eval)",
        "ds = R(9).shuffle(9, 1).cache(); list(ds); list(ds.take(6)); list(ds.skip(6))",
        "ds = R(20).shuffle(20); list(ds.take(1)); list(ds.skip(15)); list(ds.take(3))",
        "ds = R(10)\nfor n in 4, 8:\n    train, val = ds.take(n), ds.skip(n); list(train)",
        "ds = R(10)\nfor seed in range(3):\n"
        "    list(ds.shuffle(10, seed, False).take(7)); list(ds.shuffle(10, seed, False).skip(7))",
        "ds = R(99); train, val = ds.take(train_size), ds.skip(val_size)",
        "ds = prepare(R(9).shuffle(9)); train, val = ds.take(6), ds.skip(6)",
        "labels = R(6).shuffle(6); list(D.zip((R(6), labels)))",
        "labels = D.from_tensor_slices([1] * len(x)); D.zip((R(6).shuffle(6), labels)).batch(2)",
        "ds = D.from_tensor_slices((x, y)); list(D.zip((ds.shuffle(6), ds.shuffle(6))))",
        "x, y = horses.map(crop).shuffle(9), zebras.map(crop).shuffle(9); list(D.zip((x, y)))",
        "list(R(9).shuffle(9).cache())",
        "list(R(9).shuffle(9).cache().shuffle(9).repeat(2))",
        "ds = R(9).shuffle(9); list(ds); tf.random.set_seed(1)",
        "sample = R(99).shuffle(99).shard(10, 0).batch(2)",
        "tf.random.set_seed(1); ds = R(99).shuffle(99).shard(workers, rank).batch(2)",
        "ds = R(9).shuffle(9).batch(2); print(list(ds) == list(ds))",
        "ds = D.from_tensor_slices((a, b)).shuffle(9).batch(2); guesses = model.predict(ds)\n"
        "plot(guesses); counts = np.bincount(np.concatenate([y for x, y in ds])); plot(counts)",
        "ds = D.from_tensor_slices((a, b)).shuffle(9).batch(2); guesses, truth = [], []\n"
        "for x, y in ds:\n    p = model.predict(x); guesses.extend(p); truth.extend(y)\n"
        "score(truth, guesses); plot(model.predict(ds))",
        "ds = R(9); ds.map(lambda x: print(x)); list(ds)",
        "ds = R(20)\ntest = ds.skip(9)\nlen(test)\nval, test = ds.take(12), ds.skip(12)",
    ],
)
def test_a_sound_or_doubtful_program_has_no_finding(code):
    assert codes(OPENING + code) == []


@pytest.mark.parametrize(
    ("source", "fixed"),
    [
        (
            "ds = R(9)  # 九\r\nds.batch(2); ds.repeat(2)\r\nprint(list(ds))\r\n",
            "ds = R(9)  # 九\r\nds = ds.batch(2); ds = ds.repeat(2)\r\nprint(list(ds))\r\n",
        ),
        (
            ">>> ds = R(9)\n>>> ds = ds.shuffle(9)\n>>> ds = ds.cache()\n",
            ">>> ds = R(9)\n>>> ds = ds.cache()\n>>> ds = ds.shuffle(9)\n",
        ),
        (
            "  ds = (R(9)\n    .shuffle(9)  # Mix.\n    .cache()\n    .batch(2))\n",
            "  ds = (R(9)\n    .cache()\n    .shuffle(9)  # Mix.\n    .batch(2))\n",
        ),
        (
            "ds = R(9) \\\n  .shuffle(9) \\\n  .cache()\n",
            "ds = R(9) \\\n  .cache() \\\n  .shuffle(9)\n",
        ),
        (
            "def f(ds):\n  if mix:\n    ds = ds.shuffle(9)\n  ds = ds.cache()  # Fast.\n"
            "  return ds.batch(2)\n",
            "def f(ds):\n  ds = ds.cache()  # Fast.\n  if mix:\n    ds = ds.shuffle(9)\n"
            "  return ds.batch(2)\n",
        ),
        (
            "ds = R(9).shuffle(9, seed=7 + rank).shard(n, rank)",
            "ds = R(9).shard(n, rank).shuffle(9, seed=7 + rank)",
        ),
    ],
)
def test_a_fix_keeps_the_layout(source, fixed):
    source, fixed = (text.replace("R(", "tf.data.Dataset.range(") for text in (source, fixed))
    assert examine(source, {})[0][0].fixed == fixed
