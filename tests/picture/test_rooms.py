"""A lesson's stage fits each room, and says where its parts are and what its signs mean."""

import re
from itertools import product

import pytest

from pipeline_core import training
from pipeline_core.lessons.links import parse_link
from pipeline_core.paths import asset
from pipeline_core.picture.tokens import Drawings
from pipeline_core.picture.trace_index import TraceIndex
from pipeline_core.simulation import run
from pipeline_core.text import LANGUAGES, Text
from tests.picture.rooms import DEFAULTS, ROOMS, TAUGHT, scene_of

# Text of 14 units then has 12 px on a desk and a phone, and 20 px on a projector.
LIMITS = {"desk": (1200, 350), "phone": (436, 650), "projector": (930, 413)}


def fits(size, limit):
    return size.w <= limit[0] and size.h <= limit[1]


def is_abridged(scene):
    dots = any("dot" in key.classes for sprite in scene.sprites for key in sprite.keyframes)
    return dots or any("caption count" in sprite.svg for sprite in scene.sprites)


@pytest.mark.parametrize("link", TAUGHT, ids=str)
def test_a_run_that_is_taught_fits_every_room_with_all_its_tokens(link):
    for lang in LANGUAGES:
        scenes = {room: scene_of(link, lang, room) for room in ROOMS}
        for room, scene in scenes.items():
            assert fits(scene.size, LIMITS[room]), (lang, room, scene.size)
            assert not is_abridged(scene), (lang, room)
            assert (scene.moments, scene.legend) == (scenes["desk"].moments, scenes["desk"].legend)


@pytest.mark.parametrize("link", DEFAULTS, ids=str)
def test_a_default_run_is_never_scaled_down_on_a_laptop(link):
    assert all(fits(scene_of(link, lang).size, (1030, 300)) for lang in LANGUAGES)


def test_the_training_fits_every_room():
    stdout = run(training.program(16)).stdout
    for lang, room in product(LANGUAGES, ROOMS):
        scene = training.scene(stdout, Text(lang), room)
        assert fits(scene.size, LIMITS[room])
        assert [anchor.place.kind for anchor in scene.anchors] == ["buffer"]


def test_anchors_run_from_left_to_right_in_each_lane():
    anchors = scene_of(parse_link("stage_order")).anchors
    assert [(anchor.lane, anchor.place.kind) for anchor in anchors] == [
        *((0, kind) for kind in ("source", "buffer", "output")),
        *((1, kind) for kind in ("source", "tray", "buffer", "output")),
    ]
    assert anchors[2].at.x == anchors[-1].at.x
    assert anchors[0].at.y + anchors[0].size.h < anchors[3].at.y


@pytest.mark.parametrize(
    ("address", "names"),
    [
        ("shuffle", "by_position spent free batch"),
        ("batch_join", "by_input first free batch"),
        ("queue_runners", "by_file padding first spent free"),
        ("stage_order?a=shuffle,split&n=6&b=none", "by_position leaked spent free"),
    ],
)
def test_the_legend_explains_the_signs_that_the_run_uses(address, names):
    legend = scene_of(parse_link(address)).legend
    assert [sign.words for sign in legend] == [Text("en")(f"legend.{n}") for n in names.split()]


def test_only_a_free_slot_is_dashed():
    css = asset("stage.css") + asset("training.css")
    assert re.findall(r"^(\S[^{\n]*) \{[^}]*dasharray", css, flags=re.M) == [".stage .empty-slot"]


@pytest.mark.parametrize("address", ["batch_join", "queue_runners"])
def test_a_flat_batch_is_one_row(address):
    index = TraceIndex(parse_link(address).trace)
    batch = index.end.members(index.places("output")[0])[0]
    flat, upright = (Drawings(index, Text("en"), flat=flat).size(batch) for flat in (True, False))
    assert flat.h < 40 < upright.h


def test_a_dropped_remainder_is_counted_as_a_batch():
    scene = scene_of(parse_link("shuffle?n=10&drop_remainder=true"))
    assert any(">holds 1 batch<" in sprite.svg for sprite in scene.sprites)
