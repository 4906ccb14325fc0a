// Answers a job from the site's files, if live/precomputed.py has foreseen it.

import { finishJob, jobs } from "./jobs.js";
import { fetchPacked } from "./site_files.js";
import { addressOf, queryOf, routeOf } from "./url.js";

// `answers` has the name of a file for each key. The theme changes no answer.
export function precomputedFile(answers, { name, address, fields = [], ...others }) {
  const query = queryOf(addressOf(address, { theme: null }));
  query.sort();
  const isPlain = !(others.edit || others.choose || others.reason);
  return isPlain && answers[JSON.stringify([name, routeOf(address), [...query], fields])];
}

// A screen holds only what differs from its `base`.
async function screenOf({ base, screen }) {
  return { ...(base && (await screenOf(await fetchPacked(base)))), ...screen };
}

export async function answerFromFile(job, file) {
  const contents = await fetchPacked(file);
  const updates = contents.updates ?? [
    { screen: JSON.stringify(await screenOf(contents)), rejected: [] },
  ];
  for (const update of updates) if (jobs.wanted.has(job)) job.onUpdate(update);
  finishJob(job);
}
