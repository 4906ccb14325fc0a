"""The player as plain HTML: one self-contained file, or a site of every preset."""

from dataclasses import replace
from html import escape
from itertools import groupby
from string import Template

from pipeline_core.export import fonts
from pipeline_core.lessons.presets import all_presets, presets
from pipeline_core.lessons.view import View
from pipeline_core.paths import asset
from pipeline_core.picture.scene import LESSON_ROOMS
from pipeline_core.player import playground, scripts
from pipeline_core.player.elements import explanation
from pipeline_core.player.markup import Html, paragraphs, tag
from pipeline_core.player.notes import Note
from pipeline_core.player.payload import payload
from pipeline_core.player.screen import encoded
from pipeline_core.progress import Progress
from pipeline_core.text import LANGUAGES, Text


def _document(text: Text, title: str, header: str, body: str, head: str) -> str:
    return Template(asset("offline.html")).substitute(
        lang=text("language_tag"),
        title=escape(title),
        head=head,
        sans=fonts.SANS_STACK,
        mono=fonts.MONO_STACK,
        header=header,
        body=body,
    )


def _header(title: str, nav: str) -> str:
    return f"<header><h1>{escape(title)}</h1><nav>{nav}</nav></header>"


def _title(view: View) -> str:
    """A preset's own, or else the lesson's with what sets this run apart."""
    link, text = view.link, Text(view.lang)
    if preset := presets(text).get(link):
        return preset
    lesson = text(f"{link.lesson.route}.title")
    own = [f"{name}={shown}" for name, shown in link.settings.items() if name in link.query]
    return lesson if link.pasted else f"{lesson} ({', '.join(own)})".removesuffix(" ()")


def _lesson(view: View, title: str, head: str, nav: str | None, caption: str = "") -> str:
    """With None as its `nav`, the page has nothing but the player and its caption."""
    view = replace(view, manual=False)  # Each choice would need a server to run it.
    text, route = Text(view.lang), view.link.lesson.route
    # An escaped "<" keeps a program's strings from ending the script.
    data = encoded(payload(view, LESSON_ROOMS))
    body = Template(asset("offline_player.html")).substitute(
        css=scripts.player().css,
        player=scripts.player().html,
        script=scripts.bundle("mount_offline.js"),
        data=data.replace("<", "\\u003c"),
    )
    body += _notes(view) if view.link.pasted else ""
    body += f"<p>{escape(caption)}</p>" * bool(caption)
    head = f'<meta name="batchscope-link" content="{escape(str(view))}">\n{head}'
    head += f"<style>html:root {{ color-scheme: {view.theme}; }}</style>" * bool(view.theme)
    if nav is None:
        return _document(text, title, "", body, head)
    settings = f'<p class="settings">{escape(view.link.caption)}</p>'
    body = f"{settings}{body}<article>{explanation(route, text)}</article>"
    return _document(text, title, _header(title, nav), body, head)


def _notes(view: View) -> Html:
    """What the playground would say of the program, such as what it had to assume."""
    text = Text(view.lang)

    def item(note: Note) -> Html:
        line = tag("b", text("site.line", line=note.line)) if note.line else None
        value = tag("code", note.setting.value) if note.setting else None
        return tag("li", line, note.title, " ", value, note.advice * (note.kind == "finding"))

    # The player shows an error itself.
    items = [item(note) for note in playground.notes(view.link, text) if note.kind != "error"]
    return tag("ul.notes", items) if items else Html()


def page(view: View, bare: bool = False, caption: str | None = None) -> str:
    """A page that works from disk, with no network."""
    slot = "<!--fonts-->"
    html = _lesson(view, _title(view), slot, None if bare else "", caption or "")
    return html.replace(slot, f"<style>{fonts.embedded(html)}</style>", 1)


def site(progress: Progress) -> dict[str, bytes]:
    """The files of a static site, by name. English is at the top, other languages in folders."""
    files: dict[str, str] = {}
    folders = {lang: "" if lang == LANGUAGES[0] else f"{lang}/" for lang in LANGUAGES}
    for lang, folder in folders.items():
        text, up = Text(lang), "../" * bool(folder)
        entries, head = list(all_presets(text)), f'<link rel="stylesheet" href="{up}fonts.css">'

        def nav(name: str, up: str = up, text: Text = text) -> str:
            links = [("index.html", text("site.index"))]
            links += [(up + f + name, Text(other)("language_name")) for other, f in folders.items()]
            return "".join(f'<a href="{href}">{label}</a>' for href, label in links)

        for route, preset, title, _, link in entries:
            name = f"{route}-{preset}.html"
            progress(len(files) / ((len(entries) + 2) * len(folders)))
            full = title if route == "examples" else f"{text(f'nav.{route}')}: {title}"
            files[folder + name] = _lesson(View(link, lang), full, head, nav(name))
        body: str = paragraphs(text("site.lead"))
        for route, group in groupby(entries, lambda entry: entry.route):
            items = "".join(
                f'<li><a href="{route}-{name}.html">{escape(title)}</a> {escape(point)}</li>'
                for _, name, title, point, _ in group
            )
            body += f'<h2>{escape(text(f"{route}.title"))}</h2><ul class="index">{items}</ul>'
        title = text("start.title")
        header = _header(title, nav("index.html"))
        files[f"{folder}index.html"] = _document(text, title, header, body, head)
    files["fonts.css"] = fonts.embedded("".join(files.values()))
    files["fonts-licence.txt"] = asset("fonts/OFL.txt")
    return {name: contents.encode() for name, contents in files.items()}
