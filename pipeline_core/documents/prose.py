"""Below a lesson: its explanation, and the pictures and tables that go with it."""

from collections.abc import Iterator

from pipeline_core.lessons.tfrecord import WAYS
from pipeline_core.player import elements
from pipeline_core.player.four_ways import Way, ways
from pipeline_core.player.markup import Content, Html, joined, paragraphs, tag
from pipeline_core.simulation import run
from pipeline_core.text import Text


def of_lesson(route: str, text: Text) -> Html:
    explanation = elements.explanation(route, text)
    extra = {"batch": _four_ways, "batch_join": _four_ways, "tfrecord": _migration}.get(route)
    return joined(tag("article.prose", explanation), extra(text) if extra else None)


def _four_ways(text: Text) -> Iterator[Content]:
    yield tag("h2", text("four_ways.title"))
    yield tag("p", text("four_ways.note"), " ", elements.export_button("four_ways", text))
    yield tag("div.ways", map(_way, ways(text.lang)))


def _way(way: Way) -> Html:
    """It scrolls sideways where shrinking would make its text too small."""
    width, height = way.size
    limits = f"max-width:{width * 1.15:.0f}px;min-width:{width * 0.93:.0f}px"
    box = f"0 0 {width} {height}"
    picture = tag(
        "svg.stage", Html(way.svg), role="img", aria_label=way.note, viewBox=box, style=limits
    )
    return tag(
        "figure", Html(way.caption), tag("div.scroll", picture, tabindex=0), tag("p", way.result)
    )


def _migration(text: Text) -> Iterator[Content]:
    """Queues against tf.data, and the three ways into a training step."""
    yield tag("h2", text("tfrecord.table_title"))
    yield tag("div.table.whole", paragraphs(text("tfrecord.table")), tabindex=0)
    yield tag("h2", text("tfrecord.ways.title"))
    yield paragraphs(text("tfrecord.ways.note"))
    cards = (
        tag(
            "section.card",
            paragraphs(text(f"tfrecord.ways.{way}")),
            elements.source_code(program, text),
            tag("p.soft", text("player.prints")),
            tag("pre", run(program).stdout),
        )
        for way, program in WAYS.items()
    )
    yield tag("div.columns", cards)
