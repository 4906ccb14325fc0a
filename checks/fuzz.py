"""Feeds mangled programs, links, schedules and records to Batchscope, and fails if it crashes."""

import ast
import copy
import gzip
import io
import json
import math
import re
import time
import traceback
import warnings
import zlib
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from random import Random
from typing import Any
from urllib.parse import urlencode

import click

from checks import corpus
from checks.pipelines import TORCH_GENERATORS
from pipeline_core import run
from pipeline_core.engine.messages import message_class
from pipeline_core.engine.tfrecord_format import frame
from pipeline_core.lessons import mixing, playground
from pipeline_core.lessons.links import LESSONS, parse_view
from pipeline_core.lessons.settings import LANG, Number
from pipeline_core.lessons.uploads import Upload, Uploads
from pipeline_core.lessons.view import View
from pipeline_core.mixing.labelling import labelling
from pipeline_core.mixing.score import overview
from pipeline_core.player.screen import answer
from pipeline_core.records import description
from pipeline_core.records.feature_choice import label_names
from pipeline_core.records.inspection import inspect
from pipeline_core.records.parsing_spec import parsing_program
from pipeline_core.text import BadInput, Text

_VALUES = "0|-1|2|10**9|2**64|0.5|True|None|''|'a'|b''|[]|[[]]|()|{}|{1}|range(3)|len|int|..."
_CHARACTERS = "\n\t\r\0 ()[]{}:,.'\"\\#%&=?_-*019az\u00a0\u3000\ufeff\ud800中"
_FEATURES = ("label", "id", "image/filename", "", "a'b\n", "批")
_LISTS: dict[str, list[Any]] = {
    "int64_list": [0, 1, -1, 2**63 - 1],
    "float_list": [0.0, 1.0, 0.1, math.nan, math.inf],
    "bytes_list": [b"", b"cat", b"\xff\0", b"a/b.jpg" * 9],
}
_RACY = "import random\nprint(random.random(), *set('abc'))"


@cache
def programs() -> list[str]:
    generated = corpus.generated(60, 0) | corpus.generated(12, 0, TORCH_GENERATORS)
    return [*(corpus.shown() | corpus.cases() | generated).values()]


def mangled(text: str, random: Random) -> str:
    pieces = re.findall(r"\w+|\W", text)
    for _ in range(random.randint(1, 3)):
        place = random.randrange(len(pieces) + 1)
        new = random.choice([_CHARACTERS, pieces or [""], _VALUES.split("|"), [""]])
        pieces[place : place + random.randint(0, 1)] = [random.choice(new)]
    return "".join(pieces)


def grafted(source: str, random: Random) -> str:
    """Still Python: an expression gives way to an odd value, or to another of the program's."""
    tree = ast.parse(source)
    places = [
        (parent, node)
        for parent in ast.walk(tree)
        for node in ast.iter_child_nodes(parent)
        if isinstance(node, ast.expr)
        and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        and not isinstance(parent, ast.JoinedStr)
    ]
    (parent, old), (_, other) = random.choices(places, k=2)
    odd = ast.parse(random.choice(_VALUES.split("|")), mode="eval").body
    new = random.choice([odd, copy.deepcopy(other)])
    for name, value in ast.iter_fields(parent):
        if isinstance(value, list):
            setattr(parent, name, [new if item is old else item for item in value])
        elif value is old:
            setattr(parent, name, new)
    return ast.unparse(tree)


def program(random: Random) -> str:
    source = random.choice(programs())
    with suppress(SyntaxError, ValueError):
        if random.random() < 0.8:
            return grafted(source, random)
    return mangled(source, random)


def check_program(source: str, record: bool = False, size: str = "auto") -> str:
    link = playground.LESSON.link(code=source, **playground.AS_IT_STANDS | {"size": size})
    try:
        result = link.run() if record else run(source)
    except BadInput:
        return "rejected"
    if record:
        check_page(View(link))
    assert result.outcome != "internal_error", result.message
    assert result.outcome.isidentifier()
    assert (result.line is None) == (result.outcome == "ok")
    return result.outcome if result.outcome in ("ok", "unsupported", "hang", "limit") else "error"


def check_timeline(source: str) -> str:
    """Any program can be given costs, and its timed schedule replays."""
    with suppress(BadInput):
        link = playground.as_timeline(
            playground.LESSON.link(code=source, **playground.AS_IT_STANDS)
        )
        check_page(View(link))
        result = link.run()
        assert run(source, schedule=result.schedule, **link.inputs).seconds == result.seconds
        return "accepted"
    return "rejected"


def check_page(view: View) -> None:
    """All that a page computes for its player must work, and fit in JSON."""
    assert json.loads(answer({"address": str(view), "room": "desk"}))["moments"]
    assert view.link.run().outcome != "internal_error", view.link.run().message


