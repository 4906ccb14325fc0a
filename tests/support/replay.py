"""A Trace replayed for checking claims. It shares no code with the picture."""

from dataclasses import dataclass
from types import SimpleNamespace

from pipeline_core.result import Run


@dataclass
class Snapshot:
    held: dict  # For each holder, its tokens in the order of a queue.
    where: dict
    states: dict

    def of(self, holder):
        return self.held.get(holder, ())

    def state(self, holder):
        return self.states[holder].name if holder in self.states else ""

    def closed(self, queue):
        return self.state(queue) in ("closed", "abandoned")


def snapshots(trace):
    """The state after each step."""
    held, where, states, found = {}, {}, {}, []
    for step in trace.steps:
        held, where, states = dict(held), dict(where), states | step.states
        for token, to, _, front in step.moves:
            if (old := where.pop(token, None)) is not None:
                held[old] = tuple(other for other in held[old] if other != token)
            if to is not None:
                others = held.get(to, ())
                where[token], held[to] = to, (token, *others) if front else (*others, token)
        found.append(Snapshot(held, where, states))
    return found


class Event:
    """One step, with what came before and after it. `said` has the values in its sentence."""

    def __init__(self, run: Run, history, index, said=None):
        self.run, self.trace, self.history, self.index = run, run.trace, history, index
        self.step, self.said = run.trace.steps[index], SimpleNamespace(**said or {})
        self.before, self.after, self.end = history[max(index - 1, 0)], history[index], history[-1]
        self.actor, self.queue = self.step.actor, getattr(self.step.event, "queue", None)
        self.tokens, self.batch = self.step.tokens, getattr(self.step.event, "batch", None)

    @property
    def earlier(self):
        return [Event(self.run, self.history, i) for i in range(self.index)]

    @property
    def later(self):
        return [Event(self.run, self.history, i) for i in range(self.index + 1, len(self.history))]

    def kind(self, holder):
        if holder is None:
            return None
        return (self.trace.places if isinstance(holder, str) else self.trace.tokens)[holder].kind

    def fact(self, place, name, default=""):
        return default if (value := getattr(self.trace.places[place], name)) is None else value

    def places(self, kind):
        return [name for name, place in self.trace.places.items() if place.kind == kind]

    def upstream(self, place):
        inputs = self.trace.places[place].inputs
        return [name for above in inputs for name in (above, *self.upstream(above))]

    def examples(self, token):
        if self.kind(token) == "example":
            return [token]
        return [example for member in self.after.of(token) for example in self.examples(member)]

    def moved(self, to):
        return tuple(move.token for move in self.step.moves if move.to == to)

    @property
    def target(self):
        """Where the first token that the step names has gone."""
        return self.after.where.get(self.tokens[0])

    @property
    def original(self):
        """What that token was before the step: itself, or the token or place that it came from."""
        token = self.tokens[0]
        starts = {m.token: m.start for m in self.step.moves if m.start is not None}
        while token not in self.before.where and token in starts:
            token = starts[token]
        return token

    @property
    def source(self):
        """The holder that it set out from."""
        original = self.original
        return original if isinstance(original, str) else self.before.where.get(original)
