"""The catalogue of everything that is said on screen, in each language."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from pipeline_core.paths import ASSETS

LANGUAGES = ("en", "zh")


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


@cache
def catalogue(lang: str) -> dict[str, str]:
    import tomllib  # A run that has nothing to report starts sooner without it.

    files = sorted((ASSETS / "text" / lang).glob("*.toml"))
    tables = [tomllib.loads(file.read_text(encoding="utf-8")) for file in files]
    return {key: value for table in tables for key, value in _flattened(table)}


class Text:
    def __init__(self, lang: str) -> None:
        self.lang = lang

    def __call__(self, key: str, /, **facts: object) -> str:
        """The entry, filled in. For a count of 1, an entry `key_one` is used if there is one."""
        if facts.get("count") == 1 and f"{key}_one" in self:
            key += "_one"
        return catalogue(self.lang)[key].format(**facts)

    def __contains__(self, key: str) -> bool:
        return key in catalogue(self.lang)


class BadInput(ValueError):
    """An error that can be told in each language. Its arguments are a key and its facts."""

    def describe(self, text: Text) -> str:
        key, facts = self.args
        return text(key, **facts)

    def __str__(self) -> str:
        return self.describe(Text("en"))
