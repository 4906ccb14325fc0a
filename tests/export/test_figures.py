import csv
import io
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from PIL import Image

from pipeline_core.cli import main
from pipeline_core.export.formats import export
from pipeline_core.export.options import FIGURES, Options, figures_of, steps_in
from pipeline_core.export.tables import as_csv
from pipeline_core.lessons import playground
from pipeline_core.lessons.articles import RESULTS
from pipeline_core.lessons.links import parse_view

MIXING = "mixing?n=600&shards=6&buffer_size=50&batch_size=6"
PINNED = "shuffle?n=6&pin=shuffle%3Fn%3D6%26buffer_size%3D1"
LINKS = "batch?input=stream&n=4&num_threads=2&shuffle=true", "speed", "tour?part=4", PINNED, MIXING


def made(link, kind, **options):
    return export(parse_view(link), kind, options=Options(**options))


def image(link, **options):
    return Image.open(io.BytesIO(made(link, "png", **options)))


def words(link, **options):
    texts = ElementTree.fromstring(made(link, "svg", **options)).iterfind(".//{*}text")
    return " ".join("".join(text.itertext()) for text in texts)


def rows(link, figure=None):
    return list(csv.DictReader(io.StringIO(made(link, "csv", figure=figure).decode("utf-8-sig"))))


def test_these_links_have_every_figure():
    assert {name for link in LINKS for name in figures_of(parse_view(link))} == set(FIGURES)


@pytest.mark.slow
@pytest.mark.parametrize("link", LINKS)
def test_every_figure_is_cropped_when_bare_and_has_data(link):
    for figure in figures_of(parse_view(link)):
        bare = image(link, figure=figure, bare=True)
        assert (bare.mode, bare.getbbox()) == ("RGBA", (0, 0, *bare.size)), figure
        assert bare.getchannel("A").getextrema()[0] == 0
        assert "Batchscope ·" in words(link, figure=figure)
        assert len(rows(link, figure)) > 1


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["svg", "png"])
def test_a_chart_gives_the_same_bytes_in_another_process(kind, tmp_path):
    made("shuffle", kind, figure="positions")  # Vega must keep nothing from an earlier chart.
    file, link = tmp_path / f"out.{kind}", f"{MIXING}&lang=zh&theme=dark"
    command = [sys.executable, "-m", "pipeline_core", "export", link, "--figure=sweep", "-o", file]
    subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": "7", "LANG": "de_DE"}, check=True)
    assert file.read_bytes() == made(link, kind, figure="sweep")


def test_a_bare_stage_has_words_only_if_it_is_given_a_caption():
    link, sentence = "shuffle?step=14", "is picked at random"
    assert not any(part in words(link, bare=True) for part in (sentence, "seed=42", "Batchscope"))
    assert sentence in words(link, bare=True, caption="")
    own = words(link, bare=True, caption="Figure <1> & 图")
    assert ("Figure <1> & 图" in own, sentence in own) == (True, False)


def test_a_strip_labels_and_explains_each_moment():
    said = words("shuffle", steps=(3, 7, 12))
    parts = "step 3 of", "next in the input", "step 7 of", "is picked", "step 12 of", "Batch 1 now"
    assert sorted(parts, key=said.index) == list(parts)


def test_the_dark_theme_has_a_dark_ground_and_pale_text():
    dark = image("shuffle?theme=dark").convert("L")
    assert dark.getpixel((2, 2)) < 40
    assert dark.crop((18, 18, 300, 46)).getextrema()[1] > 220


@pytest.mark.parametrize("typed", ["3,7,12", " 3, 7, 12, ", "3 7 12", "３，７、12"])
def test_steps_are_read_as_people_type_them(typed):
    assert steps_in(typed) == (3, 7, 12)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--steps=3-7"], "whole numbers"),
        (["--steps=3,99"], "from 0 to 37"),
        ([f"--steps={'1,' * 13}"], "at most 12"),
        (["--steps=1,2", "--step=3"], "either"),
        (["--steps=1,2", "--figure=comparison"], "strip of steps"),
        (["--figure=timeline"], "It has: stage, comparison, positions"),
        (["--caption", "x" * 1001], "at most 1,000"),
    ],
)
def test_options_that_do_not_fit_are_named(options, complaint, tmp_path):
    done = CliRunner().invoke(main, ["export", "shuffle", "-o", str(tmp_path / "a.png"), *options])
    assert (done.exit_code, complaint in done.output, list(tmp_path.iterdir())) == (2, True, [])


def test_the_data_of_a_comparison_are_the_batches_of_its_runs():
    found = [row for row in rows("shuffle", "comparison") if row["buffer_size"] == "4"]
    assert [row["example"] for row in found if row["element"] == "2"] == ["6", "1", "7", "10"]


def test_the_data_of_a_timeline_add_up_to_its_time():
    found = [row for row in rows("speed") if row["what"] in ("wait", "step")]
    assert sum(float(row["end_ms"]) - float(row["start_ms"]) for row in found) == 3200


def test_text_that_a_spreadsheet_would_run_stays_text():
    cells = ["=1+1", "+x", "-x", "@A1", " =1", "\t1", "-1+2", "-12", "a=b", 'say "a", b\n中', -3]
    data = as_csv({"cell": cell} for cell in cells).decode("utf-8-sig")
    written = [row["cell"] for row in csv.DictReader(io.StringIO(data))]
    assert written == [*(f"'{cell}" for cell in cells[:7]), *map(str, cells[7:])]
    code = "for x in tf.data.Dataset.from_tensor_slices(['=1+1', 'b']): print(x)"
    assert rows(str(playground.LESSON.link(code=code)))[0]["example"] == "'=1+1"


@pytest.mark.slow
def test_one_command_draws_every_example_of_the_articles_in_both_languages(tmp_path):
    assert CliRunner().invoke(main, ["figures", "-o", str(tmp_path)]).exit_code == 0
    for lang in "en", "zh":
        files = list((tmp_path / lang).iterdir())
        assert {file.stem.split("-")[2] for file in files} == {*RESULTS, "four_ways"}
        assert {("lang=zh" in Image.open(file).info["Source"]) for file in files} == {lang == "zh"}
