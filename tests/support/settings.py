"""Lessons with their controls set at random, and what their programs print."""

import re
from random import Random

from pipeline_core.lessons.links import LESSONS
from pipeline_core.lessons.settings import Cost, Flag, Number, OneOf, Order


def _value(dice, setting):
    if dice.random() < 0.4:  # Otherwise most runs would fail.
        return setting.default
    if isinstance(setting, Number):
        unset = setting.optional and dice.random() < 0.3
        return None if unset else dice.randint(setting.low, min(setting.high, 7))
    if isinstance(setting, Cost):
        return dice.choice([50, 100, 400])
    if isinstance(setting, Order):
        return tuple(dice.sample(setting.options, dice.randint(0, 4)))
    if isinstance(setting, OneOf):
        return dice.choice(setting.options)
    return dice.random() < 0.5 if isinstance(setting, Flag) else None


def small_links(route, count):
    """Every other one replays a schedule that its own seed does not give."""
    lesson, dice = LESSONS[route], Random(route)
    for number in range(count):
        link = lesson.link(
            **{s.name: _value(dice, s) for s in lesson.settings if s.name != "upload"}
        )
        if number % 2:
            other = link.changed(scheduler="uniform", schedule_seed=100 + number)
            link = link.changed(schedule=other.run().schedule)
        yield link


def printed_names(link, subject=""):
    """The first value of each example, read from the program's output and not from its Trace."""
    values, route, names = link.values, link.lesson.route, []
    lines = re.sub(r"\n+ ", " ", link.run().stdout).splitlines()
    for line in lines:
        line = re.sub(r"shape=\(.*?\)|dtype=\w+|epoch \d", "", line)
        if route in ("stage_order", "sharding"):
            line = line.partition(": ")[2] * line.startswith(f"{subject}:")
        elif route == "dataloader":
            line = line * ("[" in line)
        elif route == "tfrecord":
            line = re.search(rf"{subject}: (\w+)", line)[1]
        elif route == "queue_runners":
            line = line.partition("words")[0]
        elif route != "shuffle":
            line = "".join(line.partition("array")[2:]).partition("array")[0] or line
        of_rows = route == "batch" and values["input"] != "stream" and not values["enqueue_many"]
        names += re.findall(r"\[ *(\d+)" if of_rows else r"[A-C]?\d+", line)
    return names
