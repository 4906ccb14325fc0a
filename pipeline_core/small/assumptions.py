"""What a small run of these pipelines rests on, apart from its sizes."""

from collections.abc import Iterator

from pipeline_core.interpreter.fragments import repairs
from pipeline_core.interpreter.outline import outline
from pipeline_core.reading.structure import Pipeline, Reading, StageCall
from pipeline_core.result import Assumption
from pipeline_core.small.sizes import KEPT_BY_FILTER, Sizes


def opening_assumptions(source: str, pipelines: list[Pipeline]) -> list[Assumption]:
    return [Assumption("small" if pipelines else "no_pipeline"), *repairs(outline(source).pasted)]


def assumptions_of(
    reading: Reading, pipelines: list[Pipeline], sizes: Sizes | None
) -> Iterator[Assumption]:
    def of(stage: StageCall) -> Iterator[Assumption]:
        yield from stage.assumptions
        facts: dict[str, str | int] = {"line": stage.line}
        if sizes and stage.op in ("filter", "take_while"):
            kept, of_every = KEPT_BY_FILTER
            key = "filters" if sizes.siblings(stage)[1:] else "filter"
            yield Assumption(key, facts | {"kept": kept, "of": of_every})
        elif "files" in stage.arguments or "reader" in stage.arguments:
            yield Assumption("files", facts)
        elif "has_runner" not in stage.arguments and stage.op.endswith("Queue"):
            yield Assumption("runners", facts)
        for inner in stage.inner.walk() if stage.inner else ():
            yield from of(inner)

    yield from reading.assumptions
    for pipeline in pipelines:
        for stage in pipeline.stage.walk():
            yield from of(stage)
        for read_ in pipeline.reads:
            for number in read_.passes, read_.steps:
                yield from getattr(number, "assumptions", ())
        if not pipeline.reads:
            key = "session" if pipeline.stage.is_queue else "unread"
            yield Assumption(key, {"line": pipeline.stage.line, "name": pipeline.name})
