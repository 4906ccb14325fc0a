// Makes the links and buttons of player/elements.py work, wherever they are.

import { opensNewTab } from "./dom.js";
import { addressOf, hrefOf } from "./url.js";

// A link leaves an embedded page, which has no navigation bar to come back with.
export function pointTo(anchor, link, preferences) {
  anchor.dataset.link = link;
  anchor.href = hrefOf(addressOf(link, preferences));
  anchor.target = window.top === window ? "" : "_blank";
  return anchor;
}

export function pointLinks(root, preferences) {
  for (const anchor of root.querySelectorAll("a[data-link]")) {
    pointTo(anchor, anchor.dataset.link, preferences);
  }
}

async function copyNextElement(button) {
  const source = button.nextElementSibling;
  getSelection().selectAllChildren(source);
  // A page served over plain http, as in a classroom, has no clipboard interface.
  if (navigator.clipboard) await navigator.clipboard.writeText(source.textContent);
  else document.execCommand("copy");
  button.textContent = button.dataset.copy;
}

export function handleClicks(root, leaveFor) {
  root.addEventListener("click", (event) => {
    const anchor = event.target.closest("a[data-link]");
    if (anchor && !opensNewTab(event, anchor)) {
      event.preventDefault();
      leaveFor(anchor.dataset.link);
    }
    const { dataset = {} } = event.target.closest("button") ?? {};
    if (dataset.copy) copyNextElement(event.target);
    // The dialog belongs to the page's component, which a document is no part of.
    if (!dataset.export) return;
    document.dispatchEvent(new CustomEvent("batchscope-export", { detail: dataset.export }));
  });
}
