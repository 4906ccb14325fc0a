"""What the playground adds for a timeline: its chooser, the controls of its costs, and a note."""

from collections.abc import Iterator
from typing import Any

from pipeline_core.engine.timed.clock import STEP
from pipeline_core.engine.timed.milliseconds import MAX_MILLISECONDS
from pipeline_core.lessons import playground
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.settings import Cost
from pipeline_core.picture.timeline import lanes, units
from pipeline_core.player.notes import Action, Chooser, Note, Option
from pipeline_core.text import Text
from pipeline_core.trace.timeline import MILLISECOND, StageName, Timeline

# The others' costs are seldom large.
_ON_THE_STAGE = ("read", "from_generator", "map", "threads", "load")
_MOST_ON_THE_STAGE, _MOST_COSTS = 4, 24


def chooser(link: Link, text: Text) -> Chooser:
    is_timeline = playground.shown_timeline(link) is not None
    stages = Option(text("choosers.stages"), str(playground.as_stages(link)), not is_timeline)
    timeline = Option(text("choosers.timeline"), str(playground.as_timeline(link)), is_timeline)
    return Chooser("view", "", [stages, timeline])


def titles(timeline: Timeline) -> dict[StageName, str]:
    """Stages of one kind are told apart by their lines."""
    ops = [name.op for name in timeline.stages]
    return {name: str(name) if ops.count(name.op) > 1 else name.op for name in timeline.stages}


def costs(link: Link, timeline: Timeline, text: Text) -> Iterator[tuple[dict[str, Any], bool]]:
    """Each cost's control, and whether it belongs on the stage."""
    main = [name for name, cost in timeline.stages.items() if cost or name.op in _ON_THE_STAGE]
    for name, title in list(titles(timeline).items())[:_MOST_COSTS]:
        key = name.op if name.op in ("threads", "load") else "stage"
        about = text(f"costs.{key}", **name._asdict())
        control = _control(
            str(name), _label(link, title, text), about, timeline.stages[name] / MILLISECOND, text
        )
        yield control, name in main[:_MOST_ON_THE_STAGE]
    step = dict(link.values["costs"]).get(STEP, 0)
    yield (
        _control(STEP, _label(link, text("label.train_ms"), text), text("costs.step"), step, text),
        True,
    )


def _label(link: Link, title: str, text: Text) -> str:
    """A cost of 0 would look wrong beside a stage that sleeps."""
    sleeps = link.values["clock"] and not link.run().small
    return text("costs.extra", name=title) if sleeps else title


def _control(name: str, label: str, about: str, value: float, text: Text) -> dict[str, Any]:
    setting = Cost(name, 0, 0, MAX_MILLISECONDS)
    return {
        "name": name,
        "within": "costs",
        "kind": "Cost",
        "label": label,
        "help": about,
        "value": setting.write(value),
        "low": setting.low,
        "high": setting.high,
        "accepts": text("problem.typed", name=label, accepts=setting.accepts(text)),
    }


def notes(link: Link, text: Text) -> Iterator[Note]:
    if (timeline := playground.shown_timeline(link)) is None:
        return
    if link.values["costs"]:
        yield Note("assumed", None, text("costs.assumed"))
    stages = lanes.stages(timeline)
    if not (stages and timeline.training):
        return
    slowest = max(stages, key=lambda stage: stage.time_per_thread)
    facts = {
        "stage": slowest.name.op,
        "count": len(slowest.lanes),
        "share": units.percent(slowest.time_per_thread, timeline.end),
        "waiting": units.duration(timeline.waiting_between_steps, text),
    }
    key = "costs.waits" if timeline.waiting_between_steps else "costs.keeps_up"
    key += "_workers" * (timeline.has_workers and key == "costs.waits")
    action = Action(text("costs.lesson"), "speed")
    yield Note("hint", slowest.name.line, text(key, **facts), action=action)
