"""The runs that must fit every room, and their Scenes."""

from typing import get_args

from pipeline_core.lessons.links import LESSONS, parse_link
from pipeline_core.picture.scene import Room
from pipeline_core.picture.scene_builder import build_scene
from pipeline_core.text import Text
from tests.support.links import PRESETS

ROOMS = get_args(Room)
DEFAULTS = [lesson.link() for route, lesson in LESSONS.items() if route != "tour"]
# Runs that the guides lead to, beyond the presets.
_GUIDED = """
    batch?input=stream&num_threads=4
    batch?input=stream&n=10&allow_smaller_final_batch=true
    batch_join?inputs=3
    batch_join?enqueue_many=true
    shuffle?n=8&buffer_size=none&epochs=3
    stage_order?a=split,shuffle&b=split,shuffle&n=6&buffer_size=6
    tfrecord?n=3&fetches=5
    tfrecord?fetches=6&repeat=true&num_epochs=1&schedule_seed=265
"""
TAUGHT = list(dict.fromkeys([*DEFAULTS, *PRESETS, *map(parse_link, _GUIDED.split())]))


def scene_of(link, lang="en", room="desk"):
    return build_scene(link.trace, link.run().stdout, Text(lang), link.pasted, room=room)
