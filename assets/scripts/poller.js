// The app's host for jobs. Streamlit cannot push from a thread, so this asks until they are done.

import { finishJob, jobs } from "./jobs.js";

const SOON_MS = 80;
const LATER_MS = 400;
// Streamlit drops a request during a rerun, so one that gets no answer is repeated.
const REPEAT_MS = 1000;
const POLLS_SOON = 15;

// Python draws a hidden uploader while a job waits for its files.
function handOverFiles(job) {
  const input = document.querySelector(".st-key-unseen_jobs input[type=file]");
  if (!input || input.batchscopeJob) return;
  const transfer = new DataTransfer();
  for (const file of job.files) transfer.items.add(file);
  Object.assign(input, { batchscopeJob: job, files: transfer.files });
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

function deliver(job, { first, updates, progress, done }) {
  for (const update of updates.slice((job.seen ?? 0) - first)) {
    job.seen = (job.seen ?? 0) + 1;
    if (jobs.wanted.has(job)) job.onUpdate(update);
  }
  if (done) finishJob(job);
  else job.onProgress(...progress);
}

export default function mount({ data, setTriggerValue }) {
  const askIn = (delay) => {
    clearTimeout(jobs.timer);
    jobs.timer = setTimeout(ask, delay);
  };
  function ask() {
    const wanted = [...jobs.wanted];
    for (const job of wanted) job.polls = (job.polls ?? 0) + 1;
    const sent = ({ id, request, idle, seen = 0, files }) => {
      return { id, request, idle, seen, files: files.length };
    };
    setTriggerValue("wanted", wanted.map(sent));
    if (wanted.length) askIn(REPEAT_MS);
  }
  jobs.changed = () => askIn(0);
  for (const answer of JSON.parse(data.answers)) {
    const job = [...jobs.wanted].find(({ id }) => id === answer.id);
    if (job) deliver(job, answer);
  }
  const delays = [...jobs.wanted].map((job) => {
    if (job.files.length) handOverFiles(job);
    if (!job.polls) return 0;
    return job.idle ? REPEAT_MS : job.polls < POLLS_SOON ? SOON_MS : LATER_MS;
  });
  if (delays.length) askIn(Math.min(...delays));
}
