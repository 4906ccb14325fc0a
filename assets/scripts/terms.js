// Terms and settings that explain themselves on hover, focus or tap.

import { element } from "./dom.js";

const MARGIN_PX = 8;

export function withTip(node, words) {
  node.dataset.tip = words;
  node.ariaDescription = words;
  return node;
}

// Marks the first use of each term. `terms` has pairs of its forms, joined by "|", and its meaning.
export function markTerms(node, terms) {
  for (const [forms, meaning] of terms) {
    const pattern = new RegExp(`(?<![\\w.])(${forms})(?![\\w(])`, "i");
    const texts = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const text = texts.currentNode;
      const found = !text.parentNode.closest("code, b, dfn") && pattern.exec(text.data);
      if (!found) continue;
      const term = text.splitText(found.index);
      term.splitText(found[0].length);
      term.replaceWith(withTip(element("dfn", { tabIndex: 0 }, term.data), meaning));
      break;
    }
  }
}

export function showTip(root, node, words = node?.dataset.tip) {
  const tip = root.querySelector(".tip");
  tip.hidden = !words;
  if (!words) return;
  tip.textContent = words;
  const { left, top, bottom } = node.getBoundingClientRect();
  const fitsBelow = bottom + tip.offsetHeight + MARGIN_PX < innerHeight;
  const rightmost = document.documentElement.clientWidth - tip.offsetWidth - MARGIN_PX;
  tip.style.left = `${Math.max(MARGIN_PX, Math.min(left, rightmost))}px`;
  tip.style.top = `${fitsBelow ? bottom + MARGIN_PX : top - tip.offsetHeight - MARGIN_PX}px`;
}

export function showTips(root) {
  const show = ({ target }) => showTip(root, target.closest("[data-tip]"));
  const hide = () => showTip(root, null);
  for (const type of ["pointerover", "focusin"]) root.addEventListener(type, show);
  for (const type of ["mouseleave", "focusout", "wheel", "touchmove", "keydown"]) {
    root.addEventListener(type, hide, { passive: true, capture: type === "keydown" });
  }
}
