"""Where the app's files are."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries app.py, pages/ and assets/ inside the package; a checkout has them beside it.
ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
ASSETS = ROOT / "assets"


@cache
def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")
