"""The first page: what this is, and below a run that plays by itself, which lesson answers what."""

from pipeline_core.player.elements import link_to
from pipeline_core.player.markup import Html, joined, paragraphs, phrase, tag
from pipeline_core.text import Text

GROUPS = {
    "begin": ("tour",),
    "data": ("shuffle", "stage_order", "speed", "mixing"),
    "torch": ("dataloader", "sharding"),
    "queues": ("batch", "batch_join", "queue_runners", "tfrecord"),
    "own": ("playground", "examples"),
}


def opening(text: Text) -> Html:
    words = tag("div", tag("h1", text("start.title")), paragraphs(text("start.lead")))
    return tag("div.hero", words, link_to("tour", text("start.tour"), style="action.primary"))


def questions(text: Text, in_browser: bool) -> Html:
    def card(route: str) -> Html:
        title = tag("strong", f"{text(f'nav.{route}')} →")
        return link_to(route, title, tag("p", phrase(text(f"{route}.question"))), style="card")

    sections = (
        tag(
            "section",
            tag("h2", text(f"start.{group}.title")),
            paragraphs(text(f"start.{group}.who")),
            tag("div.questions", map(card, routes)),
        )
        for group, routes in list(GROUPS.items())[1:]
    )
    remarks = ["start.truth", *["site.about"] * in_browser]
    return joined(sections, (tag("p.soft", phrase(text(remark))) for remark in remarks))
