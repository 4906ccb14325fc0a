import io
import os
import re
import subprocess
import sys
from functools import cache
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageChops

from pipeline_core.export import fonts, html_pages
from pipeline_core.export.formats import export, export_four_ways, write
from pipeline_core.export.sheet import wrap
from pipeline_core.lessons.links import parse_view
from pipeline_core.lessons.view import View
from pipeline_core.picture.scene import Phrase
from pipeline_core.player.rendered_run import compared
from pipeline_core.progress import silent
from pipeline_core.text import LANGUAGES, catalogue
from tests.support.links import PRESETS

SMALL = "shuffle?n=2&buffer_size=2&lang=zh"


def words(svg):
    texts = ElementTree.fromstring(svg).iterfind(".//{*}text")
    return "".join("".join(text.itertext()) for text in texts)


def image(link, kind="png", **options):
    return Image.open(io.BytesIO(export(parse_view(link), kind, **options)))


@cache
def small(kind):
    """The export of SMALL, and the progress that it reported."""
    shares = []
    return export(parse_view(SMALL), kind, progress=shares.append), shares


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["svg", "png", "gif", "html"])
def test_a_link_gives_the_same_bytes_in_another_process(kind, tmp_path):
    file = tmp_path / f"out.{kind}"
    command = [sys.executable, "-m", "pipeline_core", "export", SMALL, "-o", file]
    other_machine = os.environ | {"PYTHONHASHSEED": "7", "TZ": "UTC-8"}
    with subprocess.Popen(command, env=other_machine) as process:
        ours, _ = small(kind)
    assert process.returncode == 0
    assert file.read_bytes() == ours


def test_a_picture_has_its_sentence_settings_step_and_link():
    svg = export(parse_view("shuffle?buffer_size=2&step=3"), "svg")
    assert "is picked at random from the 2 elements" in words(svg)
    assert "buffer_size=2  batch_size=4" in words(svg)
    assert "step 3 of 37" in words(svg)
    assert "tf.Tensor" not in words(svg)
    assert ElementTree.fromstring(svg).find("{*}metadata").text == "shuffle?buffer_size=2&step=3"


def test_the_link_in_a_picture_makes_the_picture_again():
    first = export(parse_view("stage_order?lang=zh"), "png")
    link = Image.open(io.BytesIO(first)).info["Source"]
    assert link == "stage_order?lang=zh&step=39"
    assert export(parse_view(link), "png") == first


@pytest.mark.slow
def test_scale_multiplies_the_pixels_and_tokens_keep_their_colours():
    small, large = image("batch_join"), image("batch_join", scale=3)
    assert large.size == (3 * small.width, 3 * small.height)
    counts = {colour: count for count, colour in small.getcolors(10**6)}
    assert counts[0xFF, 0xD3, 0x91] > 1000
    assert counts.get((0, 0, 0), 0) == 0


@pytest.mark.slow
def test_an_index_is_drawn_as_an_outline_in_its_examples_colour():
    def pink(step):
        picture = image(f"dataloader?step={step}", scale=2)
        return next(n for n, colour in picture.getcolors(10**6) if colour == (0xF2, 0xBC, 0xD9))

    # In step 2 the sampler gets an index for each of the input's examples.
    assert 1.1 < pink(2) / pink(1) < 1.5


@pytest.mark.slow
def test_an_animation_reports_progress_and_ends_on_the_last_picture():
    gif, last = (Image.open(io.BytesIO(small(kind)[0])) for kind in ("gif", "png"))
    _, shares = small("gif")
    assert (gif.info["comment"].decode(), gif.info["loop"]) == (SMALL, 0)
    assert shares == sorted(shares)
    assert gif.n_frames == len(shares) > len(set(shares)) > 5
    gif.seek(gif.n_frames - 1)
    stage = (0, 0, last.width, 150)
    change = ImageChops.difference(gif.convert("RGB").crop(stage), last.crop(stage))
    assert max(high for _, high in change.getextrema()) < 48


def test_a_rejected_program_exports_its_error_and_cause():
    assert "switch on dynamic_pad" in words(export(parse_view("batch?input=ragged"), "svg"))


@pytest.mark.slow
def test_mixing_exports_the_score_and_the_charts_of_its_page():
    link = "mixing?n=600&classes=20&buffer_size=1&batch_size=6"
    for kind in "svg", "html":
        data = export(parse_view(link), kind)
        said = words(data[data.index(b"<svg") :])
        assert all(part in said for part in ("score: 5%", "0, 1, 2, 3, 4, 5", "18–19", "n=600"))
    # Unshuffled, the last class fills the right edge of the middle chart, and the first its left.
    for kind in "png", "gif":
        picture = image(link, kind).convert("RGB")
        left, right = ({picture.getpixel((x + n, 250)) for n in range(8)} for x in (415, 640))
        assert ((0x44, 0x01, 0x54) in left, (0xFD, 0xE7, 0x25) in right) == (True, True)
    with pytest.raises(ValueError, match="at least as large"):
        export(parse_view("mixing?n=5"), "svg")


def test_the_four_ways_export():
    assert words(export_four_ways("en", "svg")).count("enqueue_many=") == 4


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_fonts_have_every_character_that_we_say(lang):
    covered = {c for face in fonts.FACES if not face.bold for c in fonts.advances(face)}
    # The buttons for reordering stages are never exported.
    assert set("".join(catalogue(lang).values())) - covered - set("\n⇄✗") == set()


def test_chinese_is_drawn_with_glyphs_not_boxes():
    title = image("shuffle?lang=zh").convert("L")
    cells = [title.crop((104 + 20 * i, 18, 124 + 20 * i, 46)).tobytes() for i in range(4)]
    assert len(set(cells)) == 4


def test_lines_never_begin_with_closing_punctuation():
    lines = wrap([Phrase("先填入，再抽出。")], "sentence", 17 * 3)
    assert [line[0].text for line in lines] == ["先填", "入，再", "抽出。"]


def test_comparing_marks_just_the_batches_that_differ():
    view = parse_view("shuffle?n=10&buffer_size=1&pin=shuffle%3Fn%3D12%26buffer_size%3D1")
    comparison = compared(view, 1000)
    assert (comparison.svg.count('"differs"'), comparison.caption) == (1, "n: 12 → 10")
    assert comparison.gist.startswith("1 of 3 differs")
    assert comparison.gist in words(export(view, "svg"))


def test_a_failed_write_leaves_the_old_files_and_no_new_ones(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(TypeError):
        write(tmp_path, {"a": b"new", "b": None})
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"a": b"old"}


@pytest.mark.slow
def test_the_site_has_every_preset_in_both_languages_and_no_broken_link():
    site = {name: data.decode() for name, data in html_pages.site(silent).items()}
    titled = re.compile('<html lang="(.*?)">.*?<title>(.*?)</title>', re.S)
    titles = [title for page in site.values() for title in titled.findall(page)]
    assert len(set(titles)) == len(titles) > 2 * len(PRESETS)
    shown = {m for page in site.values() for m in re.findall(r'-link" content="(.*?)"', page)}
    wanted = {str(View(link, lang)) for link in PRESETS for lang in LANGUAGES}
    assert {link.replace("&amp;", "&") for link in shown} == wanted
    for name, page in site.items():
        for target in re.findall(r'href="(?!data:)(.*?)"', page):
            assert os.path.normpath(os.path.join(os.path.dirname(name), target)) in site


def test_an_offline_page_offers_no_choices_that_need_a_server():
    assert b'"manual":false' in export(parse_view("batch_join?manual=true"), "html")
