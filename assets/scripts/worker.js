// A web worker of the live site: it starts Python, and then runs one job at a time.

import { startPyodide } from "./start_pyodide.js";

const REPORT_MS = 100;

let pyodide;
let worker;

// A busy worker gets no messages, and shared memory needs special headers. So the page revokes the
// URL of a Blob to stop a job.
function isAlive(url) {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", url, false);
    request.send();
    return true;
  } catch {
    return false;
  }
}

async function start(runtime) {
  pyodide = await startPyodide(runtime);
  worker = pyodide.pyimport("pipeline_core.live.worker");
  worker.prepare();
}

async function runJob({ request, files, held, alive }) {
  const read = async (file) => [file.name, new Uint8Array(await file.arrayBuffer())];
  let due = performance.now() + REPORT_MS;
  const isWanted = (label, share) => {
    if (performance.now() < due) return true;
    due = performance.now() + REPORT_MS;
    postMessage({ progress: [label, share] });
    return isAlive(alive);
  };
  const send = (update) => postMessage({ update });
  const share = (bytes) => postMessage({ uploads: bytes.toJs() });
  const contents = pyodide.toPy(await Promise.all(files.map(read)));
  if (held) worker.hold(held);
  worker.run(JSON.stringify(request), contents, send, share, isWanted);
  contents.destroy();
}

self.onmessage = async ({ data }) => {
  try {
    await (data.runtime ? start(data.runtime) : runJob(data));
    postMessage({ free: true });
    worker.collect_garbage();
  } catch (error) {
    console.error(error);
    // Chromium and Firefox each have their own error for a full stack.
    const isTooDeep = ["RangeError", "InternalError"].includes(error.name);
    postMessage({ failed: isTooDeep ? "too_deep" : "crashed" });
  }
};
