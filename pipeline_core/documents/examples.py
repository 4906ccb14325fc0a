"""For each article: its results beside the simulated ones, then what it gets wrong."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from pipeline_core.lessons.articles import ARTICLES, ERRATA, RESULTS, SOURCES, name_of
from pipeline_core.player.elements import link_to
from pipeline_core.player.markup import Content, Html, paragraphs, phrase, tag
from pipeline_core.text import Text


def page(text: Text) -> Html:
    holds = {name: result.holds(result.link.run()) for name, result in RESULTS.items()}
    facts = {"agree": sum(holds.values()), "total": len(holds), "errors": len(ERRATA)}
    topics = (tag("a.link", text(f"examples.topics.a{a}"), href=f"#article-{a}") for a in ARTICLES)
    intro = tag(
        "aside.intro",
        tag("p.kicker", text("examples.kicker")),
        tag("h1", text("examples.title")),
        paragraphs(text("examples.lead", **facts)),
        tag("ol.steps", (tag("li", topic) for topic in topics)),
        tag("p.soft", phrase(text("examples.remarks"))),
    )
    cards = (_cards(article, holds, text) for article in ARTICLES)
    return tag("div.card-page", intro, tag("div.cards", cards))


def _cards(article: str, holds: dict[str, bool], text: Text) -> Iterator[Html]:
    results = (_result(n, holds[n], text) for n, r in RESULTS.items() if r.article == article)
    yield tag("section.card.article", _heading(article, text), results, id=f"article-{article}")
    errata = (_erratum(name, text) for name, (source, _) in ERRATA.items() if source == article)
    title = tag("h3", text("examples.errata_title", name=name_of(article, text)))
    yield tag("section.card.article", title, errata)


def _heading(article: str, text: Text) -> Iterator[Html]:
    """The article's own title, above its translation in any other language."""
    original, translated = (said(f"examples.titles.a{article}") for said in (Text("zh"), text))
    yield tag("p.kicker", name_of(article, text))
    yield tag("h2", original, lang="zh-Hans")
    if translated != original:
        yield paragraphs(translated)
    if sources := SOURCES.get(article):
        first, second = (f"[{urlsplit(url).hostname}]({url})" for url in sources)
        yield tag("p.soft", phrase(text("examples.sources", first=first, second=second)))


def _captioned(key: str, content: Content, text: Text) -> Html:
    return tag("div", tag("p.soft", text(f"examples.{key}")), content)


def _result(name: str, holds: bool, text: Text) -> Html:
    result, key = RESULTS[name], f"examples.results.{name}"
    verdict = "differs" if not holds else "confirmed" if result.claim else "matches"
    heading = tag(
        "div.row",
        tag("strong", phrase(text(f"{key}.title"))),
        tag(f"span.agreement.{verdict}", text(f"examples.{verdict}")),
        link_to(result.link, text("examples.watch")),
    )
    if result.claim:
        theirs = _captioned("claimed", paragraphs(text(f"{key}.claim")), text)
    else:
        theirs = _captioned(
            "published" if result.published else "measured", tag("pre", result.printed), text
        )
    ours = _captioned("simulated", tag("pre", result.link.run().stdout), text)
    return tag("div.result", tag("div", heading, paragraphs(text(f"{key}.note"))), theirs, ours)


def _erratum(name: str, text: Text) -> Html:
    parts = (
        _captioned(p, paragraphs(text(f"examples.errata.{name}.{p}")), text)
        for p in ("claim", "truth")
    )
    return tag("div.erratum", parts, link_to(ERRATA[name][1], text("examples.watch")))
