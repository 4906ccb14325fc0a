"""Predict, then watch: one question at a time, and any of them can be skipped."""

from typing import Any

import streamlit as st

from pipeline_core.lessons import playground, samples
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.marking import Mark, mark, mark_steering, words_of
from pipeline_core.lessons.questions import ENDINGS, Question, questions
from pipeline_core.lessons.searching import any_schedule
from pipeline_core.text import Text
from pipeline_core.ui import address, background, jobs

_KINDS = {"right": "right", "wrong": "error", "undecided": "warning"}


def show(link: Link, text: Text) -> None:
    route = link.lesson.route
    # Watching an answer leads to another link, which must not change the question.
    earlier, watched = st.session_state.get(f"quiz_of_{route}", (link, None))
    base = earlier if link == watched else link
    asked = jobs.call(None, questions, base)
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
        if st.session_state["skip"] and base != link:
            address.go(base)  # The next question is about that run, so it returns to the screen.
            st.rerun()
    subject = text("quiz.about", name=question.output_name) if question.output_name else ""
    prompt = text(
        f"quiz.ask.{question.kind}", given=" ".join(question.given), count=question.length
    )
    st.markdown(f"**{subject}{prompt}**" + (text("quiz.unseeded") if question.unseeded else ""))
    if question.kind == "labels":
        threads = max(2, link.values["num_threads"])
        target = playground.LESSON.link(code=samples.unpaired(threads))
        address.link_to(target, text("quiz.labels.open"), manual=True)
    elif question.kind == "steer":
        _steer(question, link, text)
    elif answer := _answer(question, text):
        found = background.result("quiz", text("quiz.marking"), text, mark, question, answer)
        if found:
            said = found.reason(text)
            address.note(_KINDS[found.verdict], "mark", text(f"quiz.{found.verdict}"), said)
            if st.button(text("quiz.watch", step=found.step), key="watch_answer"):
                st.session_state[f"quiz_of_{route}"] = base, found.link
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


def _steering_words(found: Mark, text: Text) -> tuple[str, str]:
    verdict = text("quiz.right" if found.verdict == "right" else "quiz.not_yet")
    return verdict, found.reason(text)


def _steer(question: Question, link: Link, text: Text) -> None:
    if found := mark_steering(question, link):
        if found.step > (address.view(link.lesson)[0].step or 0):
            address.note("info", "mark", text("mark.steering"))
        else:
            kind = "right" if found.verdict == "right" else "warning"
            address.note(kind, "mark", *_steering_words(found, text))
    if st.button(text("player.manual"), key="steer", type="primary"):
        st.session_state["challenge"] = question
        address.send_to_player(question.link, manual=True)


def goal(link: Link, text: Text) -> dict[str, Any]:
    """The player's copy of the goal, since the question is out of sight while a learner steers."""
    question: Question | None = st.session_state.get("challenge")
    if question is None or any_schedule(link) != question.link:
        return {}
    wanted = text("quiz.goal", given=" ".join(question.given))
    if not (found := mark_steering(question, link)):
        return {"goal": wanted}
    verdict, reason = _steering_words(found, text)
    said = f"✓ {verdict}" if found.verdict == "right" else f"· {reason}"
    return {"goal": wanted, "judged": {"step": found.step, "goal": f"{wanted} {said}"}}
