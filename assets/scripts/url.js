// Addresses: a link with the options of its view, and the step that the player shows.

// A value of null removes its parameter.
export function addressOf(link, parameters) {
  const [route, query] = link.split("?");
  const all = new URLSearchParams(query);
  for (const [name, value] of Object.entries(parameters)) {
    if (value === null || value === undefined) all.delete(name);
    else all.set(name, value);
  }
  return all.size ? `${route}?${all}`.replaceAll("%2C", ",") : route;
}

export function writeStepToAddressBar({ data, step, requests }) {
  const url = new URL(location);
  const wanted = step === data.opening ? "" : String(step);
  const onThisPage = !requests.served || url.pathname.endsWith(`/${data.link.split("?")[0]}`);
  // While an answer is due, the address bar may already stand for the next run.
  if (data.demo || !onThisPage || requests.pending) return;
  if ((url.searchParams.get("step") ?? "") === wanted) return;
  if (wanted) url.searchParams.set("step", wanted);
  else url.searchParams.delete("step");
  history.replaceState(history.state, "", url);
}

// The address bar may lag behind the player, so a link to share is built from the player's data.
export function urlOfStep({ data, step, requests }) {
  const own = requests.served ? (data.kept ?? addressOf(data.link, data.options)) : "";
  const url = new URL(own, location);
  url.searchParams.set("step", step);
  return url.href.replaceAll("%2C", ",");
}
