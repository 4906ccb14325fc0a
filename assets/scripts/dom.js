// Small helpers for the browser's own interfaces.

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const button = (textContent, onclick, className = "") =>
  element("button", { type: "button", textContent, onclick, className });

export const opensNewTab = (event, anchor) =>
  Boolean(anchor.target) || event.ctrlKey || event.metaKey || event.shiftKey;

// A click on the dialog itself is one on its backdrop.
export function closeOnClick(dialog) {
  dialog.addEventListener("click", ({ target }) => {
    if (target.matches("dialog, .close")) dialog.close();
  });
}

// Runs `fill` only if `key` differs from last time, so that focus and a half-made click survive.
export function refill(node, key, fill) {
  const text = JSON.stringify(key);
  if (node.filledWith === text) return;
  node.filledWith = text;
  fill(node);
}

export const prefersReducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export const scrollBehavior = () => (prefersReducedMotion() ? "auto" : "smooth");
