// Connects the player to the page around it.

import { highlightExamples } from "./highlight.js";
import { handleKey, handlePageKey } from "./keys.js";
import { NARROW, Player } from "./player.js";
import { showTips } from "./terms.js";
import { writeStepToAddressBar } from "./url.js";

const POLL_MS = 250;

// Returns a function that undoes whatever would outlive the player's own element.
function connect(player) {
  const listeners = new AbortController();
  const listen = (target, type, listener) =>
    target.addEventListener(type, listener, { signal: listeners.signal, capture: true });
  highlightExamples(player.root);
  showTips(player.root);
  player.root.onkeydown = (event) => handleKey(player, event);
  listen(document, "keydown", (event) => handlePageKey(player, event));
  listen(document, "keydown", (event) => player.playground?.handlePageKey(event));
  listen(document, "pointerdown", (event) => player.controls.closeUnlessWithin(event));
  listen(document, "batchscope-badge", ({ detail }) => player.showBadge(detail));
  listen(NARROW, "change", () => player.enterRoom());
  listen(window, "popstate", () => player.requests.served && player.requests.expectHistory());
  const timer = setInterval(() => {
    // Streamlit rewrites the URL whenever a control changes, so the step is written repeatedly.
    writeStepToAddressBar(player);
    // This event keeps poller.js from asking the server for the badge during an animation.
    if (player.transport.playing) document.dispatchEvent(new Event("batchscope-playing"));
  }, POLL_MS);
  return () => {
    // Streamlit also cleans up after a call that a newer one overtook, while the element stays.
    if (player.root.isConnected) return;
    listeners.abort();
    clearInterval(timer);
    player.transport.pause();
  };
}

// `data.screen` is the JSON of `screen.answer`, and `data.host` is what only the host knows.
// Streamlit calls this again, on the same element, whenever the data or the theme changes.
export function mountPlayer({ data, parentElement, setStateValue }, Playground) {
  const root = parentElement.querySelector(".player");
  if (!root.player) {
    root.player = new Player(root, Playground);
    root.disconnect = connect(root.player);
  }
  root.player.requests.post = setStateValue && ((request) => setStateValue("request", request));
  root.player.load(data.screen, data.host);
  return root.disconnect;
}
