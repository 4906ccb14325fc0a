"""Runs Python in Chromium as the live site does: in a web worker, from the site's own files."""

import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from checks import app
from pipeline_core.live import runtime
from pipeline_core.player.scripts import bundle
from pipeline_core.progress import silent

_WORKER = """
let pyodide;
onmessage = async ({ data }) => {
  try {
    pyodide ??= await startPyodide(data.files);
    postMessage({ value: pyodide.runPython(data.code) });
  } catch (error) {
    postMessage({ error: String(error.message) });
  }
};
"""
_PAGE = """
const worker = new Worker("worker.js", { type: "module" });
let files = downloadRuntime(SIZES, (name) => name, () => {});
window.runPython = async (code) => {
  worker.postMessage({ code, files: await files });
  files = null;
  return new Promise((done) => (worker.onmessage = ({ data }) => done(data)));
};
"""


@contextmanager
def pyodide() -> Iterator[Callable[[str], str]]:
    """Gives a function that runs Python source, and returns its last expression."""
    files = runtime.files(silent)
    sizes = {name: len(data) for name, data in files.items() if name.endswith(".bin")}
    script = bundle("download.js") + _PAGE.replace("SIZES", json.dumps(sizes))
    files["index.html"] = f"<script>{script}</script>".encode()
    files["worker.js"] = (bundle("start_pyodide.js") + _WORKER).encode()
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            Path(folder, name).write_bytes(data)
        with app.serving_files(Path(folder)) as url, app.chromium() as browser:
            page = browser.new_page()
            page.goto(url)

            def run_python(code: str) -> str:
                answer = page.evaluate("runPython", code)
                if "error" in answer:
                    raise RuntimeError(answer["error"])
                return str(answer.get("value"))

            yield run_python
