"""A figure for each example of the three articles, in each language."""

from dataclasses import replace

from pipeline_core.export.formats import export, export_four_ways
from pipeline_core.export.options import Options
from pipeline_core.lessons.articles import ARTICLES, RESULTS, name_of
from pipeline_core.lessons.view import View
from pipeline_core.player.markup import plain
from pipeline_core.progress import Progress
from pipeline_core.text import LANGUAGES, Text


def figures(
    kind: str, scale: float, theme: str | None, options: Options, progress: Progress
) -> dict[str, bytes]:
    """By the name of its file. Unless it is bare, each has a caption that names its example."""
    files: dict[str, bytes] = {}
    for lang in LANGUAGES:
        text = Text(lang)
        for name, result in RESULTS.items():
            progress(len(files) / (len(LANGUAGES) * (len(RESULTS) + 1)))
            said = {
                part: plain(text(f"examples.results.{name}.{part}")) for part in ("title", "note")
            }
            caption = text("figure.example", article=name_of(result.article, text), **said)
            own = options if options.bare else replace(options, caption=caption)
            file = f"{lang}/article-{ARTICLES.index(result.article) + 1}-{name}.{kind}"
            files[file] = export(View(result.link, lang, theme=theme), kind, scale, options=own)
        files[f"{lang}/article-1-four_ways.{kind}"] = export_four_ways(
            lang, kind, scale, theme, options
        )
    return files
