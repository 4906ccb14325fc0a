"""One sentence for each step: what happened, and why."""

import re
from itertools import takewhile

from pipeline_core.picture.labels import Labels
from pipeline_core.picture.scene import Phrase
from pipeline_core.picture.tokens import words
from pipeline_core.recording.trace import Step

_MOST_NAMED = 6
_MARKS = {"\0": "tokens", "\1": "was"}  # Where a sentence names the tokens of these facts.
_TOKENS, _WAS = _MARKS


class Narrator:
    def __init__(self, labels: Labels) -> None:
        self.labels, self.story, self.text = labels, labels.story, labels.text

    def sentence(self, step: Step) -> list[Phrase]:
        facts: dict[str, object] = dict(step.facts)
        places = self.story.trace.places
        is_thread = step.actor is not None and places[step.actor].kind == "thread"
        facts["who"] = (
            self.labels.thread(step.actor or "") if is_thread else self.text("thread.main")
        )
        facts["what"] = _TOKENS
        if isinstance(queue := step.facts.get("queue"), str):
            facts["queue"] = self.text(f"queue.{places[queue].facts['type']}")
        if isinstance(batch := step.facts.get("batch"), int):
            facts["batch"] = self.batch_number(batch)
            members = [self.story.trace.tokens[t] for t in self.story.examples(batch)]
            facts["first"] = ", ".join(cell for m in members for cell in m.parts[0].rows[0])
        if "journey" in facts:
            before = facts | {"what": _WAS if "was" in facts else _TOKENS}
            facts["journey"] = self.text(f"journey.{facts['journey']}", **before)
            if "was" in facts:
                facts["journey"] = self.text("journey.mapped", **facts)
        said = self.text(f"step.{self._variant(step)}", **facts)
        if step.facts.get("rest"):
            said += self.text("step.rest", count=step.facts["rest"])
        if said.startswith(str(facts["who"])):  # Other first words may be names in code.
            said = said[0].upper() + said[1:]
        phrases = []
        for part in re.split(f"([{_TOKENS}{_WAS}])", said):
            tokens = step.facts.get(_MARKS[part], ()) if part in _MARKS else None
            phrases += self._tokens(tokens) if isinstance(tokens, tuple) else [Phrase(part)]
        return [phrase for phrase in phrases if phrase.text]

    def _variant(self, step: Step) -> str:
        batch = step.facts.get("batch")
        if step.kind == "delivered" and isinstance(batch, int):
            way = self.labels.drawings.arrays(batch)[0]
            scalars = all(
                self.story.trace.tokens[t].parts[0].scalar for t in self.story.examples(batch)
            )
            return f"delivered_{way}" + ("" if scalars else "_stacked") if way else step.kind
        if step.kind == "enqueued_constant":
            earlier = list(takewhile(lambda other: other is not step, self.story.trace.steps))
            token = step.moves[0].token
            if not isinstance(self.story.end.holder[token], int):
                if any(other.kind == "delivered" for other in earlier):
                    return "enqueued_late"
            elif any((other.kind, other.actor) == (step.kind, step.actor) for other in earlier):
                return "enqueued_again"
        roles = {self.labels.places[name].facts["role"] for name in self.story.places("thread")}
        if step.kind == "start" and roles <= {"prefetch"}:
            return "start_dataset"
        return step.kind

    def batch_number(self, batch: int) -> int:
        """Counted from the last end of data in the batch's place."""
        tokens = self.story.trace.tokens
        holder = next(name for name, guests in self.story.guests.items() if batch in guests)
        number = 0
        for guest in self.story.guests[holder]:
            number = 0 if tokens[guest].kind == "end" else number + (tokens[guest].kind == "batch")
            if guest == batch:
                break
        return number

    def _tokens(self, tokens: tuple[int, ...]) -> list[Phrase]:
        """Each as a small copy of itself, so that it is not taken for a count."""
        names = [phrase for token in tokens for phrase in self._token(token)]
        if len(names) > _MOST_NAMED or sum(len(name.text) for name in names) > 32:
            names[2:-1] = [Phrase("…")] if len(names) > 3 else names[2:-1]
        return [phrase for name in names for phrase in (Phrase(" "), name)][1:]

    def _token(self, number: int) -> list[Phrase]:
        token = self.story.trace.tokens[number]
        if token.kind == "batch":
            return [p for member in self.story.end.members(number) for p in self._token(member)]
        return [Phrase(words(token), f"token {self.story.look(number)}")]
