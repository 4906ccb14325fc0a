"""`batchscope check`, as a person or another tool calls it."""

import json
import re

import pytest

from pipeline_core.lessons.links import parse_link
from tests.support.notebooks import notebook
from tests.test_cli import batchscope

SPLIT = """import tensorflow as tf
photos = tf.data.Dataset.list_files("photos/*.jpg", shuffle=False).map(load_photo)
photos = photos.shuffle(9000)
val, train = photos.take(1000).batch(32), photos.skip(1000).batch(32).prefetch(1)
model.fit(train, validation_data=val, epochs=3)
"""
BY_MODE = """def input_fn(is_training):
    rows = tf.data.Dataset.range(8)
    if is_training:
        rows = rows.shuffle(8)
    return rows.batch(FLAGS.batch_size)
"""


def report(source, *options):
    return json.loads(batchscope("check", "-", "--json", *options, stdin=source).stdout)


def test_a_finding_is_printed_as_a_linter_does_and_fails_the_command(tmp_path):
    (leaking := tmp_path / "训练 1.py").write_text(SPLIT, encoding="utf-8-sig", newline="\r\n")
    (sound := tmp_path / "sound.py").write_text(BY_MODE)
    done = batchscope("check", str(sound), str(leaking))
    assert done.exit_code == 1
    assert re.search(f"^{re.escape(str(leaking))}:3: leaking_split ", done.stdout, re.M)
    assert batchscope("check", str(sound)).exit_code == 0


def test_the_mended_program_of_a_finding_passes():
    [finding] = report(SPLIT)["findings"]
    assert report(finding["fixed"])["findings"] == []


def test_the_report_has_every_pipeline_with_training_first_and_claims_no_exactness():
    found = report(SPLIT)
    assert [pipeline["name"] for pipeline in found["pipelines"]] == ["train", "val"]
    assert all(pipeline["delivered"] for pipeline in found["pipelines"])
    assert (found["outcome"], found["exact"]) == ("ok", False)
    assert 2 in [assumption["line"] for assumption in found["assumed"]]


def test_a_notebooks_finding_names_its_cell():
    first, *others = SPLIT.splitlines(keepends=True)
    done = batchscope("check", "-", stdin=notebook("!pip install x\n" + first, "".join(others)))
    [line] = [line for line in done.stdout.splitlines() if "leaking_split" in line]
    assert line.endswith("(line 2 of code cell 2)")


@pytest.mark.parametrize(
    ("options", "stages", "batches"),
    [
        (["--set", "FLAGS.batch_size=1"], ["range", "shuffle", "batch"], 8),
        (["--set", "FLAGS.batch_size=4", "--mode", "evaluation"], ["range", "batch"], 2),
    ],
)
def test_options_change_what_is_assumed(options, stages, batches):
    [pipeline] = report(BY_MODE, *options)["pipelines"]
    assert (pipeline["stages"], pipeline["delivered"]) == (stages, batches)


def test_the_paths_in_a_program_are_neither_read_nor_written(tmp_path):
    (lines := tmp_path / "lines.txt").write_text("private\n")
    source = f"""import os
print(open({str(lines)!r}).read())
os.remove({str(lines)!r})
open({str(tmp_path / "made.txt")!r}, "w").write("x")
rows = tf.data.TextLineDataset({str(lines)!r}).batch(2)
"""
    found = report(source)
    assert found["pipelines"][0]["delivered"] > 1
    assert "private" not in json.dumps(found)
    assert list(tmp_path.iterdir()) == [lines]


def test_a_typo_is_an_error_at_its_line():
    done = batchscope("check", "-", stdin="dataset = tf.data.Dataset.range(4)\ndatset.batch(2)")
    assert (done.exit_code, done.stdout.startswith("-:2: NameError ")) == (1, True)


def test_a_hint_on_speed_links_to_the_programs_timeline():
    code = "ds = tf.data.TFRecordDataset(files).map(parse).batch(32)\nmodel.fit(ds, epochs=3)\n"
    done = batchscope("check", "-", "--json", stdin=code)
    [hint] = [each for each in json.loads(done.stdout)["hints"] if each["code"] == "no_prefetch"]
    assert parse_link(hint["timeline"]).run().timeline.work
    assert hint["timeline"] in batchscope("check", "-", stdin=code).stdout
