import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pipeline_core.cli import main
from tests.support.notebooks import BATCHES, notebook

RACE = "batch?input=stream&num_threads=3"


def batchscope(*args, stdin=None):
    return CliRunner().invoke(main, args, input=stdin, catch_exceptions=False)


def test_run_prints_only_what_the_program_prints():
    done = batchscope("run", "batch_join?enqueue_many=true&schedule_seed=14")
    assert (done.exit_code, done.stdout) == (0, "[5 6 7 8]\n")
    assert "thread timing" in done.stderr


def test_a_link_its_code_in_a_file_and_standard_input_give_one_result(tmp_path):
    link = "shuffle?n=6&seed=1"
    code, file = batchscope("code", link).stdout, tmp_path / "程序 1.py"
    file.write_bytes(code.replace("\n", "\r\n").encode("utf-8-sig"))
    results = [batchscope("run", source, stdin=code).stdout for source in (link, str(file), "-")]
    assert results[0].startswith("tf.Tensor([")
    assert results == results[:1] * 3


def test_a_schedule_replays_its_run():
    first = batchscope("run", RACE, "--scheduler=uniform", "--schedule-seed=5", "--json").stdout
    answer = json.loads(first)
    assert list(answer) == [
        "stdout",
        "outcome",
        "line",
        "message",
        "schedule",
        "quote",
        "seconds",
        "estimates",
    ]
    assert batchscope("run", RACE, "--schedule", answer["schedule"], "--json").stdout == first
    assert answer["stdout"] != batchscope("run", RACE).stdout


@pytest.mark.parametrize(
    ("source", "program", "status", "outcome"),
    [
        ("-", "print(1)\n1 / 0", 1, "ZeroDivisionError"),
        ("-", "import socket", 2, "unsupported"),
        ("queue_runners?start_queue_runners=false", None, 3, "hang"),
        ("-", "while True: pass", 4, "limit"),
    ],
)
def test_each_outcome_has_its_exit_status(source, program, status, outcome):
    done = batchscope("run", source, "--json", stdin=program)
    assert (done.exit_code, json.loads(done.stdout)["outcome"]) == (status, outcome)


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["run", "missing.py"], "nor a readable file"),
        (["run", "shuffle?n=0"], "n must be a whole number from 1 to 64"),
        (["run", RACE, "--schedule", "v1-z"], "does not fit at step 2: its choice 1 is 25"),
        (["run", RACE, "--schedule", "v1-b", "--schedule-seed", "1"], "cannot be combined"),
        (["code", "nowhere"], "not a link to a lesson"),
    ],
)
def test_bad_usage_is_explained(args, complaint):
    done = batchscope(*args)
    assert (done.exit_code, done.stdout) == (2, "")
    assert complaint in done.stderr


def test_lessons_lists_links_and_says_which_may_vary():
    racy = {row["link"]: row["racy"] for row in json.loads(batchscope("lessons", "--json").stdout)}
    assert (racy["batch"], racy["batch_join"], racy["shuffle"]) == (False, True, False)


def test_a_small_shuffle_imports_only_what_it_needs():
    script = (
        "import sys, atexit; atexit.register(lambda: print(*sys.modules))\n"
        "from pipeline_core.cli import main; main(['run', 'shuffle'])"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    loaded = {name.removeprefix("pipeline_core.") for name in ran.stdout.split()}
    assert {"numpy", "tf.data.sources"} <= loaded
    needless = {
        *("streamlit", "altair", "pandas", "PIL", "google.protobuf", "logging", "tomllib"),
        *("ui", "export", "player", "search", "picture", "recording"),
        *("tf.queues", "tf.io", "tf.session", "tf.tensors.arithmetic", "cli.export"),
    }
    assert not loaded & needless


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["shuffle", "--step=99"], "step must be from 0 to 37"),
        (["shuffle?n=0"], "n must be"),
        (["four_ways?lang=fr"], "lang must be"),
        (["queue_runners", "--scale=8"], "smaller scale"),
    ],
)
def test_a_failed_export_leaves_the_old_file_alone(tmp_path, args, complaint):
    (file := tmp_path / "图 1.PNG").write_bytes(b"old")
    done = batchscope("export", *args, "-o", str(file))
    assert (done.exit_code, list(tmp_path.iterdir()), file.read_bytes()) == (2, [file], b"old")
    assert complaint in done.stderr


def test_set_and_file_complete_a_fragment(tmp_path):
    (tmp_path / "a=b.txt").write_text("x\ny\nz\n")
    line = "tf.data.TextLineDataset('data/in.txt').batch(SIZE)"
    options = "--set", "SIZE=3", "--set=OTHER=1", "--file", f"data/in.txt={tmp_path / 'a=b.txt'}"
    done = batchscope("run", "-", *options, stdin=line)
    assert done.stdout == "tf.Tensor([b'x' b'y' b'z'], shape=(3,), dtype=string)\n"
    assert "--set OTHER had no effect" in done.stderr


