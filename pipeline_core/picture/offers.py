"""A Choice as buttons, with the place of each on the stage."""

from collections.abc import Mapping

from pipeline_core.picture.labels import Labels
from pipeline_core.picture.panels import Box
from pipeline_core.picture.scene import Key, Offer, Option
from pipeline_core.picture.story import Seating
from pipeline_core.picture.tokens import words
from pipeline_core.trace.trace import Choice


def threads(choice: Choice, labels: Labels, seating: Seating, boxes: Mapping[str, Box]) -> Offer:
    """Those that cannot move say why."""
    text, answers = labels.text, {place: answer for answer, place in choice.options.items()}
    options = []
    for place in labels.story.places("thread"):
        name, state = labels.thread(place), seating.state(place)
        if place in answers:
            options.append(Option(name, answers[place], (*boxes[place].at, *boxes[place].size)))
        elif state.name.startswith("waits") or state.name in ("ready", "holds"):
            why = (
                labels.status(place, state)
                if state.name.startswith("waits")
                else text("state.waits_reader")
            )
            options.append(Option(text("waiting.named", name=name, note=why), None))
    main = text("thread.main")
    waiting = text("waiting.named", name=main, note=text("state.waits_result"))
    options.append(Option(main if "main" in answers else waiting, answers.get("main")))
    return Offer(choice.position, choice.kind, options)


def picks(choice: Choice, labels: Labels, keys: Mapping[int, Key]) -> Offer:
    story, options = labels.story, []
    for answer, token in sorted(choice.options.items(), key=lambda option: option[1]):
        assert isinstance(token, int)
        members = story.examples(token) or [token]
        label = " ".join(words(story.trace.tokens[member]) for member in members)
        in_full = not {"hidden", "dot"} & set(keys[token].look.split())
        area = (*keys[token].at, *labels.drawings.size(token)) if in_full else ()
        options.append(Option(label[:40], answer, area, f"token {story.look(members[0])}"))
    return Offer(choice.position, choice.kind, options)
