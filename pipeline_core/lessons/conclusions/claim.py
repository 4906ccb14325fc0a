"""One statement about a run, and how it is put into words."""

from collections.abc import Iterable
from typing import Any

from pipeline_core.text import Text

_MOST_LISTED, _LISTED_OF_MORE = 12, 6


class Claim:
    """A key of the catalogue's [conclusion], and the facts that fill its blanks."""

    def __init__(self, key: str, **facts: Any) -> None:
        self.key, self.facts = key, facts


class _Items:
    """A list in a sentence. The blank `{x}` gives "1, 2, 3", and `{x:and}` gives "1, 2 and 3"."""

    def __init__(self, items: list[object], text: Text) -> None:
        self.items, self.text = [str(item) for item in items], text

    def __format__(self, style: str) -> str:
        items, text = self.items, self.text
        long, comma = len(items) > _MOST_LISTED, text("conclusion.list.comma")
        if style != "and":
            return ", ".join([*items[:_LISTED_OF_MORE], "…", items[-1]] if long else items)
        if long:
            first, more = comma.join(items[:_LISTED_OF_MORE]), len(items) - _LISTED_OF_MORE
            return text("conclusion.list.more", first=first, count=more)
        if len(items) == 1:
            return items[0]
        return text("conclusion.list.and", first=comma.join(items[:-1]), last=items[-1])


def sentences(claims: Iterable[Claim], text: Text) -> str:
    said = []
    for claim in claims:
        lists = {k: _Items(v, text) for k, v in claim.facts.items() if isinstance(v, list)}
        said.append(text(f"conclusion.{claim.key}", **claim.facts | lists))
    return text("step.space").join(said)
