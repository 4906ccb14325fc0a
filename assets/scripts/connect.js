// Connects a component's page, a Player or that of /mixing, to the window and to its host.

import { showTips } from "./terms.js";

// Returns a function that undoes whatever would outlive the page's own element.
function connect(page) {
  const listeners = new AbortController();
  const listen = (target, type, listener) =>
    target.addEventListener(type, listener, { signal: listeners.signal, capture: true });
  showTips(page.root);
  page.connect?.(listen);
  listen(document, "pointerdown", (event) => {
    for (const menu of page.root.querySelectorAll("details.more")) {
      menu.open &&= event.composedPath().includes(menu);
    }
  });
  listen(page.root, "keydown", ({ key, target }) => {
    if (key === "Escape") target.closest("details.more")?.removeAttribute("open");
  });
  listen(document, "batchscope-export", ({ detail }) => page.panels.exportDialog.open(detail));
  listen(window, "popstate", () => page.requests.served && page.requests.expectHistory());
  return () => {
    // Streamlit also cleans up after a call that a newer one overtook, while the element stays.
    if (page.root.isConnected) return;
    listeners.abort();
    page.close();
  };
}

// `data.screen` is the JSON of `screen.answer`, and `data.host` is what only the host knows.
// A host calls this again, on the same element, whenever the data or the theme changes.
export function mountPage({ data, parentElement, setStateValue }, create) {
  const root = parentElement.querySelector(".player, .mixing");
  if (!root.player) {
    root.player = create(root);
    root.disconnect = connect(root.player);
  }
  root.player.requests.post = setStateValue && ((request) => setStateValue("request", request));
  root.player.load(data.screen, data.host);
  return root.disconnect;
}
