"""One sentence for each step: what happened, and why."""

import re

from pipeline_core.picture.place_text import PlaceText
from pipeline_core.picture.scene import Phrase
from pipeline_core.picture.tokens import words
from pipeline_core.picture.wording import keys
from pipeline_core.trace.events import Asked, BatchDone, Dequeued, QueueEvent

_MOST_NAMED, _MOST_LETTERS = 6, 32
# These characters hold the places where a sentence names a step's tokens.
_TOKENS, _WAS, _LEAKED = "\0", "\1", "\2"


class Narrator:
    def __init__(self, place_text: PlaceText) -> None:
        self.place_text, self.index, self.text = place_text, place_text.index, place_text.text

    def sentence(self, index: int) -> list[Phrase]:
        step, facts = self.index.trace.steps[index], self._facts(index)
        said = self.text("step.space").join(
            self.text(key, **facts | own) for key, own in keys(self.place_text, index)
        )
        if said.startswith(str(facts["who"])):  # Other first words may be names in code.
            said = said[0].upper() + said[1:]
        named = {_TOKENS: step.tokens, _WAS: step.departed_as, _LEAKED: step.leaked}
        phrases = []
        for part in re.split(f"([{''.join(named)}])", said):
            phrases += self._tokens(named[part]) if part in named else [Phrase(part)]
        return [phrase for phrase in phrases if phrase.text]

    def _facts(self, index: int) -> dict[str, object]:
        step, places = self.index.trace.steps[index], self.index.trace.places
        facts: dict[str, object] = {**vars(step.departure or step.event), **vars(step.event)}
        facts.setdefault("count", facts.get("pool"))  # It decides between singular and plural.
        facts |= {"who": self._who(step.actor), "what": _TOKENS, "leaked": _LEAKED}
        batch = step.event.batch if isinstance(step.event, BatchDone | Asked | Dequeued) else None
        output = step.actor or self.index.end.holder.get(-1 if batch is None else batch)
        taker = places[output].taker if isinstance(output, str) else "main"
        facts["taker"] = self.text(f"thread.{taker}")
        if isinstance(step.event, QueueEvent):
            facts["queue"] = self.text(f"queue.{places[step.event.queue].storage}")
        if batch is not None:
            facts["batch"] = self.batch_number(batch)
            members = [self.index.trace.tokens[t] for t in self.index.examples(batch)]
            facts["first"] = ", ".join(cell for m in members for cell in m.parts[0].rows[0])
        if step.departure:
            before = {"what": _WAS if step.departed_as else _TOKENS, "count": facts.get("pool")}
            facts["journey"] = self.text(f"journey.{step.departure.kind}", **facts | before)
            if step.departed_as:
                facts["journey"] = self.text("journey.mapped", **facts)
        return facts

    def _who(self, actor: str | None) -> str:
        places = self.index.trace.places
        if actor is None or places[actor].kind != "thread":
            return self.text("thread.main")
        name, numbered = self.place_text.thread(actor), places[actor].role != "producer"
        return name if numbered else self.text("thread.the", name=name)

    def batch_number(self, batch: int) -> int:
        """Counted from the last end of data, in the output that gets it or else where it began."""
        tokens, ever_held = self.index.trace.tokens, self.index.ever_held
        holder = next(
            name for name in (*self.index.places("output"), *ever_held) if batch in ever_held[name]
        )
        number = 0
        for held in ever_held[holder]:
            number = 0 if tokens[held].kind == "end" else number + (tokens[held].kind == "batch")
            if held == batch:
                break
        return number

    def _tokens(self, tokens: tuple[int, ...]) -> list[Phrase]:
        """Each as a small copy of itself, so that it is not taken for a count."""
        names = [self._token(token) for token in tokens]
        copies = [phrase.text for name in names for phrase in name if phrase.classes]
        if len(names) > 3 and (len(copies) > _MOST_NAMED or len("".join(copies)) > _MOST_LETTERS):
            names[2:-1] = [[Phrase("…")]]
        return [phrase for name in names for phrase in (Phrase(" "), *name)][1:]

    def _token(self, number: int) -> list[Phrase]:
        token = self.index.trace.tokens[number]
        if token.kind == "batch":  # Brackets show that it is one element.
            return [Phrase("["), *self._tokens(tuple(self.index.end.members(number))), Phrase("]")]
        empty = "''" if token.parts[0].scalar else "[]"
        return [Phrase(words(token).strip() or empty, f"token {self.index.colour_class(number)}")]
