"""Lays out the places of a DataLoader: its dataset, its sampler, its workers and its output."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field

from pipeline_core.engine.loader.loader import Loader
from pipeline_core.engine.world import World
from pipeline_core.recording.builder import MAX_SOURCE_TOKENS, TraceBuilder
from pipeline_core.trace.places import UNTOLD, Caption, Place

_MOST_PLACES = 50


@dataclass
class Places:
    """Those of one loader. A loader that one line builds again and again has the same."""

    sources: list[str]  # Each worker has its own copy of an iterable dataset.
    sampler: str  # An iterable dataset has none.
    output: str
    workers: list[str] = field(default_factory=list)

    def source(self, worker: int | None) -> str:
        return self.sources[0 if self.sampler else worker or 0]

    def actor(self, worker: int | None) -> str | None:
        return None if worker is None else self.workers[worker]


class LoaderPlaces(TraceBuilder):
    def __init__(self, world: World, line: Callable[[], int], output: io.StringIO) -> None:
        super().__init__(world, line, output)
        self._places: dict[Loader, Places] = {}

    def places_of(self, loader: Loader) -> Places:
        if loader not in self._places:
            self._places[loader] = self._add_loader(loader)
            if len(self.trace.places) > _MOST_PLACES:
                self.truncate()
        return self._places[loader]

    def _add_loader(self, loader: Loader) -> Places:
        site, count = loader.site, loader.num_workers
        title, captions = loader.source.title, loader.captions

        def add(name: str, place: Place, caption: Caption) -> str:
            return self.shared_place(f"{name}{site.number}", place, site.line, caption)

        if loader.is_iterable:
            sampler = ""
            copies = [Place("source", role="copy", number=n, total=UNTOLD) for n in range(count)]
            sources = [
                add(f"copy{number}.", place, captions.source)
                for number, place in enumerate(copies or [Place("source", title, total=UNTOLD)])
            ]
        else:
            place, name = Place("source", title, total=UNTOLD), f"dataset{site.number}"
            sources = [self.shared_place(name, place, loader.source.identity, captions.source)]
            place = Place("tray", loader.sampler, inputs=sources, role="sampler", storage="order")
            sampler = add("sampler", place, captions.sampler)
        workers: list[str] = []
        for number in range(count):
            place = Place("thread", f"num_workers={count}", role="process", number=number)
            place.inputs, place.panel = [sampler or sources[number]], "".join(workers[:1])
            # A panel has its tag at its foot.
            caption = captions.workers if number == count - 1 else Caption()
            workers.append(add(f"worker{number}.", place, caption))
        place = Place("output", role="loader", line=site.line)
        place.name = self.world.names.get(site.number, "")
        place.inputs = workers or [sampler or sources[0]]
        return Places(sources, sampler, add("output", place, captions.output), workers)

    def bin_beside(self, output: str) -> str:
        return self.add_place(f"bin:{output}", Place("bin", beside=output))

    def dataset_tokens(self, loader: Loader) -> list[int]:
        """They are shown from the start, though the dataset tells its length only when asked."""
        name, source = self.places_of(loader).sources[0], loader.source
        if not self.source_tokens.get(name) and (size := source.size()):
            first = [source.preview(index) for index in range(min(size, MAX_SOURCE_TOKENS))]
            self.show_source(name, name, first, size)
            # An example's shape is known only once it is loaded.
            self.trace.places[name].total, self.trace.places[name].spec = size, ""
        return self.source_tokens.setdefault(name, [])
