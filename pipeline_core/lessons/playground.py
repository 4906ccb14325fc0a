"""A visitor's own program, on the same path as a lesson."""

from __future__ import annotations

import base64
import re
import zlib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

from pipeline_core.engine.data.stage import CORES
from pipeline_core.engine.errors import Limit
from pipeline_core.engine.files import Files
from pipeline_core.engine.limits import MAX_CORES, MAX_SOURCE
from pipeline_core.engine.timed.milliseconds import milliseconds
from pipeline_core.interpreter.fragments import check_values
from pipeline_core.interpreter.notebooks import program_in
from pipeline_core.lessons import samples
from pipeline_core.lessons.lesson import Lesson, Link
from pipeline_core.lessons.settings import (
    UPLOAD,
    Flag,
    Number,
    OneOf,
    Setting,
    Values,
    chance,
    write_milliseconds,
)
from pipeline_core.simulation import Inputs, reading_of
from pipeline_core.text import BadInput, Text

if TYPE_CHECKING:
    from pipeline_core.reading.structure import Pipeline, Reading
    from pipeline_core.trace.timeline import Timeline

_PACKED = "z1-"
_RELEASED_SIZE = "exact_unless_refused"  # A link without `size` keeps the run that it had.
# A program that is pasted today gets these settings.
AS_IT_STANDS: Values = {"size": "auto", "inner": True, "pipeline": (), "mode": "training"}
# A program that sleeps nowhere gets these on its timeline, until the visitor sets their own.
_EXAMPLE_COSTS = (("read", 1), ("from_generator", 10), ("map", 10), ("threads", 10), ("step", 100))
_EXAMPLE_LOADER_COSTS = (("load", 10), ("step", 100))
_EXAMPLE_CORES = 8
_UNTIMED: Values = {"view": None, "costs": (), "cores": CORES}


