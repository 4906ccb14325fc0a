"""The manual's table of limits against the code."""

import re

from streamlit import config

from pipeline_core import workers
from pipeline_core.engine import limits, threads
from pipeline_core.export import options, raster
from pipeline_core.interpreter import fragments, notebooks
from pipeline_core.lessons import searching
from pipeline_core.lessons.mixing import MAX_SHARDS
from pipeline_core.mixing import score as mixing
from pipeline_core.panels.files import MAX_FILES
from pipeline_core.panels.job import Job
from pipeline_core.paths import ROOT
from pipeline_core.recording import builder as tape
from pipeline_core.records import inspection, record_stream
from pipeline_core.search import explain, outcomes, steering
from pipeline_core.ui import long_values

MB, GB, MILLION = 2**20, 2**30, 10**6
LIMITS = {
    "Program text": [limits.MAX_SOURCE / 1000, limits.MAX_NESTING],
    "A notebook, with its outputs": [notebooks.MAX_NOTEBOOK / MILLION],
    "Steps": [limits.MAX_STEPS],
    "Moves of the pipeline": [limits.MAX_TICKS],
    "Calls inside one another": [limits.MAX_DEPTH],
    "Stages of one pipeline": [limits.MAX_STAGES],
    "Threads of one queue runner": [threads.MAX_THREADS],
    "Workers of one DataLoader": [limits.MAX_WORKERS],
    "One sleep or cost": [limits.MAX_COST],
    "Simulated cores": [limits.MAX_CORES],
    "Output": [limits.MAX_OUTPUT],
    "Strings, containers, arrays and written files": [limits.MAX_MEMORY / MB],
    "One whole number": [limits.MAX_BITS],
    "Files": [limits.MAX_FILES, limits.MAX_GIVEN / MB],
    "Elements printed of a dataset that nothing reads": [fragments.MAX_ELEMENTS_READ],
    "Animation": [tape.MAX_STEPS, tape.STEPS_KEPT_IF_TRUNCATED],
    "A pasted program's process, in the app": [workers.PROGRAMS.seconds, workers.MAX_BYTES / MB],
    "A search": [searching.SECONDS, outcomes.MAX_OUTCOMES, searching.BRIEF_SECONDS],
    "An output to explain": [explain.MAX_TEXT],
    "A schedule that a page puts in a link": [steering.MAX_SCHEDULE],
    "A link that can be shared": [long_values.MAX_QUERY],
    "A picture": [raster.MAX_PIXELS, options.MOST_STEPS, options.LONGEST_CAPTION],
    "`/mixing`": [mixing.MAX_EXAMPLES, mixing.MAX_CLASSES, MAX_SHARDS],
    "Uploads": [
        MAX_FILES,
        config.get_option("server.maxUploadSize"),
        Job.upload_megabytes,
        record_stream.MAX_UPLOAD_INFLATED / GB,
    ],
    "`inspect`": [
        record_stream.MAX_INFLATED / GB,
        record_stream.MAX_RECORD / MB,
        inspection.MAX_EXAMINED / MB,
        inspection.MAX_FEATURES,
    ],
}


def numbers(words):
    found = re.findall(r"(\d[\d,]*)( million)?", words)
    return [int(digits.replace(",", "")) * (MILLION if million else 1) for digits, million in found]


def test_the_table_gives_the_codes_limits():
    page = (ROOT / "docs" / "fidelity.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (.+) \| (.+) \|$", page.partition("## Limits")[2], re.M)[1:]
    assert {what: numbers(limit) for what, limit in rows} == LIMITS


def test_the_table_has_every_limit_of_a_run():
    source = (ROOT / "tests" / "test_documented_limits.py").read_text(encoding="utf-8")
    assert [
        name for name in vars(limits) if "MAX_" in name and f"limits.{name}" not in source
    ] == []