def test_a_missing_file_fails_and_the_samples_can_stand_in():
    line = "print(sum(1 for _ in tf.data.TFRecordDataset('../coco')))"
    assert "--file" in batchscope("run", "-", stdin=line).stderr
    assert batchscope("run", "-", "--file=../coco", stdin=line).stdout == "6\n"


def test_a_thread_that_fails_behind_a_caught_error_is_reported():
    program = batchscope("code", "queue_runners?local_variables_initializer=0").stdout
    done = batchscope("run", "-", stdin=program.replace("coord.join()", ""))
    assert (done.exit_code, done.stdout) == (0, "OutOfRangeError\n")
    assert "producer failed first" in done.stderr


def test_outcomes_and_explain_answer_in_json(tmp_path):
    link = "batch_join?enqueue_many=true"
    found = json.loads(batchscope("outcomes", link, "--json").stdout)
    assert (found["complete"], len(found["outputs"])) == (True, 5)
    verdicts = []
    for text in ("[5 6 7 8]\r\n", "[5 6 7 9]\n"):
        (file := tmp_path / "out.txt").write_bytes(text.encode("utf-8-sig"))
        verdicts.append(
            json.loads(batchscope("explain", link, "--output", str(file), "--json").stdout)
        )
    assert [verdict["verdict"] for verdict in verdicts] == ["possible", "impossible"]
    assert batchscope("run", link, "--schedule", verdicts[0]["schedule"]).stdout == "[5 6 7 8]\n"
    assert "column 8" in verdicts[1]["message"]


def test_a_notebooks_code_cells_run(tmp_path):
    (file := tmp_path / "a.ipynb").write_text(BATCHES, encoding="utf-8-sig", newline="\r\n")
    done = batchscope("run", str(file))
    assert (done.exit_code, done.stdout) == (0, "2\n[0 1]\n[2]\n")
    assert "were left out" in done.stderr
    assert "is line 2 of code cell 2" in batchscope("run", "-", stdin=notebook("1", "\n1/0")).stderr


@pytest.mark.parametrize(
    ("text", "cause"), [(BATCHES[:-9], "damaged"), (notebook(), "no code")], ids=["cut", "prose"]
)
def test_a_notebook_that_cannot_run_says_why(text, cause):
    done = batchscope("run", "-", stdin=text)
    assert (done.exit_code, cause in done.stderr) == (2, True)


def test_a_link_too_long_to_be_a_file_name_runs():
    assert batchscope("run", f"playground?code=print('{'批' * 120}')").stdout == "批" * 120 + "\n"


def test_half_a_surrogate_pair_fails_as_in_python():
    done = batchscope("run", "-", "--json", stdin='print(1, "\\ud800")')
    assert json.loads(done.stdout)["outcome"] == "UnicodeEncodeError"
    assert "\\ud800" in batchscope("run", "-", stdin='raise ValueError("\\ud800")').stderr


def process(*args, **options):
    command = [sys.executable, "-m", "pipeline_core", *args]
    return subprocess.run(
        command, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    )


def test_the_output_is_utf8_whatever_the_code_page():
    done = process(
        "run", "playground?code=print('批')", env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert done.stdout.decode().strip() == "批"


def test_a_full_disk_and_an_endless_device_get_a_message():
    with open("/dev/full", "w") as full:
        done = process("run", "shuffle", stdout=full)
    assert (done.returncode, done.stderr) == (
        1,
        b"Error: Could not write the output: No space left on device.\n",
    )
    assert "larger than the limit" in batchscope("run", "-", "--file=a=/dev/zero", stdin="1").stderr


def test_run_gives_the_simulated_seconds_and_marks_a_printed_time():
    program = "import time\ntime.sleep(60)\nprint(round(time.time()))"
    answer = json.loads(batchscope("run", "-", "--json", stdin=program).stdout)
    assert (answer["seconds"], answer["estimates"], answer["schedule"]) == (60, ["clock"], "t1-")
    assert "an estimate from a simulated clock" in batchscope("run", "-", stdin=program).stderr


def test_a_cost_can_be_set_on_a_stage_and_a_wrong_one_is_named():
    program = batchscope("code", "shuffle").stdout
    options = "--cost", "source=10", "--cost", "step=100", "--cost", "mop=1"
    said = batchscope("run", "-", *options, stdin=program).stderr
    assert "Simulated time: 0.47 s." in said
    assert "--cost mop had no effect" in said
    refused = batchscope("run", "-", "--cost", "map=-1", stdin=program)
    assert (refused.exit_code, "cost of map" in refused.stderr) == (2, True)


def test_the_time_of_threads_that_race_is_an_estimate():
    def estimates(threads):
        return json.loads(
            batchscope("run", f"speed?api=queues&num_threads={threads}", "--json").stdout
        )["estimates"]

    assert (estimates(1), estimates(2)) == ([], ["threads"])