def address(random: Random) -> str:
    """A link with random settings, often mangled."""
    lesson = random.choice([*LESSONS.values(), playground.LESSON])
    query = lesson.preset(random.choice([*lesson.presets])).query
    for setting in random.sample((*lesson.settings, LANG), random.randint(0, 5)):
        options = getattr(setting, "options", ("true", "false", "none", ".", "a=1", "v1-ab3"))
        if isinstance(setting, Number):
            options = setting.low, setting.high, random.randint(setting.low, min(setting.high, 12))
        query[setting.name] = str(random.choice(options))
    text = f"{lesson.route}?{urlencode(query)}"
    return mangled(text, random) if random.random() < 0.4 else text


def check_link(address: str) -> str:
    try:
        view = parse_view(address)
    except ValueError:
        return "rejected"
    assert parse_view(str(view)).link.program == view.link.program
    with suppress(BadInput):
        if view.link.lesson is not mixing.LESSON:
            check_page(view)
    return "accepted"


def records(random: Random) -> bytes:
    """A small TFRecord file, with damage inside its records, around them, or to its compression."""

    def damaged(data: bytes, chance: float) -> bytes:
        if random.random() > chance:
            return data
        start, noise = random.randint(0, len(data)), random.randbytes(random.randint(0, 3))
        return data[:start] + noise + data[random.choice([start, start + 1, len(data)]) :]

    def record() -> bytes:
        example = message_class("SequenceExample")()
        for name in random.sample(_FEATURES, random.randint(0, 3)):
            lists = example.feature_lists.feature_list
            feature = (
                lists[name].feature.add()
                if random.random() < 0.1
                else example.context.feature[name]
            )
            kind, values = random.choice([*_LISTS.items()])
            getattr(feature, kind).value.extend(
                random.choices(values, k=random.choice([1, 1, 0, 3]))
            )
        return damaged(example.SerializeToString(deterministic=True), 0.15)

    kinds = [record() for _ in range(random.randint(1, 4))]
    data = damaged(b"".join(map(frame, random.choices(kinds, k=random.randint(0, 12)))), 0.3)
    compressions: list[Callable[[bytes], bytes]] = [
        bytes,
        bytes,
        zlib.compress,
        partial(gzip.compress, mtime=0),
    ]
    compress = random.choice(compressions)
    return damaged(compress(data), 0.2)


def check_records(data: bytes) -> str:
    """Takes the file through all that an upload meets."""
    found = inspect(io.BytesIO(data))
    for words in description.summary, description.damage, description.table:
        words(found, Text("zh"))
    result = run(parsing_program(found, "own"), files={"own": data})
    assert result.outcome != "internal_error", result.message
    uploads = Uploads((Upload("own", data, found),))
    if readable := uploads.read_by("tfrecord"):
        check_page(View(LESSONS["tfrecord"].link(upload=True, uploads=readable)))
    for label in label_names([found]) if uploads.read_by("mixing") else ():
        with suppress(ValueError):  # The page words these.
            subject = mixing.uploaded(mixing.LESSON.link().values, label, labelling([data], label))
            overview(subject.data, subject.pipeline)
    return "rejected" if found.damage else "accepted"


def check_schedule(schedule: str) -> str:
    try:
        return run(_RACY, schedule=schedule).outcome
    except ValueError:
        return "rejected"


TARGETS: dict[str, tuple[Callable[[Random], Any], Callable[[Any], str]]] = {
    "program": (program, check_program),
    "recorded": (program, lambda source: check_program(source, record=True)),
    "small": (program, lambda source: check_program(source, record=True, size="small")),
    "timeline": (program, check_timeline),
    "link": (address, check_link),
    "records": (records, check_records),
    "schedule": (lambda r: mangled(run(_RACY).schedule, r), check_schedule),
}


@click.command(help=__doc__)
@click.option("--seconds", default=60.0, type=click.FloatRange(0), help="How long to go on.")
@click.option("--seed", default=0, help="Decides the inputs.")
@click.option("--only", type=click.Choice(list(TARGETS)), multiple=True, help="[default: all]")
def main(seconds: float, seed: int, only: tuple[str, ...]) -> None:
    warnings.simplefilter("ignore")  # Python warns of much that is in a mangled program.
    deadline, tally, faults = time.monotonic() + seconds, Counter[str](), set()
    while time.monotonic() < deadline:
        for name in only or TARGETS:
            make, check = TARGETS[name]
            text = make(Random(f"{seed}/{tally.total()}"))
            try:
                tally[f"{name} {check(text)}"] += 1
            except Exception as error:
                tally[f"{name} fault"] += 1
                if repr(error) not in faults:
                    faults.add(repr(error))
                    click.echo(f"{name}: {text!a}\n{traceback.format_exc(-3)}")
    for name, count in sorted(tally.items()):
        click.echo(f"{count:8} {name}")
    if faults:
        raise click.ClickException(f"{len(faults)} different faults")


if __name__ == "__main__":
    main()
