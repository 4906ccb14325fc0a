"""Runs the rules over a program, and gives each finding a fix that a second reading confirms."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from pipeline_core.checking import (
    discarded_result,
    duplicated_by_workers,
    frozen,
    late_seed,
    leaking_split,
    missing_set_epoch,
    overlapping_shards,
    reshuffled_between_passes,
    unpaired_in_graph,
    unpaired_zip,
)
from pipeline_core.checking.program import Program, Suspicion
from pipeline_core.checking.remark import Remark
from pipeline_core.checking.source import NoFix
from pipeline_core.interpreter.notebooks import program_in
from pipeline_core.simulation import Inputs, reading_of

_RULES = (
    leaking_split,
    overlapping_shards,
    unpaired_zip,
    unpaired_in_graph,
    reshuffled_between_passes,
    frozen,
    late_seed,
    discarded_result,
)
_PYTORCH_RULES = duplicated_by_workers, missing_set_epoch
_MOST_READINGS = 16  # Of changed texts, for the findings of one code.


class _Judged(NamedTuple):
    program: Program
    suspicions: list[Suspicion]

    def certain(self, code: str) -> list[Suspicion]:
        return [s for s in self.suspicions if s.is_certain and s.remark.code == code]

    @property
    def codes(self) -> Counter[str]:
        return Counter(s.remark.code for s in self.suspicions if s.is_certain)


def examine(source: str, inputs: Inputs) -> tuple[list[Remark], list[Remark]]:
    """The findings, and the doubts, each by line. A doubt has no fix.

    The findings of one code share a fix, which mends them all. That of a saved notebook is the
    program that its cells make.
    """
    judged = _judge(program_in(source), inputs)
    if judged is None:
        return [], []
    fixes = {code: _fixed(judged, code, inputs) for code in judged.codes}
    findings = [s.remark for s in judged.suspicions if s.is_certain]
    doubts = [s.remark for s in judged.suspicions if not s.is_certain]
    return [remark._replace(fixed=fixes[remark.code]) for remark in findings], doubts


def _judge(text: str, inputs: Inputs) -> _Judged | None:
    reading = reading_of(text, inputs)
    if reading is None or reading.mistake or not reading.pipelines:
        return None
    program = Program(text, reading)
    rules = _PYTORCH_RULES if reading.is_pytorch else _RULES
    found = [suspicion for rule in rules for suspicion in rule.suspicions(program)]
    distinct: dict[tuple[int, str], Suspicion] = {}
    for suspicion in sorted(found, key=lambda suspicion: not suspicion.is_certain):
        distinct.setdefault((suspicion.remark.line, suspicion.remark.code), suspicion)
    return _Judged(program, [distinct[place] for place in sorted(distinct)])


def _fixed(original: _Judged, code: str, inputs: Inputs) -> str | None:
    """Mending one cause may bring out the next, so it goes on until the code is gone."""
    seen = {original.program.source.text}

    def mended(judged: _Judged) -> Iterator[_Judged]:
        if not (left := judged.certain(code)):
            yield judged
        for mend in left[0].mends if left else ():
            with suppress(NoFix):
                text = judged.program.source.edited(mend())
                if text not in seen and len(seen) <= _MOST_READINGS:
                    seen.add(text)
                    yield from mended(after) if (after := _judge(text, inputs)) else ()

    # A result that is kept at last may reveal a mistake that was there all along.
    revealing = None
    for after in mended(original):
        if not after.codes - original.codes:
            return after.program.source.text
        revealing = revealing or after.program.source.text
    return revealing if code == "discarded_result" else None
