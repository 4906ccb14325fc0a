"""Which examples all the outputs of a lesson delivered twice, or never, within one epoch.

A lesson's examples differ in what is written on them, so copies of a dataset need no common source.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pipeline_core.picture.trace_index import snapshots
from pipeline_core.search.predictions import name_of
from pipeline_core.trace.places import Place
from pipeline_core.trace.trace import Move, State, Trace


class Epoch(NamedTuple):
    first_step: int
    last_step: int
    arrivals: list[tuple[int, int]]  # The step and the token of each example.


def epochs(trace: Trace) -> Iterator[Epoch]:
    """An epoch is over when each output has reached the end of its data once more."""
    outputs = [name for name, place in trace.places.items() if place.kind == "output"]
    first, ends, arrivals, known = 0, 0, list[tuple[int, int]](), set[int]()
    for step, snapshot in enumerate(snapshots(trace)):
        for item in (item for output in outputs for item in snapshot.members(output)):
            is_end = trace.tokens[item].kind == "end"
            if item not in known and (is_end or snapshot.state(item).name == "done"):
                known.add(item)
                arrivals += [(step, token) for token in snapshot.members(item)]
                ends += is_end
        if outputs and ends == len(outputs):
            yield Epoch(first, step, arrivals)
            first, ends, arrivals = step + 1, 0, []


def times_seen(trace: Trace, epoch: Epoch) -> Counter[str]:
    return Counter(name_of(trace.tokens[token]) for _, token in epoch.arrivals)


def _repeats(trace: Trace, epoch: Epoch) -> Iterator[tuple[int, list[int]]]:
    """Each step at which an example arrives again, with all its tokens so far."""
    tokens: dict[str, list[int]] = {}
    for step, token in epoch.arrivals:
        same = tokens.setdefault(name_of(trace.tokens[token]), [])
        same.append(token)
        if len(same) > 1:
            yield step, same[:]


def mark_repeats(trace: Trace) -> None:
    """These marks replace those of a leak, which would speak of training and validation sets."""
    for each in trace.steps:
        each.leaked, each.leak_cause = (), None
        each.states = {key: state for key, state in each.states.items() if state.name != "leaked"}
    for epoch in list(epochs(trace)):
        for step, tokens in _repeats(trace, epoch):
            trace.steps[step].states |= dict.fromkeys(tokens, State("twice"))


def add_cards(trace: Trace, examples: Sequence[str]) -> None:
    """Adds no step. The two cards are emptied when the next epoch begins."""
    found = list(epochs(trace))
    output = next(name for name, place in trace.places.items() if place.kind == "output")
    trace.places["twice"] = Place("bin", panel="twice", role="twice", beside=output)
    trace.places["never"] = Place("bin", panel="never", role="never", beside=output)
    looks = {name_of(token): token for token in reversed(trace.tokens) if token.kind == "example"}
    for epoch in found:
        seen, first = times_seen(trace, epoch), len(trace.tokens)
        repeats = (each for each in _repeats(trace, epoch) if len(each[1]) == 2)
        entries = [(step, "twice", name_of(trace.tokens[same[0]])) for step, same in repeats]
        entries += [(epoch.last_step, "never", name) for name in examples if name not in seen]
        for step, card, name in entries:
            trace.steps[step].moves.append(Move(len(trace.tokens), card))
            trace.tokens.append(replace(looks[name], epoch=0))
        for later in trace.steps[epoch.last_step + 1 : epoch.last_step + 2]:
            later.moves += [Move(token, None) for token in range(first, len(trace.tokens))]
