"""The elements that panels and documents share. `assets/scripts/markup.js` makes them work."""

from collections.abc import Iterable, Mapping

from pipeline_core.player.markup import Content, Html, paragraphs, tag
from pipeline_core.player.panes import coloured
from pipeline_core.text import Text


def link_to(address: object, *label: Content, style: str = "link") -> Html:
    """It leads to another page, in the same language and theme."""
    return tag(f"a.{style}", *label, data_link=address)


def watch_button(address: object, label: Content, style: str = "action") -> Html:
    """It puts another run of this lesson on the stage."""
    return tag(f"button.{style}", label, type="button", data_watch=address)


def field_button(name: str, value: object, label: str) -> Html:
    """It asks for the panel again, with one field changed."""
    return tag("button.action", label, type="button", name=name, value=value)


def export_button(figure: str, text: Text) -> Html:
    return tag("button.link.export", text("export.open"), type="button", data_export=figure)


def note(kind: str, title: str, *more: str) -> Html:
    """A coloured box: "right", "error", "warning" or "info"."""
    return tag(
        f"div.note-box.{kind}",
        (tag("p", words) for words in (title, *more) if words),
        role="status",
    )


def hidden_fields(**values: object) -> Iterable[Html]:
    return (tag("input", type="hidden", name=name, value=value) for name, value in values.items())


def options(
    name: str, labels: Mapping[str, str], chosen: str = "", kind: str = "radio", **group: object
) -> Html:
    def option(value: str, label: str) -> Html:
        return tag(
            "label", tag("input", type=kind, name=name, value=value, checked=value == chosen), label
        )

    return tag("div.options-row", map(option, labels, labels.values()), role="group", **group)


def copy_button(text: Text) -> Html:
    """It copies the element after it."""
    return tag("button.link", text("panels.copy"), type="button", data_copy=text("panels.copied"))


def source_code(program: str, text: Text) -> Html:
    return tag("div.code-block", copy_button(text), tag("pre", Html("\n".join(coloured(program)))))


def table(headings: Iterable[str], rows: Iterable[Iterable[Content]]) -> Html:
    head = tag("thead", tag("tr", (tag("th", heading) for heading in headings)))
    body = tag("tbody", (tag("tr", (tag("td", cell) for cell in row)) for row in rows))
    return tag("div.table", tag("table", head, body), tabindex=0)


def explanation(route: str, text: Text) -> Html:
    """Its headings come directly below the page's title."""
    return paragraphs(text(f"{route}.explanation").replace("### ", "## "))
