"""What a page shows around its component, as HTML that depends only on the language."""

from functools import cache
from typing import NamedTuple

from pipeline_core.documents import examples, prose, start
from pipeline_core.text import Text

GROUPS = start.GROUPS
PAGES = ("start", *(route for group in GROUPS.values() for route in group))


class Documents(NamedTuple):
    above: str = ""
    below: str = ""


@cache
def of_page(route: str, lang: str, in_browser: bool = False) -> Documents:
    text = Text(lang)
    match route:
        case "start":
            return Documents(start.opening(text), start.questions(text, in_browser))
        case "examples":
            return Documents(examples.page(text))
        case "mixing":
            return Documents()
    return Documents(below=prose.of_lesson(route, text))
