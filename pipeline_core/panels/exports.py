"""The dialog that exports what a page shows, and a link's QR code."""

import shlex
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from pipeline_core.export.options import (
    FORMATS,
    FOUR_WAYS,
    LONGEST_CAPTION,
    STAGES,
    STILLS,
    Options,
    figures_of,
    steps_in,
)
from pipeline_core.lessons.settings import THEME
from pipeline_core.lessons.view import View
from pipeline_core.panels.job import Job, Update
from pipeline_core.player import elements
from pipeline_core.player.markup import Html, joined, tag
from pipeline_core.progress import Progress
from pipeline_core.text import BadInput

_LONGEST_QR = 2000  # Characters. A denser code cannot be read from a screen.
_SCALES = "1", "2", "3", "4"
_WITH_FOUR_WAYS = "batch", "batch_join"


class _Choice(NamedTuple):
    view: View
    kind: str
    scale: int
    options: Options

    @property
    def file_name(self) -> str:
        figure, steps = self.options.figure, self.options.steps or (self.view.step,)
        if figure == FOUR_WAYS:
            return f"{figure}.{self.kind}"
        parts = [figure] if figure not in STAGES else steps if self.kind in STILLS else ()
        return "-".join(map(str, [self.view.link.lesson.route, *parts])) + f".{self.kind}"


def qr(job: Job) -> Iterator[Update]:
    import segno  # It loads much of the standard library, which no screen should wait for.

    if len(url := job.value("url")) > _LONGEST_QR:
        yield {"image": ""}
    else:
        yield {"image": segno.make_qr(url, error="l").svg_data_uri(light="white", omitsize=True)}


def export(job: Job) -> Iterator[Update]:
    text, route = job.text, job.link.lesson.route
    figures = [*job.quick(figures_of, job.view), *[FOUR_WAYS] * (route in _WITH_FOUR_WAYS)]
    figure = job.value("figure") if job.value("figure") in figures else figures[0]
    # The form is sent once, so that nothing that is being typed into it is lost.
    form = {} if job.value("kind") else {"form": _form(job, figures, figure)}
    yield {"parts": form | {"file": ""}}
    choice = _choice(job, figure)
    about = tag("p.soft", text(f"export.{choice.kind}"))
    if job.in_browser:
        command = tag("div.code-block", elements.copy_button(text), tag("pre", _command(choice)))
        yield {
            "parts": {
                "file": joined(about, elements.note("info", text("export.elsewhere")), command)
            }
        }
        return
    data = job.long("export.working", _exported, *choice[1:], choice.view)
    url = f"data:{FORMATS[choice.kind]};base64,{b64encode(data).decode()}"
    label = text("export.download", name=choice.file_name, size=-(-len(data) // 1000))
    download = tag("a.action.primary", label, href=url, download=choice.file_name)
    is_picture = FORMATS[choice.kind].startswith("image/")
    preview = tag(f"img.preview.{choice.view.theme or 'light'}", alt=text("export.preview"))
    yield {"parts": {"file": joined(about, download, preview if is_picture else None)}}


def _form(job: Job, figures: list[str], figure: str) -> Html:
    text = job.text

    def options(name: str, labels: dict[str, str], chosen: str) -> Html:
        title = text(f"export.{'format' if name == 'kind' else name}")
        return tag(
            f"div.field.{name}", title, elements.options(name, labels, chosen, aria_label=title)
        )

    def typed(name: str, **attributes: object) -> Html:
        entry = tag("input", type="text", name=name, autocomplete="off", **attributes)
        return tag(f"label.field.{name}", text(f"export.{name}"), entry)

    def switch(name: str) -> Html:
        return tag(
            f"label.{name}", tag("input", type="checkbox", name=name), text(f"export.{name}")
        )

    fields = (
        options("figure", {name: text(f"export.figures.{name}") for name in figures}, figure),
        options("kind", {kind: kind.upper() for kind in FORMATS}, "png"),
        options(
            "theme",
            {name: text(f"theme.{name}") for name in THEME.options},
            job.view.theme or "light",
        ),
        options("scale", {scale: f"{scale}×" for scale in _SCALES}, "1"),
        typed("steps", value=job.value("steps")),
        typed("caption", maxlength=LONGEST_CAPTION),
        switch("bare"),
        switch("sentence"),
    )
    # Enter submits a form of several fields only if it has a button for that.
    return tag("div.export-fields", fields, tag("button", hidden=True), data_submits=True)


def _choice(job: Job, figure: str) -> _Choice:
    """It leaves out the fields that the form hides."""
    kind, view, bare = job.value("kind", "png"), job.view, bool(job.value("bare"))
    if figure not in STAGES and kind not in (*STILLS, *["csv"] * (figure != FOUR_WAYS)):
        raise BadInput("export.no_format", {"kind": kind.upper()})
    steps = steps_in(job.value("steps")) if figure in STAGES and kind in (*STILLS, "html") else ()
    if len(steps) == 1:
        view, steps = replace(view, step=steps[0]), ()
    if (theme := job.value("theme", view.theme or "light")) != (view.theme or "light"):
        view = replace(view, theme=theme)
    caption = job.value("caption").strip() or ("" if bare and job.value("sentence") else None)
    scale = int(job.value("scale")) if kind == "png" and job.value("scale") in _SCALES else 1
    return _Choice(view, kind, scale, Options(figure, bare, caption, steps))


def _exported(kind: str, scale: int, options: Options, view: View, progress: Progress) -> bytes:
    from pipeline_core.export import formats  # Pyodide cannot load what this needs.

    if options.figure == FOUR_WAYS:
        return formats.export_four_ways(
            view.lang, kind, scale, view.theme, replace(options, figure=None)
        )
    return formats.export(view, kind, scale, progress, options)


def _command(choice: _Choice) -> str:
    view, _, scale, options = choice
    words = [str(view), f"--figure={options.figure}"][: 1 + (options.figure not in STAGES)]
    if options.figure == FOUR_WAYS:
        words = [FOUR_WAYS, f"--lang={view.lang}", f"--theme={view.theme or 'light'}"]
    words += [f"--steps={','.join(map(str, options.steps))}"] * bool(options.steps)
    words += [f"--scale={scale}"] * (scale > 1) + ["--bare"] * options.bare
    if (caption := options.caption) is not None:
        # Click would take a caption that begins with a dash for the next option.
        words.append(f"--caption={' ' * caption.startswith('-')}{caption}")
    return shlex.join(["batchscope", "export", *words, "-o", choice.file_name])
