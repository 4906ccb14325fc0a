"""What /speed adds to the component's data: its verdict, and the bars of its comparison."""

from collections.abc import Iterator
from typing import Any

from pipeline_core.lessons import speed
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.presets import point
from pipeline_core.lessons.settings import Values
from pipeline_core.lessons.speed.figures import examples_in_buffers, figures
from pipeline_core.lessons.speed.program import (
    MOST_CAPACITY,
    MOST_PREFETCH,
    is_sampled,
    uses_queues,
)
from pipeline_core.lessons.speed.program import shown as shown_values
from pipeline_core.lessons.speed.verdict import Verdict, keeps_up, verdict
from pipeline_core.picture.svg import Size
from pipeline_core.picture.timeline import bars, lanes, units
from pipeline_core.player.markup import phrase
from pipeline_core.text import Text
from pipeline_core.trace.timeline import StageName, Timeline


def is_speed(link: Link) -> bool:
    return link.lesson is speed.LESSON


def times(link: Link) -> bars.Times:
    """A sample's own time would say little, so the lesson gives that of all its examples."""
    if is_speed(link):
        return figures(link.values)[:2]
    timeline = link.run().timeline
    assert timeline
    return timeline.end, timeline.training


def rows(links: list[Link], text: Text) -> list[tuple[str, Size]]:
    return bars.of_runs(list(map(times, links)), text)


def titles(link: Link, timeline: Timeline) -> dict[StageName, str]:
    """Reading is a `map` too, so the lanes go by the functions that the lines name."""
    lines = link.program.splitlines()
    return {name: "read" for name in timeline.stages if "map(read)" in lines[name.line - 1]}


def sentences(link: Link, text: Text) -> Iterator[tuple[int, str]]:
    """Those that take the place of the timeline's own, by step."""
    if is_sampled(values := link.values):
        total, training = times(link)
        facts = {"n": f"{values['n']:,}", "count": values["epochs"]}
        facts |= {"total": units.duration(total, text), "busy": units.percent(training, total)}
        yield 0, text("speed.sample.start", shown=shown_values(values)["n"], **facts)
        yield -1, text("speed.sample.end", **facts)
    elif said := point(link, text):
        yield 0, said


def shown(link: Link, text: Text) -> dict[str, Any]:
    values, found = link.values, verdict(link.values)
    fixed = found.change and link.changed(**found.change)
    other = _in_other_api(link)
    links = [(text(f"speed.verdict.in_{other.values['api']}"), other)]
    links = [(text("speed.verdict.apply"), fixed), *links] if fixed else links
    return {
        "title": phrase(text(f"speed.bottleneck.{found.bottleneck}.title")),
        "figures": _figures(values, text) if is_sampled(values) else [],
        "paragraphs": [phrase(said) for said in _sentences(values, found, text)],
        "links": [{"title": title, "link": str(target)} for title, target in links],
    }


def _figures(values: Values, text: Text) -> list[tuple[str, str]]:
    total, epochs = figures(values).total, values["epochs"]
    return [
        (units.number(lanes.per_second(values["n"] * epochs, total)), text("speed.figure.rate")),
        (units.duration(total, text), text("speed.figure.time", count=epochs)),
        (
            units.memory(examples_in_buffers(values) * values["example_kb"]),
            text("speed.figure.memory"),
        ),
    ]


def _sentences(values: Values, found: Verdict, text: Text) -> list[str]:
    own = figures(values)
    facts = {
        "rate": units.number(min(found.rate, 1e12)),
        "gpu_rate": units.number(found.gpu_rate),
        "first_wait": units.duration(own.first_wait, text),
        "cores": values["cores"],
    }
    said = [text(f"speed.bottleneck.{found.bottleneck}.why", **facts)]
    if not (found.change or keeps_up(values)):
        said.append(text("speed.verdict.no_change"))
    elif found.change:
        settings = [_setting(name, value, text) for name, value in found.change.items()]
        after = units.duration(figures(values | found.change).total, text)
        key = "change" if keeps_up(values | found.change) else "best_change"
        key = "smaller_buffer" if found.bottleneck == "fill" else key
        change, before = text("timeline.and").join(settings), units.duration(own.total, text)
        said.append(text(f"speed.verdict.{key}", change=change, before=before, after=after))
    return [*said, text(f"speed.more_threads.{found.more_threads}", count=found.useful_threads)]


def _setting(name: str, value: object, text: Text) -> str:
    key = f"speed.change.{name}"
    return text(key, count=value) if key in text else f"`{name}={value}`"


def _in_other_api(link: Link) -> Link:
    """The same costs, with as many threads and as much room to work ahead."""
    values = link.values
    if uses_queues(values):
        prefetch = min(MOST_PREFETCH, values["capacity"] // values["batch_size"]) or None
        return link.changed(api="data", num_parallel_calls=values["num_threads"], prefetch=prefetch)
    capacity = min(MOST_CAPACITY, (values["prefetch"] or 0) * values["batch_size"]) or 1
    return link.changed(
        api="queues", num_threads=values["num_parallel_calls"] or 1, capacity=capacity
    )
