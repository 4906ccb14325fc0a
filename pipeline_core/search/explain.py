"""Could a program have printed this? A schedule that does, or the place where none can."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from pipeline_core.engine.chance import decode
from pipeline_core.engine.world import World
from pipeline_core.progress import Progress, silent
from pipeline_core.search.matching import ExactText, LooseText, ValuesOnly, shortest_first
from pipeline_core.search.schedules import Search
from pipeline_core.search.search_run import Guide
from pipeline_core.search.steering import continued
from pipeline_core.simulation import Program

MAX_TEXT = 100_000
Verdict = Literal["possible", "impossible", "undecided"]
_TOKEN = re.compile(r"[\w.-]+|\S")


@dataclass(frozen=True)
class Explanation:
    verdict: Verdict
    schedule: str  # If no run prints the text, that of the run which comes closest.
    how: Literal["exactly", "loosely", "as_beginning", "in_values", ""] = ""
    line: int = 0  # Of the first place in the text that no run reaches, from 1.
    column: int = 0
    before: str = ""  # The text that leads up to it.
    found: str = ""  # What stands there. Empty at the end of the text.
    instead: tuple[str, ...] = ()  # What runs print there. An empty one is the end of the output.
    gaps: tuple[str, ...] = ()


@dataclass
class _TextGuide(Guide):
    """It ends a run as soon as the output departs from the target."""

    target: ExactText
    beginning: bool = False  # The target may be only the beginning of the output.
    _known: dict[str, tuple[int, bool]] = field(default_factory=dict)

    def judge(self, world: World, stdout: str) -> tuple[int, bool]:
        if stdout not in self._known:  # Most choices come with nothing new printed.
            match = self.target.match(stdout)
            decided = match.departs or (self.beginning and match.covers)
            self._known = {stdout: (match.wanted, not decided)}
        return self._known[stdout]


def _token(text: str, position: int) -> str:
    found = _TOKEN.search(text, position)
    return found[0][:40] if found else ""


def _look_for(
    program: Program, guide: _TextGuide, seconds: float, progress: Progress
) -> Explanation:
    search, text = Search(program, seconds, progress, guide), guide.target.text
    furthest, closest, instead = -1, list[int](), set[str]()
    for result, answers in search:
        match = guide.target.match(result.stdout)
        if match.whole and result.outcome not in ("cut", "unsupported", "internal_error"):
            loosely = isinstance(guide.target, LooseText)
            return Explanation("possible", result.schedule, "loosely" if loosely else "exactly")
        if guide.beginning and match.covers:
            whole = continued(program, answers)
            more = guide.target.match(whole.stdout).departs
            return Explanation("possible", whole.schedule, "as_beginning" if more else "loosely")
        if match.wanted > furthest:
            furthest, closest, instead = match.wanted, answers, set()
        if match.wanted == furthest:
            instead.add(_token(result.stdout, match.printed))
    line, start = text[:furthest].count("\n") + 1, text.rfind("\n", 0, furthest) + 1
    return Explanation(
        "undecided" if search.gaps else "impossible",
        continued(program, closest).schedule,
        line=line,
        column=furthest - start + 1,
        before=text[start:furthest][-60:],
        found=_token(text, furthest),
        instead=tuple(sorted(instead, key=shortest_first)),
        gaps=tuple(sorted(search.gaps)),
    )


def explain(
    program: Program, text: str, seconds: float, progress: Progress = silent
) -> Explanation:
    """The text is the whole output. A run that prints it exactly is preferred to a loose match."""
    _check_length(text)
    loose = _look_for(program, _TextGuide(LooseText(text)), seconds, progress)
    if loose.verdict != "possible":
        return loose
    if continued(program, decode(loose.schedule)).stdout == text:
        return replace(loose, how="exactly")
    exact = _look_for(program, _TextGuide(ExactText(text)), seconds / 4, progress)
    return exact if exact.verdict == "possible" else loose


def explain_pasted(
    program: Program, text: str, seconds: float, progress: Progress = silent
) -> Explanation:
    """The text may be only the beginning of the output."""
    _check_length(text)
    loose = _look_for(program, _TextGuide(LooseText(text), beginning=True), seconds, progress)
    # Where a run differs in a value, ignoring the punctuation cannot help.
    in_a_value = all(t[:1].isdigit() for t in (loose.found, *loose.instead))
    if loose.verdict == "possible" or in_a_value or not any(map(str.isalnum, text)):
        return loose
    bare = _look_for(program, _TextGuide(ValuesOnly(text), beginning=True), seconds, progress)
    return replace(bare, how="in_values") if bare.verdict == "possible" else bare


def _check_length(text: str) -> None:
    if len(text) > MAX_TEXT:
        raise ValueError(f"An output to explain has at most {MAX_TEXT:,} characters.")
