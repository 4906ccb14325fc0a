"""Predict, then watch: one question at a time, and any of them can be skipped."""

from collections.abc import Iterator
from zlib import crc32

from pipeline_core.lessons import playground, samples
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.links import parse_link
from pipeline_core.lessons.marking import mark, mark_steering, words_of
from pipeline_core.lessons.questions import ENDINGS, Question, questions
from pipeline_core.lessons.searching import any_schedule
from pipeline_core.lessons.view import View
from pipeline_core.panels.job import Job, Update
from pipeline_core.player import elements
from pipeline_core.player.markup import Html, joined, phrase, tag
from pipeline_core.text import BadInput, Text

_KINDS = {"right": "right", "wrong": "error", "undecided": "warning"}
_RANGES = {"count": (0, 999), "buffer": (1, 100), "twice": (0, 99)}


def quiz(job: Job) -> Iterator[Update]:
    text, about = job.text, _subject(job)
    asked = job.quick(questions, about)
    number = int(job.value("number", "0")) % len(asked)
    question, skipped = asked[number], len(job.values("number")) > 1
    state = {"about": about, "number": number, "watched": job.value("watched")}
    state["steered"] = question.link if question.kind == "steer" else ""
    position = tag("span.soft", text("quiz.position", number=number + 1, total=len(asked)))
    skip = elements.field_button("number", number + 1, text("quiz.skip"))
    parts = {
        "position": tag("div.row", position, skip),
        "question": _question(question, job.link, text),
    }
    # The next question is about the earlier run, so that returns to the stage.
    yield {"parts": parts} | ({"watch": str(about)} if skipped and about != job.link else {})
    update: Update = {}
    if question.kind == "steer":
        verdict, update = _steering(job, question)
    elif answer := _answer(job, question):
        found = job.long("quiz.marking", mark, question, answer)
        watch = View(found.link, step=found.step), text("quiz.watch", step=found.step)
        said = elements.note(
            _KINDS[found.verdict], text(f"quiz.{found.verdict}"), found.reason(text)
        )
        verdict, state["watched"] = joined(said, elements.watch_button(*watch)), found.link
    else:
        verdict = Html()
    yield update | {"parts": {"verdict": verdict, "state": joined(elements.hidden_fields(**state))}}


def _subject(job: Job) -> Link:
    """Watching an answer, or steering, leads to another link. That must not change the question."""
    follows = job.value("watched") == str(job.link) or job.value("steered") == str(
        any_schedule(job.link)
    )
    return parse_link(job.value("about")) if follows else job.link


def _field(question: Question) -> str:
    """An answer belongs to one question only."""
    return f"answer_{crc32(str(question).encode())}"


def _question(question: Question, link: Link, text: Text) -> Html:
    subject = text("quiz.about", name=question.output_name) if question.output_name else ""
    prompt = text(
        f"quiz.ask.{question.kind}", given=" ".join(question.given), count=question.length
    )
    asks = tag(
        "p", tag("strong", phrase(subject + prompt)), text("quiz.unseeded") * question.unseeded
    )
    if question.kind == "labels":
        program = samples.unpaired(max(2, link.values["num_threads"]))
        target = View(playground.LESSON.link(code=program), step=1, manual=True)
        return joined(asks, elements.link_to(target, text("quiz.labels.open")))
    if question.kind == "steer":
        steer = View(question.link, step=0, manual=True)
        return joined(asks, elements.watch_button(steer, text("player.manual"), "action.primary"))
    return joined(asks, _input(question, text), tag("button.action.primary", text("explain.check")))


def _input(question: Question, text: Text) -> Html:
    name, label = _field(question), text("quiz.answer")
    if question.kind == "first":
        return elements.options(
            name, {n: n for n in question.given}, kind="checkbox", aria_label=label
        )
    if question.kind == "ending":
        return elements.options(
            name, {n: text(f"quiz.endings.{n}") for n in ENDINGS}, aria_label=label
        )
    if question.kind in _RANGES:
        low, high = _RANGES[question.kind]
        return tag("input", type="number", name=name, min=low, max=high, aria_label=label)
    typed = tag("input", type="text", name=name, maxlength=200, autocomplete="off")
    return tag("label.field", text("quiz.how"), typed)


def _answer(job: Job, question: Question) -> list[str]:
    answer = list(filter(None, job.values(_field(question))))
    if answer and question.kind in _RANGES:
        return [str(round(float(answer[0])))]
    if (
        question.length
        and (answer := words_of(" ".join(answer)))
        and len(answer) != question.length
    ):
        raise BadInput("quiz.length", {"count": question.length, "given": len(answer)})
    return answer


def _steering(job: Job, question: Question) -> tuple[Html, Update]:
    """The player also gets the goal, since the question is out of sight while a learner steers."""
    text, link = job.text, job.link
    if any_schedule(link) != question.link:
        return Html(), {}
    goal = text("quiz.goal", given=" ".join(question.given))
    if not (found := job.quick(mark_steering, question, link)):
        return Html(), {"challenge": {"goal": goal}}
    right, reason = found.verdict == "right", found.reason(text)
    judged = f"{goal} ✓ {text('quiz.right')}" if right else f"{goal} · {reason}"
    if found.step > int(job.value("step", "0")):
        said = elements.note("info", text("mark.steering"))
    else:
        said = elements.note(
            "right" if right else "warning", text("quiz.right" if right else "quiz.not_yet"), reason
        )
    return said, {"challenge": {"goal": goal, "judged": {"step": found.step, "goal": judged}}}
