"""`show` and `%%batchscope`, in a real JupyterLab."""

import json
import os
import sys

import pytest
from playwright.sync_api import expect

import pipeline_core
from checks import app

CELLS = [
    "from pipeline_core import show\nshow('shuffle?n=6')\nshow('batch', lang='zh')",
    "%%batchscope schedule_seed=1\nfor x in tf.data.Dataset.range(5).batch(BATCH_SIZE):\n"
    "    print('</script>', x.numpy())",
]


@pytest.fixture
def lab(tmp_path):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    cells = [cell | {"id": f"cell{n}", "source": source} for n, source in enumerate(CELLS)]
    notebook = {"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 5}
    (tmp_path / "a.ipynb").write_text(json.dumps(notebook))
    folders = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA")}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += ["--IdentityProvider.token=", f"--ServerApp.root_dir={tmp_path}"]
    # These would ask other hosts for news and extensions.
    command += ["--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--port"]
    with app.serving(command, "api/status", os.environ | folders) as server:
        yield server.url


def players(page):
    expect(page.locator(".jp-OutputArea iframe")).to_have_count(3, timeout=90_000)
    return [page.frame_locator(".jp-OutputArea iframe").nth(n).locator(".player") for n in range(3)]


def test_players_keep_apart_need_no_network_and_survive_saving(visit, lab, tmp_path):
    page = visit("lab/tree/a.ipynb", base=lab, viewport={"width": 1366, "height": 3000})
    expect(page.get_by_text("| Idle")).to_be_visible(timeout=90_000)
    page.get_by_role("menuitem", name="Run").click()
    page.get_by_text("Run All Cells", exact=True).click()
    shuffle, batch, own = players(page)
    expect(own.locator(".printout")).to_contain_text("</script> [0 1 2 3]")
    expect(page.frame_locator("iframe").last.locator(".notes")).to_contain_text("In its place: 4")
    for _ in range(2):
        shuffle.press("ArrowRight")
    expect(shuffle).to_have_attribute("data-step", "2")
    expect(batch).to_have_attribute("data-step", "0")
    expect(batch).to_have_attribute("lang", "zh-Hans")
    expect(page.locator(".jp-OutputArea img:visible")).to_have_count(0)
    assert own.evaluate("() => document.documentElement.scrollHeight <= innerHeight")

    with page.expect_response(lambda r: r.request.method == "PUT" and "contents/" in r.url):
        page.locator("[data-jp-item-name=save]").click()
    page.reload()
    shuffle, _, _ = players(page)
    shuffle.press("End")
    expect(shuffle.locator(".printout")).to_contain_text("tf.Tensor")

    # A notebook that somebody else has changed is not trusted, and shows the pictures.
    changed = (
        (tmp_path / "a.ipynb").read_text().replace("n=6')", "n=7')").replace("seed=1", "seed=2")
    )
    (tmp_path / "b.ipynb").write_text(changed.replace('"trusted": true', '"trusted": false'))
    other = visit(
        "lab/workspaces/b/tree/b.ipynb", base=lab, viewport={"width": 1366, "height": 3000}
    )
    expect(other.locator(".jp-OutputArea img:visible")).to_have_count(3)


@pytest.mark.parametrize(
    ("source", "parameters", "complaint"),
    [
        ("shufle?n=4", {}, "not a link to a lesson"),
        ("shuffle", {"n": 0}, "n must be"),
        ("print(1)", {"language": "zh"}, "no setting “language”"),
        ("tfrecord?upload=true", {}, "uploaded files"),
    ],
)
def test_a_mistake_is_named(source, parameters, complaint):
    with pytest.raises(ValueError, match=complaint):
        pipeline_core.show(source, **parameters)
