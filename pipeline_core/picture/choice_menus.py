"""A Choice as buttons, each with its area in the diagram."""

from collections.abc import Callable, Mapping

from pipeline_core.picture.panels import Box
from pipeline_core.picture.place_text import PlaceText
from pipeline_core.picture.scene import ChoiceMenu, Keyframe, Option
from pipeline_core.picture.tokens import Drawings, words
from pipeline_core.picture.trace_index import Snapshot
from pipeline_core.trace.trace import Choice


def threads(
    choice: Choice, place_text: PlaceText, snapshot: Snapshot, boxes: Mapping[str, Box]
) -> ChoiceMenu:
    """A thread that cannot move gets a disabled button that says why."""
    text, answers = place_text.text, {place: answer for answer, place in choice.options.items()}
    options = []
    for place in place_text.index.places("thread"):
        name, state = place_text.thread(place), snapshot.state(place).name
        if place in answers:
            options.append(Option(name, answers[place], (*boxes[place].at, *boxes[place].size)))
        elif state.startswith("waits") or state in ("ready", "holds"):
            why = text(f"state.{state if state.startswith('waits') else 'waits_reader'}")
            options.append(Option(text("waiting.named", name=name, note=why), None))
    main = text("thread.main")
    waiting = text("waiting.named", name=main, note=text("state.waits_result"))
    options.append(Option(main if "main" in answers else waiting, answers.get("main")))
    return ChoiceMenu(choice.position, choice.kind, options)


def picks(choice: Choice, drawings: Drawings, frame: Callable[[int], Keyframe]) -> ChoiceMenu:
    index, options = drawings.index, []
    for answer, token in sorted(choice.options.items(), key=lambda option: option[1]):
        assert isinstance(token, int)
        members = index.examples(token) or [token]
        label = " ".join(words(index.trace.tokens[member]) for member in members)
        in_full = not {"hidden", "dot"} & set(frame(token).classes.split())
        area = (*frame(token).at, *drawings.size(token)) if in_full else ()
        options.append(Option(label[:40], answer, area, f"token {index.colour_class(members[0])}"))
    return ChoiceMenu(choice.position, choice.kind, options)
