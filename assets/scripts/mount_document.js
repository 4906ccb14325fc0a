// The entry point of HTML that Python has written in full.

import { refill } from "./dom.js";
import { handleClicks, pointLinks } from "./markup.js";
import { addressOf } from "./url.js";

export default function mount({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".document");
  // The browser does not look for the target of a "#" inside a component.
  const scrollTo = (hash) => parentElement.getElementById?.(hash.slice(1))?.scrollIntoView();
  if (!root.leaveFor) {
    handleClicks(root, (link) => root.leaveFor(link));
    root.addEventListener("click", (event) => {
      const anchor = event.target.closest("a[href^='#']");
      if (!anchor) return;
      event.preventDefault();
      history.replaceState(history.state, "", anchor.hash);
      scrollTo(anchor.hash);
    });
    requestAnimationFrame(() => scrollTo(location.hash));
  }
  root.leaveFor = (link) => setTriggerValue("leave", addressOf(link, data.preferences));
  root.lang = data.tag;
  root.classList.toggle("embedded", data.embedded);
  refill(root, data.html, () => (root.innerHTML = data.html));
  pointLinks(root, data.preferences);
}
