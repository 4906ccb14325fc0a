"""Links that push a lesson's controls to their ends."""

import random

from pipeline_core.lessons.links import LESSONS
from pipeline_core.lessons.presets import presets
from pipeline_core.lessons.settings import Cost, Flag, Number, OneOf, Order
from pipeline_core.text import Text

PRESETS = list(presets(Text("en")))
STAGED = [route for route in LESSONS if route != "speed"]  # Their picture is of stages.


def ends(setting):
    if isinstance(setting, Number):
        return [setting.low, setting.high, *([None] if setting.optional else [])]
    if isinstance(setting, Cost):
        return [setting.low, setting.high]
    if isinstance(setting, Order):
        return [(), setting.options, setting.options[::-1]]
    if isinstance(setting, OneOf):
        return list(setting.options)
    return [False, True] if isinstance(setting, Flag) else [None]


def extremes(route, mixtures):
    """Each control at each end, all at their highest, and seeded mixtures of ends."""
    lesson, dice = LESSONS[route], random.Random(route)
    links = [lesson.link(**{s.name: value}) for s in lesson.settings for value in ends(s)]
    highest = {s.name: s.high for s in lesson.settings if isinstance(s, Number)}
    highest.pop("min_after_dequeue", None)
    links += [lesson.preset(name).changed(**highest) for name in lesson.presets]
    for _ in range(mixtures):
        links.append(lesson.link(**{s.name: dice.choice(ends(s)) for s in lesson.settings}))
    return list(dict.fromkeys(links))
