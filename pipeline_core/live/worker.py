"""What a web worker of the live site runs. `assets/scripts/worker.js` calls it."""

import gc
import json
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from pipeline_core import panels
from pipeline_core.lessons.links import view_at
from pipeline_core.panels.job import Job, Stopped, Update, Visitor
from pipeline_core.player.edits import edited
from pipeline_core.player.screen import answer_in_parts, answer_without_run, encoded

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_visitor = Visitor()


def prepare() -> None:
    # Imported modules are never garbage, and searching them would slow down each change.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def collect_garbage() -> None:
    """After a job this costs half as much, and nobody waits for it."""
    gc.collect(0)


def hold(shared: Any) -> None:
    """Takes over the uploads that another worker has shared, from a JavaScript array."""
    _visitor.hold(pickle.loads(pickled) if (pickled := shared.to_bytes()) else None)


def run(
    serialized: str,
    new_files: Sequence[tuple[str, memoryview]],
    send: Callable[[str], None],
    share: Callable[[bytes], None],
    is_wanted: Callable[[str, float], bool],
) -> None:
    """`is_wanted` also takes the job's progress. `share` gets the uploads whenever they change,
    pickled, or as no bytes at all if none are left."""

    def report(label: str, done: float) -> None:
        if not is_wanted(label, done):
            raise Stopped

    request, version = json.loads(serialized), _visitor.version
    job = Job(request, _visitor, report, [(name, bytes(data)) for name, data in new_files])
    with suppress(Stopped):
        for update in _screen(request) if job.name == "screen" else panels.updates(job):
            if _visitor.version != version:
                version = _visitor.version
                share(pickle.dumps(_visitor.uploads) if _visitor.uploads else b"")
            send(json.dumps(update))
            report("", 0)


def _screen(request: Any) -> Iterator[Update]:
    """The component's own request. With a `reason` why its run gave no result, it is not run."""
    rejected: list[str] = []
    if edit := request.get("edit"):
        address = request["address"]
        view, rejected = edited(view_at(address)[0], edit)
        request = request | {"address": str(view)}
        # The address bar gets the program before it runs, so that a reload does not lose it.
        yield {"address": request["address"]}
    if not (reason := request.get("reason")):
        try:
            parts = answer_in_parts(request, [request["room"]], _visitor.uploads)
            # The page draws the stage while the comparison is computed.
            yield {"screen": encoded(next(parts)), "rejected": rejected, "is_partial": True}
            yield {"rest": next(parts, {})}
            return
        except ValueError as error:
            reason = str(error)
    yield {"screen": answer_without_run(request, reason), "rejected": rejected}
