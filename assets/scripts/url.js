// The URL of the step that the player shows.

export function writeStepToAddressBar({ data, step, request }) {
  const url = new URL(location);
  const wanted = step === data.opening ? "" : String(step);
  const onThisPage = !request || url.pathname.endsWith(`/${data.link.split("?")[0]}`);
  if (data.demo || !onThisPage || (url.searchParams.get("step") ?? "") === wanted) return;
  if (wanted) url.searchParams.set("step", wanted);
  else url.searchParams.delete("step");
  history.replaceState(history.state, "", url);
}

// The address bar may lag behind the player, so a link to share is built from the player's data.
export function urlOfStep({ data, step, request }) {
  const url = new URL(request ? data.address : "", location);
  url.searchParams.set("step", step);
  return url.href.replaceAll("%2C", ",");
}
