// The player's entry point, which connects it to the page around it.

import { highlightExamples } from "./highlight.js";
import { handleKey, handlePageKey } from "./keys.js";
import { PHONE, Player } from "./player.js";
import { writeStepToAddressBar } from "./url.js";

const POLL_MS = 250;

// Returns a function that undoes whatever would outlive the player's own element.
function connect(player) {
  const listeners = new AbortController();
  const { signal } = listeners;
  highlightExamples(player.root);
  player.root.onkeydown = (event) => handleKey(player, event);
  document.addEventListener("keydown", (event) => handlePageKey(player, event), {
    signal,
    capture: true,
  });
  document.addEventListener("batchscope-badge", ({ detail }) => player.showBadge(detail), {
    signal,
  });
  PHONE.addEventListener("change", () => player.fitToWindow(), { signal });
  const timer = setInterval(() => {
    // Streamlit rewrites the URL whenever a control changes, so the step is written repeatedly.
    writeStepToAddressBar(player);
    // This event keeps poller.js from asking the server for the badge during an animation.
    if (player.transport.playing) document.dispatchEvent(new Event("batchscope-playing"));
  }, POLL_MS);
  return () => {
    listeners.abort();
    clearInterval(timer);
    player.transport.pause();
  };
}

// Streamlit calls this again, on the same element, whenever the data or the theme changes.
export default function mount({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".player");
  if (!root.player) {
    root.player = new Player(root);
    root.disconnect = connect(root.player);
  }
  root.player.request = setTriggerValue && ((request) => setTriggerValue("request", request));
  root.player.load(data);
  return root.disconnect;
}
