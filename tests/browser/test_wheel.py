import subprocess
import sys
import zipfile

from playwright.sync_api import expect

from checks import app
from pipeline_core.paths import ROOT


def test_the_wheel_serves_a_deep_link_from_any_folder(visit, tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    [wheel], site = tmp_path.glob("*.whl"), tmp_path / "site"
    zipfile.ZipFile(wheel).extractall(site)
    start = (
        f"import sys; sys.path.insert(0, {str(site)!r}); from pipeline_core import cli, paths; "
        "assert paths.ROOT.name == '_app'; cli.main()"
    )
    with app.serving([sys.executable, "-c", start, "--no-browser", "--port"]) as server:
        page = visit("batch_join?lang=zh&step=3", base=server.url)
        expect(page.locator(".player")).to_have_attribute("data-step", "3")
