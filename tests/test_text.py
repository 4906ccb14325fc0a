import re
from string import Formatter

from pipeline_core.lessons.links import parse_link
from pipeline_core.paths import ROOT
from pipeline_core.text import Text, catalogue

EN, ZH = catalogue("en"), catalogue("zh")


def blanks(entry):
    return {name for _, name, _, _ in Formatter().parse(entry) if name}


def test_both_languages_have_every_entry():
    # Chinese needs no singular forms.
    assert {k for k in EN if not k.endswith("_one")} == {k for k in ZH if not k.endswith("_one")}


def test_translations_fill_the_same_blanks():
    assert [key for key in ZH if blanks(ZH[key]) != blanks(EN[key])] == []


def test_chinese_sentences_are_translated():
    sentences = [key for key in ZH if len(re.findall(r"\b[a-z]+ (?=[a-z])", EN[key])) > 2]
    assert [key for key in sentences if not re.search("[一-鿿]", ZH[key])] == []


def test_a_count_of_one_takes_the_singular():
    assert [Text("en")("stage.examples", count=n) for n in (1, 2)] == ["1 example", "2 examples"]


def test_every_link_in_the_manual_opens():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    manual = "".join(page.read_text(encoding="utf-8") for page in pages)
    links = re.findall(r"[`'](/?[a-z_]+\?[^`' ]+)[`']", manual)
    assert len(links) > 10
    assert all(parse_link(link).program for link in links)
