"""All that `batchscope check` and the playground have to say about a program."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pipeline_core.checking.findings import examine
from pipeline_core.checking.hints import hints
from pipeline_core.checking.remark import Remark
from pipeline_core.interpreter.notebooks import program_in
from pipeline_core.reading.structure import Pipeline, StageCall
from pipeline_core.result import Run
from pipeline_core.simulation import Inputs, reading_of, run
from pipeline_core.small.program import EVERY_PIPELINE


class PipelineSummary(NamedTuple):
    name: str
    stages: list[str]  # By the framework's own names, from the source on.
    delivered: int  # How many elements came out, in the pass that gave the most.


def remarks(source: str, inputs: Inputs) -> tuple[list[Remark], list[Remark]]:
    """The findings and the hints, each in the order of their lines."""
    if (reading := reading_of(source, inputs)) is None:
        return [], []
    findings, doubts = examine(program_in(source), inputs)
    advice = [*doubts, *hints(reading)]
    return sorted(findings, key=lambda r: r.line), sorted(advice, key=lambda r: r.line)


def summaries(source: str, inputs: Inputs, shown: Run) -> list[PipelineSummary]:
    """A pipeline that the `shown` run did not read is counted in a small run."""
    reading = reading_of(source, inputs)
    pipelines = reading.pipelines if reading else []
    exact = {} if shown.small else shown.delivered
    counts: dict[str, int] = {}
    if shown.outcome == "ok" and any(p.stage.line not in exact for p in pipelines):
        every: Inputs = {**inputs, "size": "small", "pipeline": EVERY_PIPELINE}
        small = (
            shown
            if shown.small and inputs.get("pipeline") == EVERY_PIPELINE
            else run(source, **every)
        )
        for (name, _), count in Counter((d.pipeline, d.epoch) for d in small.deliveries).items():
            counts[name] = max(count, counts.get(name, 0))
    return [
        PipelineSummary(p.name, _stages(p), exact.get(p.stage.line, counts.get(p.name, 0)))
        for p in pipelines
    ]


def _stages(pipeline: Pipeline) -> list[str]:
    def names(end: StageCall) -> Iterator[str]:
        for stage in end.walk():
            # The program wrote `TFRecordDataset(names)`, which TensorFlow makes a `flat_map`.
            if stage.op != "unknown" and not (stage.inner and stage.implied_by == stage.function):
                yield stage.title
            if stage.inner and stage.inner.is_inner:
                yield from (name for name in names(stage.inner) if name != "group")

    return list(names(pipeline.stage))
