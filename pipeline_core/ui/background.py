"""Long work that a page does not wait for. The browser asks again until it is done."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from pipeline_core import workers
from pipeline_core.player.scripts import bundle
from pipeline_core.text import Text
from pipeline_core.ui import jobs

T = TypeVar("T")

_ABANDON_AFTER = (
    5.0  # Work is abandoned when the browser has not asked about it for so many seconds.
)
_QUICK = 0.25  # Seconds to wait at first, so that quick work needs no second request.


class _Abandoned(Exception):
    pass


@dataclass
class Job:
    key: object
    share: float = 0
    asked: float = field(default_factory=time.monotonic)
    done: threading.Event = field(default_factory=threading.Event)
    value: Any = None
    error: Exception | None = None

    def report(self, share: float) -> None:
        if time.monotonic() > self.asked + _ABANDON_AFTER:
            raise _Abandoned
        self.share = share


def ask(
    slot: str, pool: workers.Pool, function: Callable[..., Any], *args: object, private: bool
) -> Job:
    """A visitor has one job in each slot. Asking for another abandons the one before."""
    key, memory = jobs.key_of(function, args), jobs.memory_for(private)
    slots: dict[str, Job] = st.session_state.setdefault(jobs.SLOTS, {})
    job = slots.get(slot)
    if job is None or job.key != key or isinstance(job.error, _Abandoned):
        if job:
            job.asked = -_ABANDON_AFTER
        job = slots[slot] = started = Job(key)

        def work() -> None:
            try:
                started.value = jobs.remembered(
                    memory, key, lambda: pool.call(function, *args, progress=started.report)
                )
            except Exception as error:
                started.error = error
            started.done.set()

        threading.Thread(target=work, daemon=True).start()
        job.done.wait(_QUICK if pool is workers.LONG_JOBS else 0.02)
    job.asked = time.monotonic()
    return job


def result(
    slot: str,
    label: str,
    text: Text,
    function: Callable[..., T],
    *args: object,
    private: bool = False,
) -> T | None:
    """For use in a fragment. None while a bar shows the progress, or a message the failure."""
    job = ask(slot, workers.LONG_JOBS, function, *args, private=private)
    if not job.done.is_set():
        st.progress(min(1.0, job.share), label)
        tell_browser(slot, again=400)
    elif isinstance(job.error, ValueError):
        st.text(str(job.error))
    elif isinstance(job.error, workers.WorkerError):
        st.text(text(job.error.key))
    elif job.error:
        raise job.error
    value: T | None = job.value
    return value


def tell_browser(slot: str, **data: object) -> None:
    """Sends the player a `badge`, or makes the browser rerun the fragment `again` ms later."""
    mount = st.components.v2.component("poller", js=bundle("poller.js"))
    with st.container(key=f"poller_{slot}"):
        mount(
            key=f"ask_{slot}", data=data | {"turn": time.monotonic()}, on_again_change=lambda: None
        )
