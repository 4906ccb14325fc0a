"""Predict, then watch: one question at a time, and any of them can be skipped."""

import streamlit as st

from pipeline_core.export import verdicts
from pipeline_core.lessons import playground, samples
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.marking import mark, words_of
from pipeline_core.lessons.questions import ENDINGS, Question, delivered, questions
from pipeline_core.lessons.searching import any_schedule
from pipeline_core.text import Text
from pipeline_core.ui import address, background, jobs

_KINDS = {"right": "right", "wrong": "error", "undecided": "warning"}


def show(link: Link, text: Text) -> None:
    route = link.lesson.route
    # Watching an answer leads to a link without the seed, which must not change the questions.
    earlier: tuple[Link, set[Link]] = st.session_state.get(f"quiz_of_{route}", (link, set()))
    base = earlier[0] if any_schedule(link) in earlier[1] else any_schedule(link)
    asked = jobs.call(None, questions, base)
    related = earlier[1] if base == earlier[0] else set()
    st.session_state[f"quiz_of_{route}"] = base, related
    position = f"question_{route}"
    number = st.session_state.get(position, 0) % len(asked)
    question = asked[number]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(text("quiz.position", number=number + 1, total=len(asked)), width="content")
        st.button(
            text("quiz.skip"),
            key="skip",
            on_click=st.session_state.update,
            args=({position: number + 1},),
        )
    subject = text("quiz.about", name=question.subject) if question.subject else ""
    prompt = text(
        f"quiz.ask.{question.kind}", given=" ".join(question.given), count=question.length
    )
    st.markdown(f"**{subject}{prompt}**" + (text("quiz.unseeded") if question.unseeded else ""))
    if question.kind == "labels":
        threads = max(2, link.values["num_threads"])
        target = playground.LESSON.link(code=samples.unpaired(threads))
        address.link_to(target, text("quiz.labels.open"), manual=True)
    elif question.kind == "steer":
        related.add(question.link)
        _steer(question, link, text)
    elif answer := _answer(question, text):
        found = background.result("quiz", text("quiz.marking"), text, mark, question, answer)
        if found:
            facts = found.facts | {"instead": verdicts.listed(found.facts.get("instead", ()), text)}
            said = text(f"mark.{found.key}", step=found.step, **facts)
            address.note(_KINDS[found.verdict], "mark", text(f"quiz.{found.verdict}"), said)
            if st.button(text("quiz.watch", step=found.step), key="watch_answer"):
                related.add(any_schedule(found.link))
                address.send_to_player(found.link, found.step)


def _answer(question: Question, text: Text) -> list[str]:
    label = text("quiz.answer")
    with st.form(f"quiz_{hash(str(question))}", border=False):
        key = f"answer_{hash(str(question))}"
        if question.kind == "first":
            answer = st.pills(
                label, question.given, selection_mode="multi", key=key, label_visibility="collapsed"
            )
        elif question.kind == "ending":
            ending = st.radio(
                label,
                ENDINGS,
                None,
                lambda name: text(f"quiz.endings.{name}"),
                key,
                label_visibility="collapsed",
            )
            answer = [ending] if ending else []
        elif question.kind in ("count", "buffer"):
            low, high = (0, 999) if question.kind == "count" else (1, 100)
            number = st.number_input(
                label, low, high, None, key=key, width=200, label_visibility="collapsed"
            )
            answer = [] if number is None else [str(number)]
        else:
            answer = words_of(st.text_input(text("quiz.how"), key=key, width=520, max_chars=200))
        st.form_submit_button(text("explain.check"), type="primary")
    if answer and question.length and len(answer) != question.length:
        st.text(text("quiz.length", count=question.length, given=len(answer)))
        return []
    return list(answer)


def _progress(question: Question, link: Link, text: Text) -> tuple[str, str, str] | None:
    """How the learner's own schedule fares: a kind of note, a verdict and its reason."""
    if any_schedule(link) != question.link or not link.values["schedule"]:
        return None
    pairs = zip(delivered(link, question.output), question.given, strict=False)
    if miss := next(((got, name) for got, name in pairs if got.name != name), None):
        said = text("mark.steer", step=miss[0].step, got=miss[0].name, name=miss[1])
        return "warning", text("quiz.not_yet"), said
    return "right", text("quiz.right"), text("mark.steered")


def _steer(question: Question, link: Link, text: Text) -> None:
    if found := _progress(question, link, text):
        address.note(found[0], "mark", *found[1:])
    if st.button(text("player.manual"), key="steer", type="primary"):
        st.session_state["challenge"] = question
        address.send_to_player(question.link, manual=True)


def goal(link: Link, text: Text) -> str:
    """For the player, since the question is out of sight while the learner steers."""
    question: Question | None = st.session_state.get("challenge")
    if question is None or any_schedule(link) != question.link:
        return ""
    found = _progress(question, link, text)
    solved = f" ✓ {found[1]}" if found and found[0] == "right" else ""
    return text("quiz.goal", given=" ".join(question.given)) + solved
