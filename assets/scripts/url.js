// Addresses: a link with the options of its view, and the step that the player shows.

const ON_SITE = "site" in document.documentElement.dataset;
// A frame in a notebook has no address of its own.
export const IN_NOTEBOOK = location.protocol === "about:";

export const routeOf = (address) => address.split("?")[0];
export const queryOf = (address) => new URLSearchParams(address.split(/\?(.*)/s)[1]);

// A value of null removes its parameter.
export function addressOf(link, parameters) {
  const all = queryOf(link);
  for (const [name, value] of Object.entries(parameters)) {
    if (value === null || value === undefined) all.delete(name);
    else all.set(name, value);
  }
  return all.size ? `${routeOf(link)}?${all}`.replaceAll("%2C", ",") : routeOf(link);
}

// The live site keeps a program behind a "#", because a browser sends that part to no server.
export function hrefOf(address) {
  if (!ON_SITE) return address;
  const route = routeOf(address);
  const query = address.slice(route.length);
  const hides = route === "playground" && query;
  return `${route === "start" ? "index" : route}.html${hides ? "#" : ""}${query}`;
}

// What the address bar has. An offline page's "route" is the name of its file.
export function shownAddress() {
  const { pathname, search, hash } = location;
  const name = pathname.split("/").at(-1);
  const route = ON_SITE ? name.replace(/\.html$/, "").replace(/^(index)?$/, "start") : name;
  return route + (hash.startsWith("#?") ? hash.slice(1) : search);
}

export function writeStepToAddressBar({ data, step, requests }) {
  const shown = shownAddress();
  const wanted = step === data.opening ? null : String(step);
  const isOwn = requests.served ? routeOf(shown) === routeOf(data.link) : !IN_NOTEBOOK;
  // While an answer is due, the address bar may already stand for the next run.
  if (data.demo || !isOwn || requests.pending || queryOf(shown).get("step") === wanted) return;
  history.replaceState(history.state, "", `./${hrefOf(addressOf(shown, { step: wanted }))}`);
}

// The address bar may lag behind the player, so a link to share is built from the player's data.
export function urlOfStep({ data, step, requests }) {
  const own = requests.served ? (data.kept ?? addressOf(data.link, data.options)) : shownAddress();
  return new URL(`./${hrefOf(addressOf(own, { step }))}`, location).href;
}
