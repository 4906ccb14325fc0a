"""Runs the jobs that a page asks for, in the background. The browser asks until they are done."""

import json
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from pipeline_core import panels, workers
from pipeline_core.panels.job import Job, Stopped, Update, Visitor
from pipeline_core.panels.results import SHARED
from pipeline_core.player.scripts import bundle
from pipeline_core.progress import Progress
from pipeline_core.text import BadInput

T = TypeVar("T")

_ABANDON_AFTER = 5.0  # A job stops when the browser has not asked about it for so many seconds.
_QUICK = 0.1  # Seconds to wait at first, so that quick work needs no second request.
_MOST_JOBS = 12  # Of one visitor at a time, which is more than a page has panels.
_POOLS = {"count": workers.IDLE_JOBS} | dict.fromkeys(
    ("export", "vega", "templates"), workers.EXPORTS
)
_one_count = threading.Lock()


def visitor() -> Visitor:
    found: Visitor = st.session_state.setdefault("visitor", Visitor())
    return found


class _IsolatedJob(Job):
    def call(
        self, function: Callable[..., T], args: Sequence[object], progress: Progress | None
    ) -> T:
        pool = _POOLS.get(self.name, workers.LONG_JOBS if progress else workers.PROGRAMS)
        call = partial(
            pool.call, function, *args, progress=progress, on_turn=partial(self.report, "")
        )
        try:
            if pool is not workers.IDLE_JOBS or self.link.uploads:
                return call()
            # A class asks for the same count, which is known once the first has had its turn.
            with _one_count:
                return SHARED.get(function, args, call)
        except workers.WorkerError as error:
            raise BadInput(error.key, {}) from None


@dataclass
class _Running:
    updates: list[Update] = field(default_factory=list)
    progress: tuple[str, float] = "", 0
    asked: float = field(default_factory=time.monotonic)
    done: threading.Event = field(default_factory=threading.Event)
    stopped: bool = False

    def report(self, label: str, share: float) -> None:
        if time.monotonic() > self.asked + _ABANDON_AFTER:
            raise Stopped
        self.progress = label, share

    def work(self, job: Job) -> None:
        try:
            for update in panels.updates(job):
                self.updates.append(update)
        except Stopped:
            self.stopped = True
        else:
            self.done.set()


@st.fragment
def serve() -> None:
    """`assets/scripts/poller.js` sends all jobs that are wanted, and gets what is new of each."""
    wanted = st.session_state.get("poller", {}).get("wanted")
    answers = [] if wanted is None else _answers(wanted[:_MOST_JOBS])
    if st.session_state.setdefault("files_version", 0) != visitor().version:
        st.session_state["files_version"] = visitor().version
        # The navigation bar's links say whether there are files. The browser asks again after this.
        st.rerun()
    with st.container(key="unseen_jobs"):
        poller = st.components.v2.component("poller", js=bundle("poller.js"))
        data = {"answers": json.dumps(answers, ensure_ascii=False), "turn": time.monotonic()}
        poller(key="poller", data=data, on_wanted_change=lambda: None)
        if waiting := st.session_state.get("uploading"):
            st.file_uploader("files", accept_multiple_files=True, key=f"upload_{waiting}")


def _answers(wanted: list[dict[str, Any]]) -> list[dict[str, Any]]:
    before: dict[str, _Running] = st.session_state.get("jobs", {})
    running = {
        e["id"]: before[e["id"]]
        for e in wanted
        if e["id"] in before and not before[e["id"]].stopped
    }
    for unwanted in before.keys() - running.keys():
        before[unwanted].asked = -_ABANDON_AFTER
    st.session_state.update({"jobs": running, "uploading": None})
    new = [each for each in wanted if each["id"] not in running]
    running |= {each["id"]: started for each in new if (started := _start(each))}
    deadline = time.monotonic() + _QUICK
    for each in new:
        if each["id"] in running and not each["idle"]:
            running[each["id"]].done.wait(deadline - time.monotonic())
    return [_answer(each, running[each["id"]]) for each in wanted if each["id"] in running]


def _start(wanted: dict[str, Any]) -> _Running | None:
    """A job with files waits until they have all come through Streamlit's uploader."""
    files = st.session_state.get(f"upload_{wanted['id']}") or []
    if len(files) < wanted["files"]:
        st.session_state["uploading"] = wanted["id"]
        return None
    running, new_files = _Running(), [(file.name, file.getvalue()) for file in files]
    most = st.get_option("server.maxUploadSize")
    job = _IsolatedJob(
        wanted["request"],
        visitor(),
        running.report,
        new_files,
        in_browser=False,
        upload_megabytes=most,
    )
    threading.Thread(target=running.work, args=(job,), daemon=True).start()
    return running


def _answer(wanted: dict[str, Any], running: _Running) -> dict[str, Any]:
    running.asked, seen, done = time.monotonic(), wanted["seen"], running.done.is_set()
    news = {"updates": running.updates[seen:], "progress": running.progress, "done": done}
    return {"id": wanted["id"], "first": seen} | news
