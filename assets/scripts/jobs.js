// The jobs that a page wants done. Its host takes them to Python's `panels.updates`.

// In the app, the page and its host are separate components, which share only the window.
window.batchscopeJobs ??= { wanted: new Set(), changed() {} };
export const jobs = window.batchscopeJobs;

// The host calls `onUpdate` and `onProgress`, and at last `finishJob`. An `idle` job is one that
// nobody has asked for. Returns a function that stops the job.
export function startJob(request, options) {
  const defaults = { files: [], idle: false, onProgress() {}, onDone() {} };
  const job = { id: `${Date.now()}-${Math.random()}`, request, ...defaults, ...options };
  jobs.wanted.add(job);
  jobs.changed();
  return () => jobs.wanted.delete(job) && jobs.changed();
}

export function finishJob(job) {
  if (jobs.wanted.delete(job)) job.onDone();
}

// For a job that has one update.
export const resultOf = (request) =>
  new Promise((resolve, reject) => {
    const onUpdate = (update) => (update.error ? reject(update.error) : resolve(update));
    startJob(request, { onUpdate });
  });
