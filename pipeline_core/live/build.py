"""All files of the live site. Its pages are one small shell, which `site.js` fills."""

from hashlib import sha256
from html import escape
from itertools import product
from string import Template, printable
from urllib.parse import quote

from pipeline_core import documents
from pipeline_core.export import fonts
from pipeline_core.lessons.links import ROUTES
from pipeline_core.lessons.settings import UPLOAD
from pipeline_core.live import precomputed, runtime
from pipeline_core.live.precomputed import packed
from pipeline_core.paths import asset
from pipeline_core.player import scripts
from pipeline_core.player.elements import link_to
from pipeline_core.player.markup import Html, joined, tag
from pipeline_core.player.payload import entries
from pipeline_core.player.screen import encoded
from pipeline_core.progress import Progress
from pipeline_core.text import LANGUAGES, Text, catalogue

_FOLDER = "batchscope"  # For all but the pages.
_DEMO = "shuffle"  # The start page plays this lesson.


def site(progress: Progress) -> dict[str, bytes]:
    """By name. Raises BuildError."""
    python = runtime.files(lambda share: progress(share / 3))
    files = {f"python/{name}": data for name, data in python.items()} | _scripts_and_styles()
    pages = list(product(documents.PAGES, LANGUAGES))
    for number, (route, lang) in enumerate(pages):
        progress((1 + 2 * number / len(pages)) / 3)
        files |= _page(route, lang)
    # Each request carries the version, so that a browser's cache never mixes two builds.
    version = sha256(b"".join(files.values())).hexdigest()[:12]
    manifest = {
        "languages": LANGUAGES,
        "components": {route: _component(route) for route in documents.PAGES},
        "takeFiles": [route for route in ROUTES if UPLOAD in ROUTES[route].settings],
        "python": {name: len(data) for name, data in python.items() if name.endswith(".bin")},
    }
    shells = {
        f"{route}.html": _shell(route, version, encoded(manifest)) for route in documents.PAGES
    }
    shells["index.html"] = shells["start.html"]
    return {f"{_FOLDER}/{name}": data for name, data in files.items()} | shells


def _component(route: str) -> str | None:
    return scripts.component_of(route).name if route in (*ROUTES, "start") else None


def _scripts_and_styles() -> dict[str, bytes]:
    files = {name: scripts.bundle(name) for name in ("site.js", "worker.js")}
    for name, html, css, js in {scripts.document(), *map(scripts.component_of, ROUTES)}:
        markup = encoded(f"<style>{css}</style>{html}")
        files[f"{name}.js"] = f"{js}\nexport const markup = {markup};\n"
    latin = printable + "".join(catalogue("en").values())
    files["site.css"] = fonts.embedded(latin) + asset("live/site.css")
    files |= {
        "codemirror.js": scripts.codemirror_script(),
        "fonts-licence.txt": asset("fonts/OFL.txt"),
    }
    return {name: files[name].encode() for name in sorted(files)}


def _page(route: str, lang: str) -> dict[str, bytes]:
    """What a page says in one language, and the files of its precomputed answers."""
    text = Text(lang)
    answers = precomputed.of_page(route if route in ROUTES else _DEMO, lang)
    page = documents.of_page(route, lang, in_browser=True)._asdict() | {
        "title": _title(route, text),
        "tag": text("language_tag"),
        "navigation": _navigation(route, text),
        "words": entries(lang, "live.") | {"crashed": text("problem.crashed")},
        "answers": answers.names,
    }
    return answers.files | {f"pages/{route}.{lang}.bin": packed(page)}


def _title(route: str, text: Text) -> str:
    return f"{text(f'nav.{route}')} · Batchscope"


def _navigation(here: str, text: Text) -> Html:
    def group(name: str, routes: tuple[str, ...]) -> Html:
        has_title = f"nav.{name}" in text
        title = (
            tag("span", text(f"nav.{name}"), title=text(f"start.{name}.who")) if has_title else None
        )
        links = (
            tag("a", text(f"nav.{r}"), data_link=r, aria_current=r == here and "page")
            for r in routes
        )
        return tag("div.group", title, links)

    other = next(lang for lang in LANGUAGES if lang != text.lang)
    switches = [("lang", other, Text(other)("language_name"))]
    switches += [("theme", theme, text(f"theme.{theme}")) for theme in ("light", "dark")]
    return joined(
        link_to("start", "Batchscope", style="home"),
        tag("div.routes", map(group, documents.GROUPS, documents.GROUPS.values())),
        (tag("button", label, name=name, value=value) for name, value, label in switches),
    )


def _shell(route: str, version: str, manifest: str) -> bytes:
    said = [
        tag("p", Text(lang)("live.needs_server"), lang=Text(lang)("language_tag"))
        for lang in LANGUAGES
    ]
    html = Template(asset("live/shell.html")).substitute(
        title=escape(_title(route, Text("en"))),
        icon=escape(f"data:image/svg+xml,{quote(asset('icon.svg'))}"),
        folder=_FOLDER,
        version=version,
        manifest=manifest,
        needs_server=joined(said),
    )
    return html.encode()
