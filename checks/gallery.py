"""Exports the pictures of the README and the docs. With --check, fails if one is stale."""

import tempfile
import tomllib
from pathlib import Path

import click
from PIL import Image, ImageChops, ImageSequence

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


@click.command(help=__doc__)
@click.option("--check", is_flag=True)
def main(check: bool) -> None:
    links = tomllib.loads((FOLDER / "gallery.toml").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as scratch:
        for name, link in links.items():
            fresh, kept = Path(scratch, name), FOLDER / name
            batchscope(["export", link, "-o", str(fresh)], standalone_mode=False)
            if kept.exists() and alike(kept, fresh):
                continue
            if check:
                raise click.ClickException(f"{name} is stale. Run make gallery.")
            kept.write_bytes(fresh.read_bytes())


if __name__ == "__main__":
    main()
