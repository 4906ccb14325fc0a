"""One request of a panel, and what its host lends it to compute with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NotRequired, TypedDict, TypeVar

from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.links import view_at
from pipeline_core.lessons.uploads import Uploads
from pipeline_core.lessons.view import View
from pipeline_core.panels.results import SHARED, Results
from pipeline_core.progress import Progress
from pipeline_core.text import Text

T = TypeVar("T")
# `parts` has HTML or a list of charts for each part of the panel that changes. Any other key is
# for the script that asked.
Update = dict[str, Any]


class JobRequest(TypedDict):
    name: str
    address: str
    fields: NotRequired[list[tuple[str, str]]]  # Of the panel's form, which holds all its state.


class Stopped(BaseException):
    """Nobody waits for the job any longer."""


@dataclass
class Visitor:
    uploads: Uploads | None = None
    version: int = 0  # It counts the changes of the uploads.
    # What comes from uploads is kept here, or other visitors would get it.
    results: Results = field(default_factory=Results)

    def hold(self, uploads: Uploads | None) -> None:
        self.uploads, self.version, self.results = uploads, self.version + 1, Results()


@dataclass
class Job:
    """A job runs no program itself, but through `quick` and `long`, which a server isolates."""

    request: JobRequest
    visitor: Visitor
    report: Callable[[str, float], None]  # It gets a label and a share, and may raise Stopped.
    new_files: Sequence[tuple[str, bytes]] = ()
    in_browser: bool = True
    upload_megabytes: int = 50  # Pyodide verifies about 2 MB of records a second.

    @property
    def name(self) -> str:
        return self.request["name"]

    @cached_property
    def view(self) -> View:
        address, uploads = self.request["address"], self.visitor.uploads
        view = view_at(address)[0]
        return replace(
            view, link=view.link.given(uploads), pin=view.pin and view.pin.given(uploads)
        )

    @property
    def link(self) -> Link:
        return self.view.link

    @property
    def text(self) -> Text:
        return Text(self.view.lang)

    def values(self, name: str) -> list[str]:
        return [value for each, value in self.request.get("fields", ()) if each == name]

    def value(self, name: str, default: str = "") -> str:
        return [default, *self.values(name)][-1]

    def quick(self, function: Callable[..., T], *args: object) -> T:
        return self._remembered(function, args, None)

    def long(self, label: str, function: Callable[..., T], *args: object) -> T:
        """The function takes `progress`. `label` is the key of the words that go with it."""
        return self._remembered(function, args, partial(self.report, self.text(label)))

    def _remembered(
        self, function: Callable[..., T], args: Sequence[object], progress: Progress | None
    ) -> T:
        is_private = any(link and link.uploads for link in (self.link, self.view.pin))
        results = self.visitor.results if is_private else SHARED
        return results.get(function, args, lambda: self.call(function, args, progress))

    def call(
        self, function: Callable[..., T], args: Sequence[object], progress: Progress | None
    ) -> T:
        """Its result is not remembered."""
        self.report("", 0)
        return function(*args, progress=progress) if progress else function(*args)