class Code(Setting):
    """A program. Our links compress it, but a link written by hand may hold the plain text."""

    def parse(self, text: str) -> str:
        data = text.encode()
        if text.startswith(_PACKED):
            inflater = zlib.decompressobj()
            try:
                packed = base64.urlsafe_b64decode(text.removeprefix(_PACKED) + "==")
                data = inflater.decompress(packed, MAX_SOURCE + 1)
            except zlib.error:
                raise ValueError from None
            if not inflater.eof:
                raise ValueError
        if len(data) > MAX_SOURCE:
            raise ValueError
        return program_in(data.decode()).replace("\r\n", "\n")

    def accepts(self, text: Text) -> str:
        return text("accepts.code", size=MAX_SOURCE // 1000)

    def write(self, value: Any) -> str:
        packed = base64.urlsafe_b64encode(zlib.compress(value.encode(errors="replace"), 9))
        return _PACKED + packed.decode().rstrip("=")


class _OnePerLine(Setting):
    def parse(self, text: str) -> tuple[str, ...]:
        return tuple(text.splitlines())

    def write(self, value: Any) -> str:
        return "\n".join(value)

    def show(self, value: Any) -> str:
        return ",".join(value)[:120]


class Names(_OnePerLine):
    def accepts(self, text: Text) -> str:
        return text("accepts.names")


class Assignments(_OnePerLine):
    def parse(self, text: str) -> tuple[str, ...]:
        check_values(assignments(lines := super().parse(text)))
        return lines

    def accepts(self, text: Text) -> str:
        return text("accepts.assignments")


class Costs(Setting):
    """Milliseconds for stages, as in `map@7:20,step:100`."""

    def parse(self, text: str) -> tuple[tuple[str, float], ...]:
        # A comma before a digit is a decimal one, since a name begins with a letter.
        return costs_in(re.split(r",(?!\d)", text) if text else [], ":")

    def accepts(self, text: Text) -> str:
        return text("accepts.costs")

    def write(self, value: Any) -> str:
        return ",".join(f"{name}:{write_milliseconds(cost)}" for name, cost in value)


def costs_in(entries: Iterable[str], separator: str) -> tuple[tuple[str, float], ...]:
    """A later entry replaces an earlier one of its name."""
    found = {}
    for entry in entries:
        name, _, cost = (part.strip() for part in entry.partition(separator))
        if not re.fullmatch(r"[a-z_]+(@\d+(\.\d+)?)?", name):
            raise BadInput("problem.cost_name", {"name": name[:40]})
        found[name] = milliseconds(name, cost)
    return tuple(found.items())


class FileNames(_OnePerLine):
    def parse(self, text: str) -> tuple[str, ...]:
        if not _can_coexist(names := super().parse(text)):
            raise ValueError
        return names

    def accepts(self, text: Text) -> str:
        return text("accepts.file_names")


def _can_coexist(names: Iterable[str]) -> bool:
    files = Files()
    try:
        for name in names:
            files.give(name, b"")
    except (OSError, Limit):
        return False
    return True


def with_samples(link: Link, missing: Iterable[str]) -> Link:
    """The sample records stand in for each missing file, and for one match of each pattern."""
    names = list(link.values["sample"])
    for pattern in filter(str.isprintable, missing):
        chosen = re.sub(r"\[([^]!^])[^]]*\]", r"\1", pattern)
        # `data/*` and `data/*/*` cannot both use the name `data/0`.
        matches = (re.sub(r"[*?]", digit, chosen) for digit in "0123456789")
        names += [name for name in matches if _can_coexist([*names, name])][:1]
    return link.changed(sample=tuple(dict.fromkeys(names)))


def with_program(link: Link, text: str) -> Link:
    """Raises ValueError if the text is too long, or a damaged notebook."""
    code = program_in(text.removeprefix("\ufeff")).replace("\r\n", "\n")
    if len(code.encode(errors="replace")) > MAX_SOURCE:
        raise BadInput("editor.too_long", {"size": MAX_SOURCE // 1000})
    words, before = set(re.findall(r"\w+", code)), link.program.split("\n")
    after = code.split("\n")
    is_revision = 2 * len(set(before) & set(after) - {""}) >= len(set(after) - {""})

    def still_applies(name: str) -> bool:
        if "@" in name or name == "examples":  # A name such as `if@12` holds its line.
            return is_revision and ("@" not in name or len(before) == len(after))
        return set(re.findall(r"\w+", name)) <= words

    kept = [line for line in link.values["set"] if still_applies(line.partition("=")[0].strip())]
    # The visitor's choices outlast an edit, but not another program.
    choices = {} if is_revision and link.values["size"] != _RELEASED_SIZE else AS_IT_STANDS
    costs = [each for each in link.values["costs"] if "@" not in each[0] or still_applies(each[0])]
    timing = {"costs": tuple(costs)} if is_revision else _UNTIMED
    return link.changed(code=code, set=tuple(kept), clock=_may_sleep(code), **choices, **timing)


def _may_sleep(code: str) -> bool:
    return "sleep" in code


def assignments(lines: tuple[str, ...]) -> dict[str, str]:
    found = {}
    for line in lines:
        name, equals, value = (part.strip() for part in line.partition("="))
        if not (re.fullmatch(r"[^\W\d]\S*", name) and equals):
            raise ValueError(f"Write NAME=VALUE; got {line[:60]}")
        found[name] = value
    return found


def inputs(values: Values) -> Values:
    found = {
        "values": assignments(values["set"]),
        "files": dict.fromkeys(values["sample"], samples.captions()) if values["sample"] else {},
        **{name: values[name] for name in ("assume", "inner", "mode", "size")},
    }
    timed = values["costs"] or values["view"] == "timeline"
    found["clock"] = "on" if timed else "auto" if values["clock"] else "off"
    found |= {"costs": dict(values["costs"]), "cores": values["cores"]}
    if values["size"] != _RELEASED_SIZE or values["pipeline"]:
        found["pipeline"] = "\n".join(values["pipeline"])
    elif not values["assume"]:
        found["size"] = "exact"
    return found


def unused(values: Values) -> list[str]:
    """The component has choosers of its own for `size`, `view`, `pipeline` and `mode`."""
    unset = [name for name in ("set", "sample", "costs") if not values[name]]
    unset += ["cores"] * (not (values["costs"] or values["clock"]))
    chosen = "size", "view", "pipeline", "mode"
    return ["code", "assume", "inner", "clock", *chosen, "upload", *unset]


LESSON = Lesson(
    "playground",
    (
        Code("code", samples.BARE_LINE),
        Assignments("set", ()),
        FileNames("sample", ()),  # The files for which the sample records stand in.
        Flag("assume", True),
        Flag("inner", False),  # It adds steps, so links that were made without it must not get it.
        OneOf("size", _RELEASED_SIZE, (_RELEASED_SIZE, "auto", "exact", "small")),
        Names("pipeline", ()),
        OneOf("mode", "training", ("training", "evaluation")),
        Flag("clock", False),  # Without it, a sleep only lets the other threads settle.
        OneOf("view", None, ("stages", "timeline")),
        Costs("costs", ()),
        Number("cores", CORES, 1, MAX_CORES),
        UPLOAD,
        *chance(),
    ),
    lambda values: values["code"],
    unused,
    {
        "bare_line": {},
        "training": {"code": samples.TRAINING, **AS_IT_STANDS},
        "pytorch": {"code": samples.PYTORCH, **AS_IT_STANDS},
        "prefetch": {"code": samples.PREFETCH},
        "leak": {"code": samples.LEAK},
        "hidden_error": {"code": samples.HIDDEN_ERROR},
        "deadlock": {"code": samples.DEADLOCK},
        "unpaired": {"code": samples.unpaired(2), "schedule_seed": 0},
    },
    inputs=inputs,
)


def link_to_edit(link: Link) -> Link:
    """The same run, with its program open for changes."""
    given = {"upload": link.uploads is not None, "clock": _may_sleep(link.program)}
    return LESSON.link(code=link.program, **given, **link.chance)


def shown_timeline(link: Link) -> Timeline | None:
    """Unless the link says, a program shows its timeline if its pipeline takes time."""
    run, view = link.run(), link.values.get("view")
    if run.timeline is None or view == "stages":
        return None
    is_telling = (run.timeline.work and run.outcome != "hang") or not link.pasted
    return run.timeline if view or is_telling or run.small else None


def as_timeline(link: Link) -> Link:
    sleeps = link.values["costs"] or (link.run().timeline and not link.run().small)
    costs = {} if sleeps else {"costs": _EXAMPLE_COSTS, "cores": _EXAMPLE_CORES}
    if costs and link.run().framework == "PyTorch":
        costs = {"costs": _EXAMPLE_LOADER_COSTS}
    return link.changed(view="timeline", size="small" if link.run().small else "exact", **costs)


def as_stages(link: Link) -> Link:
    return link.changed(**_UNTIMED | {"view": "stages" if link.values["clock"] else None})


def reading(link: Link) -> Reading | None:
    return reading_of(link.program, cast(Inputs, link.inputs))


def shown_pipelines(link: Link) -> list[Pipeline]:
    from pipeline_core.small.program import shown  # An exact run starts sooner without it.

    found = reading(link)
    return shown(found, "\n".join(link.values["pipeline"])) if found else []
