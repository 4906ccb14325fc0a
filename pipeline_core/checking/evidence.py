"""Shows a finding in a small run: one concrete case, and the batches before and after its fix."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from pipeline_core.checking import cases
from pipeline_core.checking.cases import Case, Row
from pipeline_core.checking.remark import Remark
from pipeline_core.reading.structure import Reading
from pipeline_core.simulation import Inputs, reading_of, run
from pipeline_core.small.program import shown
from pipeline_core.text import Text

_SEEDS_TRIED = 5
_FINDERS: dict[str, Callable[[list[Row]], Case | None]] = {
    "leaking_split": cases.in_both,
    "overlapping_shards": cases.in_both_shards,
    "unpaired_labels": cases.unpaired,
    "reshuffled_between_passes": cases.other_order,
    "reshuffled_between_passes.original": cases.not_as_given,
    "late_seed": cases.other_order,
    "frozen_order": cases.same_order,
    "missing_set_epoch": cases.same_order,
    "duplicated_by_workers": cases.twice,
    "frozen_augmentation": cases.same_draw,
}


class Example(NamedTuple):
    text: str
    step: int  # Of the recorded small run with the evidence's seed and pipelines.


class Cell(NamedTuple):
    text: str
    marked: bool = False


class BatchRow(NamedTuple):
    name: str
    batches: Sequence[Sequence[Cell]]


class Evidence(NamedTuple):
    example: Example | None  # None if no run showed the mistake. There are no batches then.
    schedule_seed: int
    pipeline: str  # The given one, unless that leaves out a pipeline which the finding concerns.
    before: Sequence[BatchRow] = ()
    after: Sequence[BatchRow] = ()


def evidence(
    source: str,
    finding: Remark,
    text: Text,
    inputs: Inputs,
    schedule_seed: int = 0,
    scheduler: str = "bursty",
) -> Evidence:
    """`inputs` are those that `examine` was given, with the `pipeline` that is on the screen."""
    wanted, names = inputs.get("pipeline", ""), finding.pipelines
    nothing, reading = Evidence(None, schedule_seed, wanted), reading_of(source, inputs)
    if reading is None or not names:
        return nothing
    if not set(names) <= {pipeline.name for pipeline in shown(reading, wanted)}:
        wanted = "\n".join(names)
    original = _Runs(source, {**inputs, "pipeline": wanted}, scheduler, finding, names, reading)
    mended = original.mended()
    for seed in range(schedule_seed, schedule_seed + _SEEDS_TRIED):
        before, find = original.rows(seed), _FINDERS.get(finding.key, _FINDERS.get(finding.code))
        if finding.key == "unpaired_labels.runs":
            before = cases.fetched_apart(before)
        if find and not find(before):
            continue
        after = mended.rows(seed) if mended else []
        if not (case := find(before) if find else cases.changed(before, after) if after else None):
            continue
        # A small run knows too little of some fixes, such as a cache that is filled beforehand.
        after = [] if find and find(after) else after
        return Evidence(
            Example(text(f"example.{case.key}", **case.facts), case.step),
            seed,
            wanted,
            _batch_rows(before, finding, case, text),
            _batch_rows(after, finding, None if find else case, text),
        )
    return nothing


class _Runs(NamedTuple):
    source: str
    inputs: Inputs
    scheduler: str
    finding: Remark
    names: Sequence[str]
    reading: Reading

    def mended(self) -> "_Runs | None":
        """A fix may rename a pipeline that has no variable, but it stays near its line."""
        fixed = self.finding.fixed
        if not fixed or not (reading := reading_of(fixed, self.inputs)):
            return None
        lines = {pipeline.name: pipeline.stage.line for pipeline in self.reading.pipelines}
        left, names = {p.name: p.stage.line for p in reading.pipelines}, list[str]()
        for name in self.names[: len(left)]:
            distances = {other: abs(line - lines[name]) for other, line in left.items()}
            names.append(name if name in left else min(distances, key=distances.__getitem__))
            del left[names[-1]]
        inputs: Inputs = {**self.inputs, "pipeline": "\n".join(names)}
        return self._replace(source=fixed, inputs=inputs, names=names, reading=reading)

    def rows(self, seed: int) -> list[Row]:
        code, values = self.finding.code, self.inputs.get("values", {})
        if code == "late_seed":
            runs = [self._run(seed + number, values, number + 1) for number in (0, 1)]
            return [rows[0] for rows in runs if rows]
        if code == "overlapping_shards" and len(self.names) == 1:
            if (other := self._other_gpu()) is None:
                return []
            return self._run(seed, values, 1)[:1] + self._run(seed + 1, {**values, **other}, 2)[:1]
        rows = self._run(seed, values)
        return cases.side_by_side(rows) if code == "unpaired_labels" else rows

    def _run(self, seed: int, values: Mapping[str, str], number: int = 0) -> list[Row]:
        inputs: Inputs = {**self.inputs, "size": "small", "values": values}
        result = run(
            self.source, schedule_seed=seed, scheduler=self.scheduler, record=True, **inputs
        )
        return cases.rows_of(result.deliveries, self.names, number)

    def _other_gpu(self) -> dict[str, str] | None:
        """The setting that gives the shard another index, if its index is only assumed."""
        pipeline = next(p for p in self.reading.pipelines if p.name == self.names[0])
        for stage in (stage for stage in pipeline.stage.walk() if stage.op == "shard"):
            index = stage.arguments["index"]
            for assumption in getattr(index, "assumptions", ())[:1]:
                return {str(assumption.facts["setting"]): str(int(not index))}
        return None


def _batch_rows(rows: list[Row], finding: Remark, case: Case | None, text: Text) -> list[BatchRow]:
    def name(row: Row) -> str:
        if row.run:
            kind = "run" if finding.code == "late_seed" else "gpu"
            return text(f"example.row.{kind}", number=row.run)
        if sum(other.pipeline == row.pipeline for other in rows) == 1:
            return row.pipeline
        return text("example.row.pass", name=row.pipeline, number=row.epoch)

    def cell(item: cases.Item) -> Cell:
        is_pair = finding.code == "unpaired_labels"
        shown_as = f"{item.chips[0]} {item.chips[-1]}" if is_pair else item.text
        return Cell(shown_as, bool(case and case.marked(item)))

    if finding.code in ("discarded_result", "overlapping_shards", "duplicated_by_workers"):
        rows = [row for row in rows if row.epoch == 1]
    return [BatchRow(name(row), [list(map(cell, batch)) for batch in row.batches]) for row in rows]
