"""Joins JavaScript modules, because a Streamlit component and an offline page take one script."""

import re
from functools import cache
from typing import NamedTuple

from pipeline_core.paths import asset

_IMPORT = re.compile(r'^import \{[\w\s,]+\} from "\./([\w.]+)";\n', re.MULTILINE)
_NAMED_EXPORT = re.compile(r"^export (?!default )", re.MULTILINE)


@cache
def bundle(entry: str) -> str:
    """A module of assets/scripts, after all the modules that it imports.

    They then share one scope, so their top-level names must differ, and `import` cannot use `as`.
    """
    sources: dict[str, str] = {}

    def add(name: str) -> None:
        source = asset(f"scripts/{name}")
        for imported in _IMPORT.findall(source):
            add(imported)
        sources.setdefault(name, _NAMED_EXPORT.sub("", _IMPORT.sub("", source)))

    add(entry)
    return "\n".join(sources.values())


class Component(NamedTuple):
    """Its script exports a function that mounts it, as Streamlit's components do."""

    name: str
    html: str
    css: str
    js: str


_PLAYER = "player transport controls guide what_if bottleneck panes rooms elements panels"


@cache
def _component(name: str, markup: str, styles: str) -> Component:
    shapes = [f"{each}.css" for each in ("stage", "timeline", "training", "ways")]
    css = "".join(map(asset, [*shapes, *(f"player/{each}.css" for each in styles.split())]))
    return Component(name, asset(f"player/{markup}.html"), css, bundle(f"mount_{name}.js"))


def player() -> Component:
    return _component("player", "player", _PLAYER)


def document() -> Component:
    return _component("document", "document", "player elements cards document")


def component_of(route: str) -> Component:
    """The playground's waits for `codemirror_script`, which a host sends once."""
    if route == "mixing":
        return _component("mixing", "mixing", "player controls elements panels cards mixing")
    if route == "playground":
        return _component("playground", "player", f"{_PLAYER} editor notes playground")
    return player()


def codemirror_script() -> str:
    return asset("codemirror/codemirror.min.js")
