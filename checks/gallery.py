"""Redraws the pictures of the README and the docs.

With --check, fails if an export is stale or a screenshot is missing. A screenshot's pixels are
never compared, because browsers and fonts differ between machines.
"""

import tempfile
import tomllib
from pathlib import Path

import click
from PIL import Image, ImageChops, ImageSequence

from checks import app
from pipeline_core.cli import main as batchscope

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
_NOISE = 48  # Another version of the renderer may smooth an edge a little differently.


def alike(first: Path, second: Path) -> bool:
    with Image.open(first) as a, Image.open(second) as b:
        facts = [
            (i.size, getattr(i, "n_frames", 1), i.info.get("Source"), i.info.get("comment"))
            for i in (a, b)
        ]
        frames = zip(ImageSequence.Iterator(a), ImageSequence.Iterator(b), strict=True)
        changes = (ImageChops.difference(x.convert("RGB"), y.convert("RGB")) for x, y in frames)
        return facts[0] == facts[1] and not any(
            change.point(lambda value: value > _NOISE).getbbox() for change in changes
        )


def export(name: str, arguments: list[str], check: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        fresh, kept = Path(scratch, name), FOLDER / name
        batchscope(["export", *arguments, "-o", str(fresh)], standalone_mode=False)
        if kept.exists() and alike(kept, fresh):
            return
        if check:
            raise click.ClickException(f"{name} is stale. Run make gallery.")
        kept.write_bytes(fresh.read_bytes())


def take_screenshots(links: dict[str, str]) -> None:
    if app.CHROMIUM is None:
        raise click.ClickException("The screenshots need Chromium on PATH.")
    with app.serving() as server, app.chromium() as browser:
        page = browser.new_page(viewport=app.LAPTOP, color_scheme="light", reduced_motion="reduce")
        for name, link in links.items():
            page.goto(f"{server.url}/{link}")
            page.wait_for_selector(".player[data-room=desk]")
            page.wait_for_selector("[data-test-script-state=notRunning]")
            page.wait_for_load_state("networkidle")  # The fonts come last.
            page.screenshot(path=FOLDER / name, animations="disabled")


@click.command(help=__doc__)
@click.option("--check", is_flag=True)
def main(check: bool) -> None:
    links = tomllib.loads((FOLDER / "gallery.toml").read_text(encoding="utf-8"))
    for name, link in links["exports"].items():
        export(name, link.split(), check)
    if not check:
        take_screenshots(links["screenshots"])
    for name in links["screenshots"]:
        if not (FOLDER / name).exists():
            raise click.ClickException(f"{name} is missing. Run make gallery.")


if __name__ == "__main__":
    main()
