"""The programs to compare, by name."""

import re
from pathlib import Path
from random import Random

from checks.pipelines import GENERATORS, Generators
from pipeline_core.lessons import mixing, playground
from pipeline_core.lessons.presets import presets
from pipeline_core.lessons.tfrecord import WAYS
from pipeline_core.text import Text

CASES = Path(__file__).with_name("cases")
PROGRAMS = Path(__file__).with_name("programs")

_FRAGMENTS = ("bare_line", "training", "pytorch")  # These presets are not whole programs.

Programs = dict[str, str]


def shown() -> Programs:
    """Every whole program that the pages offer."""
    programs = {f"preset/{link}": link.program for link in presets(Text("en"))}
    for lesson in playground.LESSON, mixing.LESSON:
        names = [name for name in lesson.presets if name not in _FRAGMENTS]
        links = {name: lesson.preset(name) for name in names}
        programs |= {f"{lesson.route}/{name}": link.program for name, link in links.items()}
    return programs | {f"way/{name}": source for name, source in WAYS.items()}


def whole(*kinds: str) -> Programs:
    paths = [path for kind in kinds for path in sorted((PROGRAMS / kind).glob("*.py.txt"))]
    return {
        f"{path.parent.name}/{path.name.partition('.')[0]}": path.read_text(encoding="utf-8")
        for path in paths
    }


def cases() -> Programs:
    """Every `.txt` file under `cases`, at any depth.

    A line `## name` begins a program. What precedes the first such line opens each of them.
    """
    programs = {}
    for path in sorted(CASES.rglob("*.txt")):
        topic = path.relative_to(CASES).with_suffix("").as_posix()
        opening, *parts = re.split(r"^## (.+)\n", path.read_text(encoding="utf-8"), flags=re.M)
        for name, body in zip(parts[::2], parts[1::2], strict=True):
            programs[f"{topic}/{name}"] = f"{opening.strip()}\n{body.strip()}\n"
    return programs


def generated(count: int, seed: int, generators: Generators = GENERATORS) -> Programs:
    """The generators take turns. A program depends on its name only, not on `count`."""
    kinds = list(generators)
    programs = {}
    for index in range(count):
        number, turn = divmod(index, len(kinds))
        name = f"{kinds[turn]}/{seed}/{number}"
        programs[name] = generators[kinds[turn]](Random(name))
    return programs
