"""Joins JavaScript modules, because a Streamlit component and an offline page take one script."""

import re
from functools import cache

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


def player_script() -> str:
    return bundle("mount_player.js")


@cache
def player_styles() -> str:
    parts = "player", "transport", "controls", "guide", "what_if", "bottleneck", "panes", "rooms"
    names = "stage", "timeline", "training", "ways", *(f"player/{part}" for part in parts)
    return "".join(asset(f"{name}.css") for name in names)


def playground_script() -> str:
    """It waits for `codemirror_script`, which a host sends once and not with every answer."""
    return bundle("mount_playground.js")


def codemirror_script() -> str:
    return asset("codemirror/codemirror.min.js")


@cache
def playground_styles() -> str:
    parts = "editor", "notes", "playground"
    return player_styles() + "".join(asset(f"player/{part}.css") for part in parts)
