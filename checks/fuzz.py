"""Feeds mangled programs, links and schedules to the simulator, and fails on a fault of ours."""

import ast
import copy
import re
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from random import Random

import click

from checks import corpus
from pipeline_core import run
from pipeline_core.lessons.links import parse_link
from pipeline_core.lessons.presets import presets
from pipeline_core.text import Text

_VALUES = "0|-1|2|10**9|2**64|0.5|True|None|''|'a'|b''|[]|[[]]|()|{}|{1}|range(3)|len|int|..."
_CHARACTERS = "\n\t\r\0 ()[]{}:,.'\"\\#%&=?_-*019az\u00a0\u3000\ufeff\ud800中"
_RACY = "import random\nprint(random.random(), *set('abc'))"


@cache
def programs() -> list[str]:
    return [*(corpus.shown() | corpus.cases() | corpus.generated(60, 0)).values()]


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


def check_program(source: str, record: bool = False) -> str:
    result = run(source, record=record, assume=record)
    assert result.outcome != "internal_error", result.message
    assert result.outcome.isidentifier()
    assert (result.line is None) == (result.outcome == "ok")
    return result.outcome if result.outcome in ("ok", "unsupported", "hang", "limit") else "error"


def check_link(address: str) -> str:
    try:
        link = parse_link(address)
    except ValueError:
        return "rejected"
    assert parse_link(str(link)).program == link.program
    return "accepted"


def check_schedule(schedule: str) -> str:
    try:
        return run(_RACY, schedule=schedule).outcome
    except ValueError:
        return "rejected"


TARGETS: dict[str, tuple[Callable[[Random], str], Callable[[str], str]]] = {
    "program": (program, check_program),
    "recorded": (program, lambda source: check_program(source, record=True)),
    "link": (lambda r: mangled(str(r.choice([*presets(Text("en"))])), r), check_link),
    "schedule": (lambda r: mangled(run(_RACY).schedule, r), check_schedule),
}


@click.command(help=__doc__)
@click.option("--seconds", default=60.0, type=click.FloatRange(0), help="How long to go on.")
@click.option("--seed", default=0, help="Decides the inputs.")
def main(seconds: float, seed: int) -> None:
    deadline, tally, faults = time.monotonic() + seconds, Counter[str](), set()
    while time.monotonic() < deadline:
        for name, (make, check) in TARGETS.items():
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
