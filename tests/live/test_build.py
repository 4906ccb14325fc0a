import io
import os
import zipfile
from hashlib import sha256

import google_crc32c
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from pipeline_core.cli import main
from pipeline_core.lessons.links import parse_view
from pipeline_core.live import crc32c
from pipeline_core.live.downloads import BuildError, Pinned, fetched


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    """An empty cache, and a pip whose settings let it look only in this folder."""
    (folder := tmp_path / "wheels").mkdir()
    monkeypatch.setenv("BATCHSCOPE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    return folder


def wheel():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(
            "tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1"
        )
        archive.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any")
    return data.getvalue()


@pytest.mark.slow
def test_a_download_obeys_pips_settings_and_is_checked_and_kept(wheels):
    (file := wheels / "tiny-1-py3-none-any.whl").write_bytes(data := wheel())
    with pytest.raises(BuildError, match="wrong checksum"):
        fetched(Pinned("tiny==1", "0" * 64))
    pinned = Pinned("tiny==1", sha256(data).hexdigest())
    assert fetched(pinned) == data
    file.unlink()
    assert fetched(pinned) == data
    (wheels.parent / "cache" / pinned.sha256).write_bytes(b"damaged")
    with pytest.raises(BuildError, match=r"(?s)Could not download tiny==1.*No matching"):
        fetched(pinned)


@pytest.mark.parametrize(
    ("npm", "complaint"),
    [(None, "needs npm, which is not on PATH"), ("echo offline >&2; exit 1", "npm said:\noffline")],
)
def test_a_failed_build_says_why_and_leaves_the_folder_whole(wheels, monkeypatch, npm, complaint):
    (site := wheels.parent / "site").mkdir()
    (site / "index.html").write_text("old")
    if npm:
        (wheels / "npm").write_text(f"#!/bin/sh\n{npm}\n")
        (wheels / "npm").chmod(0o755)
    monkeypatch.setenv("PATH", str(wheels))
    done = CliRunner().invoke(main, ["site", "--live", "-o", str(site)])
    assert (done.exit_code, complaint in done.output) == (1, True)
    assert (os.listdir(site), (site / "index.html").read_text()) == (["index.html"], "old")


def test_a_cache_that_cannot_be_made_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("BATCHSCOPE_CACHE", str(tmp_path / "file" / "cache"))
    with pytest.raises(BuildError, match="Set BATCHSCOPE_CACHE"):
        fetched(Pinned("tiny==1", "0" * 64))


@given(st.binary())
def test_the_checksum_in_plain_python_is_that_of_the_library(data):
    assert crc32c.value(data) == google_crc32c.value(data)


@pytest.mark.parametrize(
    ("prefix", "route"),
    [("https://host/a/shuffle.html", "shuffle"), ("https://host/playground.html#", "playground")],
)
def test_the_commands_take_the_live_sites_links(prefix, route):
    assert str(parse_view(f"{prefix}?lang=zh&step=3")) == f"{route}?lang=zh&step=3"
