"""Questions about a lesson's current settings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from pipeline_core.lessons import sharding
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.searching import any_schedule
from pipeline_core.lessons.settings import Values
from pipeline_core.picture.summary import ended
from pipeline_core.picture.trace_index import TraceIndex
from pipeline_core.search.predictions import Arrival, arrivals, name_of

Kind = Literal["first", "batch", "next", "steer", "buffer", "count", "twice", "ending", "labels"]
ENDINGS = ("finishes", "runs_out", "hangs", "fails")
_UNBATCHED = 3  # Without batches, a question asks for this many examples.
_MOST_NAMED = 12
_SEEDS = 12  # How many schedules are tried for an order that the learner can steer to.


@dataclass(frozen=True)
class Template:
    kind: Kind
    output: int = 0
    # Settings that keep the lesson's other pipeline out of the search.
    changes: Values = field(default_factory=dict)
    applies: Callable[[Values], bool] = lambda values: True


def _templates(*kinds: Kind) -> tuple[Template, ...]:
    return tuple(map(Template, kinds))


def _can_be_foretold(values: Values) -> bool:
    """A DistributedSampler always has a seed, and nobody can tell what that gives."""
    return values["api"] == "data" or "seed" in sharding.unused(values)


QUESTIONS = {
    "batch": _templates("batch", "first", "steer", "count", "ending", "labels"),
    "batch_join": _templates("first", "batch", "next", "steer", "count", "ending"),
    "shuffle": _templates("next", "first", "buffer", "steer", "count"),
    "stage_order": (
        Template("batch", 0, {"b": ()}),
        Template("batch", 1, {"a": ()}),
        Template("first", 1, {"a": ()}),
        Template("count", 0, {"b": ()}),
        Template("count", 1, {"a": ()}),
    ),
    "queue_runners": _templates("ending", "first", "batch", "steer", "count", "labels"),
    "tfrecord": (
        Template("first"),
        Template("first", 1),
        Template("batch", 1),
        Template("count"),
        Template("ending"),
    ),
    "dataloader": _templates("count", "first", "batch", "next"),
    "sharding": (
        Template("first", 1, applies=_can_be_foretold),
        Template("batch", applies=_can_be_foretold),
        Template("twice", applies=lambda values: "schedule_seed" in sharding.unused(values)),
        Template("count"),
        Template("count", 1),
    ),
}


@dataclass(frozen=True)
class Question:
    kind: Kind
    link: Link  # What it asks about: the run on screen, or its settings without a seed.
    output: int
    output_name: str  # Empty if there is only one output.
    given: tuple[str, ...] = ()  # The examples that it names.
    length: int = 0  # How many it asks for.
    unseeded: bool = False

    def __str__(self) -> str:
        return repr((self.kind, str(self.link), self.output, self.given))


def delivered(link: Link, output: int) -> list[Arrival]:
    return arrivals(link.trace, output)


def _names(found: Sequence[Arrival]) -> tuple[str, ...]:
    return tuple(arrival.name for arrival in found)


def questions(link: Link) -> list[Question]:
    """Those that make sense with these settings. What they quote comes from the link's own run."""
    links = {link: link}  # A link keeps its run, so questions about equal links share one.
    templates = (each for each in QUESTIONS[link.lesson.route] if each.applies(link.values))
    return [question for template in templates for question in _asked(template, link, links)]


def _output_names(index: TraceIndex) -> list[str]:
    return [index.trace.places[place].name for place in index.places("output")]


def _asked(template: Template, link: Link, links: dict[Link, Link]) -> Iterator[Question]:
    if template.kind in ("ending", "labels", "twice"):
        yield Question(template.kind, link, template.output, "")
        return
    # Nobody can foretell what a seed gives, but anybody can tell what is possible without one.
    unseeded = link.values["seed"] is not None and "seed" not in link.lesson.unused(link.values)
    free = any_schedule(link).changed(**template.changes, **{"seed": None} if unseeded else {})
    free = links.setdefault(free, free)
    index, shown = TraceIndex(free.trace), TraceIndex(link.trace)
    trace, outputs = index.trace, _output_names(index)
    if template.output >= len(outputs) or outputs[template.output] not in _output_names(shown):
        return
    # The template's changes can leave fewer outputs than the screen has.
    output = _output_names(shown).index(outputs[template.output])
    output_name = outputs[template.output] if len(outputs) > 1 else ""
    question = Question(template.kind, free, template.output, output_name, unseeded=unseeded)
    found = delivered(link, output)
    batches = [[a for a in found if a.batch == number] for number in range(2)]
    if len({arrival.batch for arrival in found}) == len(found):
        batches = [found[:_UNBATCHED], found[_UNBATCHED : 2 * _UNBATCHED]]
    if free.values.get("shuffle") and free.values.get("allow_smaller_final_batch"):
        # A short batch is picked twice over, so it cannot be followed one example at a time.
        batches = [b if len(b) >= free.values["batch_size"] else [] for b in batches]
    first, second = (batch[:_MOST_NAMED] for batch in batches)
    match template.kind:
        case "first" if first:
            sources = index.places("source", "constant", "files")
            tokens = [trace.tokens[t] for place in sources for t in index.descendants(place)]
            names = dict.fromkeys(name_of(token) for token in tokens if token.kind == "example")
            yield replace(question, given=tuple(names))
        case "batch" if first:
            yield replace(question, length=len(first))
        case "next" if second and first == batches[0]:
            yield replace(question, given=_names(first), length=len(second))
        case "steer" if first and free.run().racy:
            # The goal must stay the same while the learner changes the schedule.
            others = (free.changed(scheduler="uniform", schedule_seed=n) for n in range(_SEEDS))
            orders = (_names(delivered(other, template.output)[: len(first)]) for other in others)
            start = _names(delivered(free, template.output)[: len(first)])
            if target := next((order for order in orders if order != start), None):
                yield replace(question, given=target)
        case "buffer" if link.values["buffer_size"] and found:
            yield replace(question, given=_names(found[:_MOST_NAMED]), unseeded=False)
        case "count" if outputs[template.output] in ended(shown):
            yield Question("count", link, output, output_name)
