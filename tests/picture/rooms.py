"""The runs that must fit every room, and their Scenes."""

from pipeline_core.lessons.links import LESSONS, ROUTES
from pipeline_core.lessons.tour import trains
from pipeline_core.picture.scene import LESSON_ROOMS
from pipeline_core.picture.scene_builder import build_scene
from pipeline_core.text import Text
from tests.support.guides import PARTS, TASKS
from tests.support.links import PRESETS, STAGED

ROOMS = LESSON_ROOMS
DEFAULTS = [lesson.link() for lesson in map(LESSONS.get, STAGED)]
_OPENED = {key: part.link(ROUTES[key.partition(".")[0]]) for key, part in PARTS.items()}
_DONE = [_OPENED[key].changed(**changes[0]) for key, changes in TASKS.items()]
_GUIDED = [link for link in (*_OPENED.values(), *_DONE) if not trains(link)]
_ALL = list(dict.fromkeys([*DEFAULTS, *PRESETS, *_GUIDED]))
TAUGHT = [link for link in _ALL if link.lesson.route != "speed"]
TIMELINES = [link for link in _ALL if link.lesson.route == "speed"]


def scene_of(link, lang="en", room="desk"):
    return build_scene(link.trace, link.run().stdout, Text(lang), link.pasted, room=room)
