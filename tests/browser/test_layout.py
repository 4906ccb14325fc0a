import json
from pathlib import Path

import pytest

from pipeline_core.lessons.links import LESSONS
from pipeline_core.lessons.view import View
from pipeline_core.player.payload import payload
from pipeline_core.text import LANGUAGES
from tests.support.links import PRESETS, extremes

FAULTS = Path(__file__).with_name("faults.js").read_text(encoding="utf-8")


@pytest.mark.parametrize("route", LESSONS)
def test_nothing_overlaps_or_is_clipped_at_the_ends_of_any_control(visit, route):
    player = visit(route, reduced_motion="reduce").locator(".player[data-steps]")
    presets = [link for link in PRESETS if link.lesson.route == route]
    views = [(link, lang) for link in presets for lang in LANGUAGES]
    views += [(link, LANGUAGES[i % 2]) for i, link in enumerate(extremes(route, mixtures=25))]
    script = f"(root, json) => ({FAULTS.replace('export ', '')})(root, JSON.parse(json))"
    found = {
        (str(link), lang): player.evaluate(script, json.dumps(payload(View(link, lang))))
        for link, lang in views
    }
    report = "\n".join(f"{view}: {faults}" for view, faults in found.items() if faults)
    assert not report, report
