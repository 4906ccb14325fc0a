// The live site's host for jobs: web workers that each run Python.

import { downloadRuntime } from "./download.js";
import { finishJob, jobs } from "./jobs.js";
import { MANIFEST, siteFile } from "./site_files.js";

// One is always left for the screen. Each takes about 150 MB.
const MOST_WORKERS = 3;
// Once all workers have been busy for so long, another is started.
const SPARE_AFTER_MS = 600;
// A job that is told to stop and does not, such as an endless program, loses its worker.
const GRACE_MS = 1500;

const isScreen = (job) => job.request.name === "screen" && !job.idle;
const urgency = (job) => (isScreen(job) ? 2 : job.idle ? 0 : 1);

export class PythonPool {
  // Each has its `thread`, whether it is `free`, its `job`, and the `uploads` that it holds.
  workers = [];
  // The jobs that were not precomputed, and wait for a worker.
  waiting = new Set();
  // The share of the runtime that has arrived.
  downloaded = 0;
  // The key of the words that say why there is no Python.
  failure = typeof WebAssembly === "object" ? undefined : "no_webassembly";
  // The visitor's files, as Python has pickled them, and how often they have changed.
  uploads;
  version = 0;

  // `words` gives the page's words in its current language.
  constructor(words) {
    this.words = words;
  }

  // After a failed download, a new job tries again.
  start() {
    if (this.failure === "no_download") this.failure = this.runtime = undefined;
    if (this.failure || this.runtime !== undefined) return;
    this.runtime = null;
    const report = (share) => {
      this.downloaded = share;
      this.reportWaiting();
    };
    downloadRuntime(MANIFEST.python, (name) => siteFile(`python/${name}`), report)
      .then((runtime) => Object.assign(this, { runtime }))
      .catch(() => Object.assign(this, { failure: "no_download" }))
      .then(() => this.schedule());
  }

  add(job) {
    this.waiting.add(job);
    if (!job.idle) this.start();
    this.schedule();
  }

  reportWaiting() {
    for (const job of this.waiting) {
      if (this.hasStarted) job.onProgress("", 0);
      // Starting takes about as long as the last fifth of an ordinary download.
      else job.onProgress(this.words().starting, 0.8 * this.downloaded);
    }
  }

  schedule() {
    for (const job of this.waiting) if (!jobs.wanted.has(job)) this.waiting.delete(job);
    for (const job of [...this.waiting].sort((a, b) => urgency(b) - urgency(a))) {
      const others = this.workers.filter((worker) => worker.job && !isScreen(worker.job));
      const free = this.workers.find((worker) => worker.free);
      if (this.failure) this.fail(job, this.failure);
      else if (free && (isScreen(job) || others.length < MOST_WORKERS - 1)) this.run(free, job);
    }
    const isAwaited = [...this.waiting].some((job) => !job.idle);
    for (const worker of this.workers) {
      const { job } = worker;
      if (job && (!jobs.wanted.has(job) || (job.idle && isAwaited))) this.stop(worker);
    }
    this.reportWaiting();
    this.keepOneFree(isAwaited);
  }

  keepOneFree(isAwaited) {
    const { workers } = this;
    const isNeeded = isAwaited || workers.some(({ job }) => job && !job.idle);
    const isFull = workers.every(({ job }) => job) && workers.length < MOST_WORKERS;
    if (!this.runtime || this.failure) return;
    if (!workers.length) this.addWorker();
    else if (isNeeded && isFull) this.spare ??= setTimeout(() => this.addWorker(), SPARE_AFTER_MS);
    else this.spare = clearTimeout(this.spare);
  }

  addWorker() {
    this.spare = clearTimeout(this.spare);
    const worker = { thread: new Worker(siteFile("worker.js"), { type: "module" }) };
    worker.thread.onmessage = ({ data }) => this.receive(worker, data);
    worker.thread.onerror = () => this.receive(worker, { failed: "crashed" });
    worker.thread.postMessage({ runtime: this.runtime });
    this.workers.push(worker);
  }

  run(worker, job) {
    const held = worker.uploads === this.uploads ? undefined : this.uploads;
    const alive = URL.createObjectURL(new Blob());
    this.waiting.delete(job);
    Object.assign(worker, { job, alive, free: false, uploads: this.uploads });
    worker.thread.postMessage({ request: job.request, files: job.files, held, alive });
    job.onProgress("", 0);
  }

  stop(worker) {
    URL.revokeObjectURL(worker.alive);
    worker.deadline ??= setTimeout(() => this.remove(worker), GRACE_MS);
  }

  // A job that had to make way is still wanted, and waits for its next turn.
  release(worker) {
    const { job, deadline } = worker;
    URL.revokeObjectURL(worker.alive);
    clearTimeout(deadline);
    worker.job = worker.deadline = undefined;
    if (job && deadline) this.waiting.add(job);
    else if (job) finishJob(job);
    this.schedule();
  }

  remove(worker) {
    worker.thread.terminate();
    this.workers = this.workers.filter((other) => other !== worker);
    this.release(worker);
  }

  receive(worker, { update, progress, free, uploads, failed }) {
    const { job } = worker;
    const isWanted = jobs.wanted.has(job);
    if (uploads) {
      this.uploads = worker.uploads = uploads;
      this.version += 1;
    }
    if (update && isWanted) job.onUpdate(JSON.parse(update));
    if (progress && isWanted) job.onProgress(...progress);
    if (free) {
      this.hasStarted = worker.free = true;
      this.release(worker);
    }
    if (!failed) return;
    if (job) this.fail(job, failed);
    else if (this.workers.length === 1) this.failure = "no_start";
    this.remove(worker);
  }

  fail(job, reason) {
    this.waiting.delete(job);
    if (jobs.wanted.has(job)) job.onUpdate({ error: this.words()[reason] });
    finishJob(job);
  }
}
