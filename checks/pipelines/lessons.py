"""Lessons with their controls set at random, also to what TensorFlow rejects."""

from random import Random
from typing import Any

from checks.pipelines.pieces import chance
from pipeline_core.lessons.lesson import Lesson
from pipeline_core.lessons.links import LESSONS
from pipeline_core.lessons.settings import Flag, Number, OneOf, Order, Setting

_WITH_PYTORCH = ["dataloader", "sharding"]


def _value(rng: Random, setting: Setting) -> Any:
    match setting:
        case Number():
            unset = setting.optional and chance(rng, 20)
            return None if unset else rng.randint(setting.low, setting.high)
        case Flag():
            return setting.default != chance(rng, 35)
        case Order():
            return tuple(rng.sample(setting.options, rng.randint(0, len(setting.options))))
        case OneOf():
            return rng.choice(setting.options)
    return setting.default


def program(rng: Random) -> str:
    return _at_random(rng, [route for route in LESSONS if route not in ("speed", *_WITH_PYTORCH)])


def with_pytorch(rng: Random) -> str:
    return _at_random(rng, _WITH_PYTORCH)


def _at_random(rng: Random, routes: list[str]) -> str:
    lesson: Lesson = LESSONS[rng.choice(routes)]
    return lesson.link(**{s.name: _value(rng, s) for s in lesson.settings}).program
