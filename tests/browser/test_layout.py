"""Measures the stage in Chromium, on a blank page with its own styles and fonts."""

import base64
import json
from itertools import product
from pathlib import Path

import pytest

from pipeline_core import training
from pipeline_core.export import fonts
from pipeline_core.export.stills import diagram
from pipeline_core.lessons.links import LESSONS
from pipeline_core.paths import asset
from pipeline_core.picture.scene_builder import build_scene
from pipeline_core.player.rendered_run import render
from pipeline_core.simulation import run
from pipeline_core.text import LANGUAGES, Text
from tests.picture.rooms import DEFAULTS, ROOMS, TAUGHT, TIMELINES, scene_of
from tests.picture.test_pipelines import PROGRAMS
from tests.support.links import extremes

FAULTS = Path(__file__).with_name("faults.js").read_text(encoding="utf-8").replace("export ", "")


@pytest.fixture(scope="module")
def check(browser):
    faces = "".join(
        f"@font-face {{ font-family: '{face.family}'; font-weight: {face.weight}; "
        f"src: url(data:font/otf;base64,{base64.b64encode(face.path.read_bytes()).decode()}) }}"
        for face in fonts.FACES
    )
    styles = "".join(asset(f"{name}.css") for name in ("stage", "timeline", "training")).replace(
        ":host", ":root"
    )
    families = f":root {{ --sans: {fonts.SANS_STACK}; --mono: {fonts.MONO_STACK} }}"
    page = browser.new_page()
    page.set_content(f'<style>{faces}{styles}{families}</style><svg class="stage"></svg>')
    page.evaluate("Promise.all([...document.fonts].map((face) => face.load())).then(() => {})")

    def faults(scene):
        last = len(scene.moments) - 1
        pictures = [diagram(scene, step) for step in {last * part // 4 for part in range(5)}]
        data = json.dumps({"size": scene.size, "pictures": pictures})
        return page.evaluate(f"(json) => ({FAULTS})(JSON.parse(json))", data)

    def check(scenes):
        report = [f"{name}: {found}" for name, scene in scenes if (found := faults(scene))]
        assert not report, "\n".join(report)

    yield check
    page.close()


@pytest.mark.parametrize("room", ROOMS)
@pytest.mark.parametrize("route", [link.lesson.route for link in DEFAULTS])
def test_nothing_overlaps_or_is_clipped_at_the_ends_of_any_control(check, route, room):
    views = [(link, lang) for link in TAUGHT if link.lesson.route == route for lang in LANGUAGES]
    views += [(link, LANGUAGES[i % 2]) for i, link in enumerate(extremes(route, mixtures=12))]
    check((f"{link} {lang}", scene_of(link, lang, room)) for link, lang in views)


@pytest.mark.parametrize("room", ["desk", "phone"])
def test_nothing_overlaps_or_is_clipped_in_pasted_programs(check, room):
    runs = ((name, run(PROGRAMS[name][0], record=True)) for name in list(PROGRAMS)[::8])
    check((name, build_scene(r.trace, r.stdout, Text("en"), True, room=room)) for name, r in runs)


def test_nothing_overlaps_or_is_clipped_in_the_training(check):
    stdout = run(training.program(16)).stdout
    check(
        (f"{room} {lang}", training.scene(stdout, Text(lang), room))
        for room, lang in product(ROOMS, LANGUAGES)
    )


@pytest.mark.parametrize("room", ROOMS)
def test_nothing_overlaps_or_is_clipped_on_a_timeline(check, room):
    links = [*TIMELINES, *extremes("speed", mixtures=0)]
    views = [(link, LANGUAGES[i % 2]) for i, link in enumerate(links) if link.values["n"] <= 64]
    views += [(LESSONS["speed"].preset("million"), lang) for lang in LANGUAGES]
    check((f"{link} {lang}", render(link, lang, room=room).scene) for link, lang in views)
